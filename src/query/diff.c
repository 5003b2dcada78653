#include "query/diff.h"

#include "base/text.h"
#include "query/diff_rows.h"
#include "query/event_choice.h"
#include "query/matching.h"
#include "query/renames.h"

#include <math.h>

#define NO_EVENT UINT32_MAX

static const EventList *events_of(const Explorer *explorer)
{
    return &explorer->recording->header.events;
}

static bool has_stack_dumps(const Explorer *explorer)
{
    return event_list_fields(events_of(explorer)) & PERF_SAMPLE_STACK_USER;
}

/* One event may be spelt in several ways: cycles, cycles:P, cpu-cycles:ppp. What it leaves out must agree. */
static bool events_are_alike(const Event *a, const Event *b)
{
    const uint64_t excluded = EVENT_EXCLUDES_USER | EVENT_EXCLUDES_KERNEL;
    const bool has_fixed_numbers = a->type == PERF_TYPE_HARDWARE || a->type == PERF_TYPE_SOFTWARE;
    return has_fixed_numbers && a->type == b->type && a->config == b->config && !event_is_waiting(a) &&
           !event_is_waiting(b) && (a->flags & excluded) == (b->flags & excluded);
}

static uint32_t counterpart(const Event *event, const EventList *others)
{
    uint32_t found = NO_EVENT;
    for (uint32_t i = others->events->len; i-- > 0;)
        if (events_are_alike(event, event_at(others, i)))
            found = i;
    for (uint32_t i = 0; i < others->events->len; i++)
        if (g_str_equal(event->name, event_at(others, i)->name))
            return i;
    return found;
}

static bool explain_different_events(Explorer *const explorers[SIDES], GError **error)
{
    enum { MOST_NAMED = 4 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (Side side = BEFORE; side < SIDES; side++) {
        const EventList *list = events_of(explorers[side]);
        g_string_append_printf(text, "%s%s has ", side ? ", and " : "", explorers[side]->recording->name);
        for (uint32_t i = 0; i < MIN(list->events->len, MOST_NAMED); i++)
            g_string_append_printf(text, "%s%s", i ? " and " : "", event_at(list, i)->name);
        if (list->events->len > MOST_NAMED)
            g_string_append_printf(text, " and %u more", list->events->len - MOST_NAMED);
    }
    return fail(error, "different events cannot be compared: %s; record both with the same `perf record -e`",
                text->str);
}

/* Sets `partners`: for each event of BEFORE that may be compared, the one of AFTER; else NO_EVENT. */
static bool pair_events(Explorer *const explorers[SIDES], const char *text, uint32_t *partners,
                        GError **error)
{
    const EventList *before = events_of(explorers[BEFORE]), *after = events_of(explorers[AFTER]);
    g_autofree bool *chosen = g_new0(bool, MAX(before->events->len, after->events->len));
    if (text && !event_choose(before, text, chosen, NULL)) {
        const bool is_only_after = event_choose(after, text, chosen, NULL);
        return is_only_after ? explain_different_events(explorers, error)
                             : event_choose(before, text, chosen, error);
    }
    bool any = false;
    for (uint32_t i = 0; i < before->events->len; i++) {
        partners[i] = !text || chosen[i] ? counterpart(event_at(before, i), after) : NO_EVENT;
        any |= partners[i] != NO_EVENT;
    }
    return any || explain_different_events(explorers, error);
}

static const Profile *whole_of(const DiffSide *side)
{
    return side->answer->selection->whole->profile;
}

/* Of the pairs, the first with samples on both sides, or else on one. */
static bool choose_event(Diff *diff, Explorer *const explorers[SIDES], const uint32_t *partners,
                         GError **error)
{
    const Profile *before = whole_of(&diff->sides[BEFORE]), *after = whole_of(&diff->sides[AFTER]);
    int best = 0;
    for (uint32_t i = 0; i < before->event_count; i++) {
        const int sampled = partners[i] == NO_EVENT ? 0
                                                    : !!before->events[i].total.samples +
                                                          !!after->events[partners[i]].total.samples;
        if (sampled > best) {
            best = sampled;
            diff->sides[BEFORE].event = i;
            diff->sides[AFTER].event = partners[i];
        }
    }
    if (!best && diff->options.event)
        return fail(error, "neither side has samples of %s; `hotlens info` lists their events",
                    diff->options.event);
    return best || explain_different_events(explorers, error);
}

/* The kernel changes the period of such an event all the time. */
static bool has_changing_periods(const EventList *list, const DiffOptions *options)
{
    const Event *first = event_at(list, 0);
    return !options->event && first->flags & EVENT_BY_FREQUENCY && !event_counts_time(first);
}

static bool ask_side(Diff *diff, Side side, Explorer *explorer, Question question, GError **error)
{
    QueryOptions options = *question.options;
    options.default_keys = DIFF_KEYS;
    options.graphs.mode = GRAPH_NONE;
    options.branch_stack = options.branch_stack == SWITCH_ON ? SWITCH_ON : SWITCH_OFF;
    options.filter.names |= NAMES_OF_ORIGINALS;
    question.options = &options;
    question.without_report = question.may_be_empty = true;
    question.by_function = question.for_stacks = false;
    question.also.columns |= explorer->recording->parts ? COLUMN_BIT(COLUMN_FILE) : 0;
    question.also.moments |= has_changing_periods(events_of(explorer), &diff->options);
    question.also.moments &= options.branch_stack == SWITCH_OFF;
    g_clear_pointer(&diff->sides[side].answer, answer_free);
    diff->sides[side].answer = explorer_ask(explorer, &question, error);
    return diff->sides[side].answer;
}

/* Only the loaded profiles tell whether a filter names a program that was renamed, and whether the periods
 * are so unequal that each sample's is needed. */
static bool ask_again(Diff *diff, Side which, Explorer *explorer, Question question, GError **error)
{
    DiffSide *side = &diff->sides[which];
    QueryOptions options = *question.options;
    bool is_needed = !whole_of(side)->moment_count && !periods_look_equal(whole_of(side), side->event);
    question.also.moments |= is_needed || whole_of(side)->moment_count;
    question.options = &options;
    if (options.filter.comms || filter_rule_count(&options.filter)) {
        g_autoptr(GHashTable) renames =
            renames_find((const Profile *[]){whole_of(&diff->sides[BEFORE]), whole_of(&diff->sides[AFTER])});
        is_needed |= renames_translate(renames, which, &options.filter, &side->parts);
    }
    return !is_needed || ask_side(diff, which, explorer, question, error);
}

static bool settle_sides(Diff *diff, GError **error)
{
    const Answer *before = diff->sides[BEFORE].answer, *after = diff->sides[AFTER].answer;
    if (before->lack && after->lack)
        return fail(error, "%s", after->lack->message);
    diff->keys = layout_keys(&after->query->layout);
    const KeyList earlier = layout_keys(&before->query->layout);
    bool is_same = earlier.count == diff->keys.count;
    for (size_t i = 0; is_same && i < earlier.count; i++)
        is_same = g_str_equal(earlier.keys[i]->name, diff->keys.keys[i]->name);
    if (!is_same)
        return fail(error,
                    "the sort keys do not mean the same on both sides; name each one in full with --sort");
    diff->has_inclusive = true;
    for (DiffSide *side = diff->sides; side < diff->sides + SIDES; side++) {
        const Answer *answer = side->answer;
        const bool has_no_base = answer->lack && answer->query->options.filter.is_relative;
        side->base = has_no_base ? (Cost){0} : answer->selection->bases[side->event];
        diff->has_inclusive &=
            answer->query->layout.has_children && whole_of(side)->events[side->event].has_stacks;
    }
    const Event *event =
        event_at(&whole_of(&diff->sides[AFTER])->recording->header.events, diff->sides[AFTER].event);
    diff->event_name = event->name;
    diff->counts_time = event_counts_time(event) && after->query->needs.counting == COUNT_SAMPLES;
    return true;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const Diff *diff = context;
    const DiffRow *a = left, *b = right;
    for (Measure measure = MEASURES; measure-- > 0;) {
        const double own = fabs(diff_delta(diff, a->changes[measure].costs)),
                     other = fabs(diff_delta(diff, b->changes[measure].costs));
        if (own != other)
            return own > other ? -1 : 1;
    }
    int order = 0;
    const uint64_t own = a->changes[DIFF_INCLUSIVE].costs[AFTER].period,
                   other = b->changes[DIFF_INCLUSIVE].costs[AFTER].period;
    if (own != other)
        return own > other ? -1 : 1;
    for (size_t key = 0; !order && key < diff->keys.count; key++)
        order = a->texts[key] == b->texts[key] ? 0 : strcmp(a->texts[key], b->texts[key]);
    for (Measure measure = DIFF_SELF; !order && measure < MEASURES; measure++)
        order = memcmp(a->changes[measure].costs, b->changes[measure].costs, sizeof a->changes[0].costs);
    return order;
}

Diff *diff_ask(Explorer *const explorers[SIDES], const Question *question, const DiffOptions *options,
               GError **error)
{
    g_autoptr(Diff) diff = g_new0(Diff, 1);
    diff->options = *options;
    QueryOptions alike = *question->options;
    alike.filter.trims_starts = has_stack_dumps(explorers[BEFORE]) != has_stack_dumps(explorers[AFTER]);
    Question asked = *question;
    asked.options = &alike;
    g_autofree uint32_t *partners = g_new0(uint32_t, events_of(explorers[BEFORE])->events->len);
    if (!pair_events(explorers, options->event, partners, error) ||
        !ask_side(diff, BEFORE, explorers[BEFORE], asked, error) ||
        !ask_side(diff, AFTER, explorers[AFTER], asked, error) ||
        !choose_event(diff, explorers, partners, error))
        return NULL;
    if (!ask_again(diff, BEFORE, explorers[BEFORE], asked, error) ||
        !ask_again(diff, AFTER, explorers[AFTER], asked, error) || !settle_sides(diff, error))
        return NULL;
    diff->matching =
        matching_new((const FrameSet *[]){diff->sides[BEFORE].answer->selection->whole,
                                          diff->sides[AFTER].answer->selection->whole},
                     (uint32_t[]){diff->sides[BEFORE].event, diff->sides[AFTER].event}, options->names);
    diff_rows_make(diff);
    g_qsort_with_data(diff->rows, (int)diff->row_count, sizeof(DiffRow), compare_rows, diff);
    return g_steal_pointer(&diff);
}

void diff_free(Diff *diff)
{
    if (!diff)
        return;
    matching_free(diff->matching);
    for (Side side = BEFORE; side < SIDES; side++) {
        answer_free(diff->sides[side].answer);
        g_clear_pointer(&diff->sides[side].run_totals, g_hash_table_unref);
        filter_parts_clear(&diff->sides[side].parts);
    }
    g_free(diff->rows);
    g_free(diff);
}

static double compared(const Diff *diff, Side side, Cost cost)
{
    return (diff->options.by_share ? diff_share : diff_amount)(diff, side, cost);
}

double diff_delta(const Diff *diff, const Cost costs[SIDES])
{
    return compared(diff, AFTER, costs[AFTER]) - compared(diff, BEFORE, costs[BEFORE]);
}

double diff_growth(const Diff *diff, const Cost costs[SIDES])
{
    const double before = compared(diff, BEFORE, costs[BEFORE]), delta = diff_delta(diff, costs);
    return before > 0 ? 100 * delta / before : delta > 0 ? INFINITY : 0;
}

void diff_append_amount(GString *to, const Diff *diff, double amount, bool has_sign)
{
    static const char *const times[] = {" ns", " us", " ms", " s", NULL}, *const counts[] = {"",   " k",
                                                                                             " M", " G",
                                                                                             " T", NULL};
    const char *const *first = diff->counts_time ? times : counts, *const *unit = first;
    double size = fabs(amount);
    if (size == 0) {
        g_string_append_c(to, '0');
        return;
    }
    for (; size >= 999.5 && unit[1]; unit++)
        size /= 1000;
    const int decimals = size >= 99.95 || (unit == first && size == floor(size)) ? 0 : size >= 9.995 ? 1 : 2;
    text_append_fixed(text_append(to, amount < 0 ? "-" : "+", amount < 0 || has_sign), size, decimals);
    g_string_append(to, *unit);
}

void diff_append_growth(GString *to, const Diff *diff, const Cost costs[SIDES])
{
    const double growth = diff_growth(diff, costs);
    if (isinf(growth)) {
        g_string_append(to, "new");
    } else if (!costs[AFTER].samples) {
        g_string_append(to, costs[BEFORE].samples ? "gone" : "");
    } else {
        text_append_fixed(text_append(to, "+", !signbit(growth)), growth, 1);
        g_string_append_c(to, '%');
    }
}
