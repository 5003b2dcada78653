/* The DiffStacks of query/diff_tree.h: functions matched, and runs told apart. */
#include "query/diff_tree.h"

#include "query/diff_rows.h"
#include "query/frame_test.h"
#include "query/matching.h"

static uint64_t matched_number(const DiffStacks *stacks, Side side, const Key *matched, const Frame *frame)
{
    const Grouping *functions = stacks->sides[side]->functions;
    const KeyScope scope = {functions->profile, functions->frames, .texts = functions->texts};
    return matched->of_frame(matched, &scope, frame).number;
}

#define UNNAMED UINT64_MAX

/* `names` gets the matched object and symbol of each new function. */
static void match_functions(DiffStacks *stacks, Side side, Interner *names)
{
    const CallStacks *own = stacks->sides[side];
    const Key *object = matching_key(stacks->diff->matching, side, object_key),
              *symbol = matching_key(stacks->diff->matching, side, symbol_key);
    const uint32_t count = own->functions->frame_classes.count;
    stacks->matches[side] = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const Frame *frame = own->examples[i];
        const bool has_name = frame_function(frame) || location_is_unknown_caller(frame->location);
        const uint64_t name[] = {matched_number(stacks, side, object, frame),
                                 has_name ? matched_number(stacks, side, symbol, frame) : UNNAMED};
        stacks->matches[side][i] = intern(names, name, G_N_ELEMENTS(name));
        if (names->count > stacks->functions->len)
            g_array_append_vals(stacks->functions, &(DiffFunction){own, .function = i}, 1);
    }
}

static Answer *ask_stacks(Explorer *explorer, const Answer *origin, GError **error)
{
    const QueryOptions options = call_stacks_options(origin, false);
    Question question = {&options, origin->zooms, .for_stacks = true, .may_be_empty = true};
    question.also.columns = explorer->recording->parts ? COLUMN_BIT(COLUMN_FILE) : 0;
    return explorer_ask(explorer, &question, error);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Runs are numbered by name, so that sums over them have one order. */
static void tell_runs_apart(DiffStacks *stacks, Side side)
{
    const DiffSide *own = &stacks->diff->sides[side];
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(own->run_totals, NULL);
    qsort((void *)names, own->runs, sizeof *names, compare_names);
    stacks->run_units[side] = g_new(double, own->runs);
    for (uint32_t run = 0; run < own->runs; run++)
        stacks->run_units[side][run] = diff_run_unit(stacks->diff, side, names[run]);
    if (own->runs == 1)
        return;
    CallStacks *calls = stacks->sides[side];
    Grouping rows = *calls->functions;
    g_autofree uint32_t *runs = g_new(uint32_t, rows.profile->context_count);
    for (uint32_t i = 0; i < rows.profile->context_count; i++) {
        const char *name = profile_text(rows.profile, i, COLUMN_FILE);
        const char **found =
            (const char **)bsearch((void *)&name, (void *)names, own->runs, sizeof *names, compare_names);
        runs[i] = found ? found - names : 0; /* a recording without the event is no run */
    }
    rows.class_of_context = runs;
    chains_free(calls->chains);
    calls->chains = chains_new(&rows, calls->functions, calls->event);
}

DiffStacks *diff_stacks_new(Explorer *const explorers[SIDES], const Question *question,
                            const DiffOptions *options, GError **error)
{
    QueryOptions asked = *question->options;
    asked.sort = object_key->name;
    asked.children = SWITCH_OFF;
    asked.branch_stack = SWITCH_OFF;
    g_autoptr(Diff) diff =
        diff_ask(explorers, &(Question){&asked, question->zooms, .also.stacks = true}, options, error);
    g_autoptr(Answer) before = diff ? ask_stacks(explorers[BEFORE], diff->sides[BEFORE].answer, error) : NULL;
    g_autoptr(Answer) after = before ? ask_stacks(explorers[AFTER], diff->sides[AFTER].answer, error) : NULL;
    if (!after)
        return NULL;
    DiffStacks *stacks = g_new(DiffStacks, 1);
    *stacks = (DiffStacks){diff, .functions = g_array_new(FALSE, FALSE, sizeof(DiffFunction))};
    g_auto(Interner) names = interner_new(2, 0);
    for (Side side = SIDES; side-- > 0;) {
        stacks->sides[side] = call_stacks_of(side == AFTER ? after : before, diff->sides[side].event);
        match_functions(stacks, side, &names);
        tell_runs_apart(stacks, side);
    }
    for (uint32_t i = 0; i < names.count; i++) {
        const uint64_t *name = interner_record(&names, i);
        g_array_index(stacks->functions, DiffFunction, i).digest =
            path_key_digest(matching_text(diff->matching, name[0]),
                            name[1] == UNNAMED ? NULL : matching_text(diff->matching, name[1]));
    }
    stacks->diff = g_steal_pointer(&diff);
    return stacks;
}

void diff_stacks_free(DiffStacks *stacks)
{
    for (Side side = 0; side < SIDES; side++) {
        call_stacks_free(stacks->sides[side]);
        g_free(stacks->matches[side]);
        g_free(stacks->run_units[side]);
    }
    g_array_unref(stacks->functions);
    diff_free(stacks->diff);
    g_free(stacks);
}

bool *diff_stacks_search(const DiffStacks *stacks, const char *text, NameStyle names, Cost costs[SIDES])
{
    bool *found = g_new0(bool, stacks->functions->len + 1);
    for (Side side = 0; side < SIDES; side++) {
        const StackSearch search = call_stacks_search(stacks->sides[side], text, names);
        for (uint32_t i = 0; i < stacks->sides[side]->functions->frame_classes.count; i++)
            found[stacks->matches[side][i]] |= search.matches[i];
        costs[side] = search.cost;
        g_free(search.matches);
    }
    return found;
}

GArray *diff_stacks_find_path(const DiffStacks *stacks, PathKey key, bool is_bottom_up)
{
    for (Side side = 0;; side++) {
        const uint32_t count = stacks->sides[side]->functions->frame_classes.count;
        g_autofree uint64_t *digests = g_new(uint64_t, count);
        for (uint32_t i = 0; i < count; i++)
            digests[i] = diff_function(stacks, stacks->matches[side][i])->digest;
        GArray *path = path_key_find_by(key, stacks->sides[side], digests, is_bottom_up);
        for (uint32_t i = 0; i < path->len; i++)
            g_array_index(path, uint32_t, i) = stacks->matches[side][g_array_index(path, uint32_t, i)];
        if (path->len || side == AFTER)
            return path;
        g_array_unref(path);
    }
}
