#include "query/sieve.h"

#include "query/frame_test.h"
#include "query/selection.h"
#include "query/time_ranges.h"

typedef struct {
    FrameAction action;
    bool *passes;
} SieveTest;

static const Column columns[SIEVE_COLUMNS] = {COLUMN_COMM, COLUMN_PID, COLUMN_TID, COLUMN_CPU};

bool sieve_add_needs(const Filter *filter, const Recording *recording, LoadNeeds *needs, GError **error)
{
    const char *refused = filter->parent ? "--parent" : NULL;
    for (size_t i = 0; i < filter_rule_count(filter); i++) {
        const FilterRule *rule = filter_rule_at(filter, i);
        if (rule->action != RULE_FOCUS && rule->action != RULE_IGNORE && rule->action != RULE_HIDE &&
            rule->action != RULE_ROWS)
            refused = rule->test.label;
    }
    if (refused)
        return fail_usage(error, "%s is for summed stacks; use it with `hotlens export` or `report`",
                          refused);
    if (!filter_add_needs(filter, recording, needs, error))
        return false;
    needs->columns &= ~COLUMN_BIT(COLUMN_TIME);
    return true;
}

static void take_values(Sieve *sieve, const Profile *profile)
{
    for (size_t i = 0; i < SIEVE_COLUMNS; i++) {
        if (!profile_has_column(profile, columns[i]))
            continue;
        sieve->values[i] = g_hash_table_new(NULL, NULL);
        for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
            g_hash_table_add(sieve->values[i],
                             GSIZE_TO_POINTER(profile_column(profile, row->context, columns[i])));
    }
}

static void hide(Sieve *sieve, const bool *passes, bool wanted)
{
    if (!sieve->is_hidden)
        sieve->is_hidden = g_new0(bool, sieve->frames->count);
    for (uint32_t i = 0; i < sieve->frames->count; i++)
        sieve->is_hidden[i] |= passes[i] == wanted;
}

static bool add_rule(Sieve *sieve, const FilterRule *rule, NameStyle names, GError **error)
{
    g_auto(FrameMatches) matches = frame_test_run(&rule->test, sieve->frames, names);
    if (matches.is_empty && (rule->action == RULE_FOCUS || rule->action == RULE_ROWS))
        return fail(error, "%s", matches.complaint);
    if (matches.complaint)
        g_ptr_array_add(sieve->warnings, g_steal_pointer(&matches.complaint));
    if (rule->action == RULE_HIDE || rule->test.kind == TEST_IS_NAMED)
        hide(sieve, matches.passes, rule->action == RULE_HIDE);
    if (rule->action != RULE_HIDE)
        g_array_append_vals(sieve->tests, &(SieveTest){rule->action, g_steal_pointer(&matches.passes)}, 1);
    return true;
}

bool sieve_init(Sieve *sieve, const FrameSet *frames, const Filter *filter, GError **error)
{
    const Filter threads = {.cpus = filter->cpus,
                            .comms = filter->comms,
                            .hosts = filter->hosts,
                            .pids = filter->pids,
                            .tids = filter->tids,
                            .sockets = filter->sockets};
    g_autoptr(Selection) selection = selection_new(frames, &threads, error);
    if (!selection)
        return false;
    *sieve = (Sieve){frames, .tests = g_array_new(FALSE, FALSE, sizeof(SieveTest)),
                     .max_stack = filter->max_stack, .warnings = g_ptr_array_ref(selection->warnings)};
    take_values(sieve, &selection->profile);
    if (filter->times)
        sieve->spans =
            time_ranges_resolve(filter->times, frames->profile->first_time, frames->profile->last_time);
    for (size_t i = 0; i < filter_rule_count(filter); i++)
        if (!add_rule(sieve, filter_rule_at(filter, i), filter->names, error))
            return false;
    const FilterRule named = {RULE_ROWS, .test = {TEST_IS_NAMED, NULL, "--hide-unresolved"}};
    return !filter->hides_unnamed || add_rule(sieve, &named, filter->names, error);
}

void sieve_clear(Sieve *sieve)
{
    for (size_t i = 0; i < SIEVE_COLUMNS; i++)
        g_clear_pointer(&sieve->values[i], g_hash_table_unref);
    for (size_t i = 0; sieve->tests && i < sieve->tests->len; i++)
        g_free(g_array_index(sieve->tests, SieveTest, i).passes);
    g_clear_pointer(&sieve->tests, g_array_unref);
    g_clear_pointer(&sieve->spans, g_array_unref);
    g_clear_pointer(&sieve->warnings, g_ptr_array_unref);
    g_free(sieve->is_hidden);
}

bool sieve_passes_sample(const Sieve *sieve, const Sample *sample, const char *comm)
{
    const uintptr_t values[SIEVE_COLUMNS] = {(uintptr_t)comm, sample->pid, sample->tid, sample->cpu};
    for (size_t i = 0; i < SIEVE_COLUMNS; i++)
        if (sieve->values[i] && !g_hash_table_contains(sieve->values[i], GSIZE_TO_POINTER(values[i])))
            return false;
    return !sieve->spans || number_list_has(sieve->spans, sample->time);
}

static void list_frames(const FrameSet *frames, const StackReader *reader, GArray *shown)
{
    size_t count = 0;
    for (uint32_t i = 0; i < reader->depth; i++)
        count += frames_in_stack(frames, reader->locations[i]).count;
    uint32_t *to = (void *)g_array_set_size(shown, count)->data;
    for (uint32_t i = 0; i < reader->depth; i++)
        for (FrameRange range = frames_in_stack(frames, reader->locations[i]); range.count;)
            *to++ = range.first + --range.count;
}

/* A stack keeps at least its outermost frame. A location counts once, whatever is inlined at it. */
static void trim(const Sieve *sieve, GArray *shown)
{
    uint32_t *frames = (void *)shown->data;
    size_t kept = 0, locations = 0;
    bool is_counted = false;
    for (size_t i = 0; i < shown->len; i++) {
        const uint32_t frame = frames[i];
        if (!sieve->is_hidden || !sieve->is_hidden[frame] || (!kept && i + 1 == shown->len)) {
            if (!is_counted && ++locations > sieve->max_stack && sieve->max_stack)
                break;
            is_counted = true;
            frames[kept++] = frame;
        }
        is_counted &= sieve->frames->frames[frame].inlined != NULL;
    }
    g_array_set_size(shown, kept);
}

bool sieve_passes_stack(const Sieve *sieve, const StackReader *reader, GArray *shown)
{
    list_frames(sieve->frames, reader, shown);
    for (size_t i = 0; i < sieve->tests->len; i++) {
        const SieveTest *test = &g_array_index(sieve->tests, SieveTest, i);
        bool is_met = test->passes[reader->locations[0]] && test->action == RULE_ROWS;
        for (size_t j = 0; test->action != RULE_ROWS && !is_met && j < shown->len; j++)
            is_met = test->passes[g_array_index(shown, uint32_t, j)];
        if (is_met == (test->action == RULE_IGNORE))
            return false;
    }
    if (sieve->is_hidden || sieve->max_stack)
        trim(sieve, shown);
    return true;
}
