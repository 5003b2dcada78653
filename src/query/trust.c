#include "query/trust.h"

#include "process/machine.h"
#include "query/trust_causes.h"
#include "query/wait_times.h"

enum { MISLEADING_PERCENT = 3, MOST_FAULT_LINES = 2 };

static bool shortfall_misleads(const Shortfall *shortfall)
{
    return (double)shortfall->samples * 100 > (double)shortfall->out_of * MISLEADING_PERCENT;
}

static void cause_clear(void *pointer)
{
    TrustCause *cause = pointer;
    g_free(cause->remedy);
    g_array_unref(cause->binaries);
}

/* Takes `found`. `object` may be NULL. */
static void add_cause(Shortfall *shortfall, TrustCause found, const SharedObject *object, uint64_t samples)
{
    GArray *causes = shortfall->causes;
    size_t index = 0;
    while (index < causes->len && !g_str_equal(g_array_index(causes, TrustCause, index).name, found.name))
        index++;
    if (index == causes->len) {
        found.binaries = g_array_new(FALSE, FALSE, sizeof(TrustBinary));
        g_array_append_val(causes, found);
    } else {
        g_free(found.remedy);
    }
    TrustCause *cause = &g_array_index(causes, TrustCause, index);
    cause->samples += samples;
    if (!object)
        return;
    /* Objects come in order, and one may have several ends of stacks with the same cause. */
    GArray *binaries = cause->binaries;
    if (!binaries->len || g_array_index(binaries, TrustBinary, binaries->len - 1).path != object->path)
        g_array_append_val(binaries, ((TrustBinary){object->name, object->path, 0}));
    g_array_index(binaries, TrustBinary, binaries->len - 1).samples += samples;
}

static int compare_binaries(const void *left, const void *right)
{
    const TrustBinary *a = left, *b = right;
    return a->samples == b->samples ? strcmp(a->path, b->path) : a->samples < b->samples ? 1 : -1;
}

static int compare_causes(const void *left, const void *right)
{
    const TrustCause *a = left, *b = right;
    return a->samples == b->samples ? strcmp(a->name, b->name) : a->samples < b->samples ? 1 : -1;
}

static void count_lost(const Profile *profile, Shortfall *lost)
{
    lost->samples = profile->lost_samples + profile->damaged_samples;
    if (__builtin_add_overflow(profile->recording->sample_records, profile->lost_samples, &lost->out_of))
        lost->samples = lost->out_of = UINT64_MAX;
    const GPtrArray *parts = profile->recording->parts;
    for (size_t i = 0; parts && i < parts->len; i++) {
        const Recording *part = parts->pdata[i];
        if (recording_lost_samples(part))
            add_cause(lost, cause_of_overflow(), &(SharedObject){.name = part->name, .path = part->name},
                      recording_lost_samples(part));
    }
    if (profile->lost_samples && !parts)
        add_cause(lost, cause_of_overflow(), NULL, profile->lost_samples);
    if (profile->damaged_samples)
        add_cause(lost, cause_of_damage(), NULL, profile->damaged_samples);
}

static void count_unnamed(const Profile *profile, Shortfall *unnamed, TrustDetail detail)
{
    const ObjectList *objects = &profile->machine->objects;
    g_autofree uint64_t *samples = g_new0(uint64_t, objects->all->len);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        if (context_wait_kind(profile, row->context)) /* its sample has been counted */
            continue;
        const Location *location = &profile->locations[profile->nodes[row->stack].location];
        unnamed->out_of += row->cost.samples;
        if (!location->symbol) {
            unnamed->samples += row->cost.samples;
            samples[location->object->id] += row->cost.samples;
        }
    }
    for (uint32_t id = 0; id < objects->all->len; id++)
        if (samples[id] && (detail == TRUST_FULL || shortfall_misleads(unnamed)))
            add_cause(unnamed, cause_of_no_name(object_at(objects, id)), object_at(objects, id), samples[id]);
}

/* For each node, the object in which its stack ends. Frames beyond the last one in any map are rubbish, and
 * say nothing about the cause. */
static uint32_t *last_objects(const Profile *profile)
{
    const ObjectList *objects = &profile->machine->objects;
    uint32_t *ids = g_new(uint32_t, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        const bool inherits = node.caller != NO_STACK && object_at(objects, ids[node.caller])->is_mapped;
        ids[i] = inherits ? ids[node.caller] : profile->locations[node.location].object->id;
    }
    return ids;
}

/* For each context, how its stacks end; STACK_CONTINUES where its event has none of its own. */
static uint8_t *context_ends(const Profile *profile)
{
    uint8_t *ends = g_new(uint8_t, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++)
        ends[i] = profile->events[profile_column(profile, i, COLUMN_EVENT)].has_stacks &&
                          !context_wait_kind(profile, i)
                      ? profile_column(profile, i, COLUMN_STACK_END)
                      : STACK_CONTINUES;
    return ends;
}

static void explain_incomplete(const Profile *profile, const uint8_t *ends, Shortfall *incomplete)
{
    const ObjectList *objects = &profile->machine->objects;
    const size_t count = (size_t)objects->all->len * STACK_ENDS;
    g_autofree uint32_t *last = last_objects(profile);
    g_autofree uint64_t *samples = g_new0(uint64_t, count);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        samples[(size_t)last[row->stack] * STACK_ENDS + ends[row->context]] += row->cost.samples;
    for (size_t i = 0; i < count; i++) {
        const SharedObject *object = object_at(objects, i / STACK_ENDS);
        const StackEnd end = i % STACK_ENDS;
        if (samples[i] && end != STACK_CONTINUES && end != STACK_COMPLETE)
            add_cause(incomplete, cause_of_stack_end(end, object, &profile->recording->header.events), object,
                      samples[i]);
    }
}

static void count_incomplete(const Profile *profile, Shortfall *incomplete, TrustDetail detail)
{
    g_autofree uint8_t *ends = context_ends(profile);
    uint64_t samples[STACK_ENDS] = {0};
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        samples[ends[row->context]] += row->cost.samples;
    for (unsigned end = STACK_COMPLETE; end < STACK_ENDS; end++)
        incomplete->out_of += samples[end];
    incomplete->samples = incomplete->out_of - samples[STACK_COMPLETE];
    if (detail == TRUST_FULL || shortfall_misleads(incomplete))
        explain_incomplete(profile, ends, incomplete);
}

Trust trust_assess(const Profile *profile, TrustDetail detail)
{
    Trust trust = {profile,
                   {[SHORTFALL_LOST] = {"lost", "Lost", .predicate = "were lost"},
                    [SHORTFALL_UNNAMED] = {"unnamed", "Unnamed", .predicate = "have no function name"},
                    [SHORTFALL_INCOMPLETE] = {"incomplete", "Incomplete stacks",
                                              .predicate = "have an incomplete stack"}}};
    for (size_t i = 0; i < SHORTFALLS; i++) {
        trust.shortfalls[i].causes = g_array_new(FALSE, FALSE, sizeof(TrustCause));
        g_array_set_clear_func(trust.shortfalls[i].causes, cause_clear);
    }
    count_lost(profile, &trust.shortfalls[SHORTFALL_LOST]);
    count_unnamed(profile, &trust.shortfalls[SHORTFALL_UNNAMED], detail);
    if (profile_has_column(profile, COLUMN_STACK_END))
        count_incomplete(profile, &trust.shortfalls[SHORTFALL_INCOMPLETE], detail);
    for (size_t i = 0; i < SHORTFALLS; i++) {
        GArray *causes = trust.shortfalls[i].causes;
        g_array_sort(causes, compare_causes);
        for (size_t j = 0; j < causes->len; j++)
            g_array_sort(g_array_index(causes, TrustCause, j).binaries, compare_binaries);
    }
    return trust;
}

void trust_clear(Trust *trust)
{
    for (size_t i = 0; i < SHORTFALLS; i++)
        g_array_unref(trust->shortfalls[i].causes);
}

static double percent_of(const Shortfall *shortfall)
{
    return 100 * (double)shortfall->samples / (double)shortfall->out_of;
}

/* Returns NULL if too little is left once the causes that have a warning of their own are set aside.
 * `told` is the cause that the previous line gave, and becomes this line's. */
static char *shortfall_warning(const Shortfall *shortfall, const char **told)
{
    Shortfall untold = {.out_of = shortfall->out_of};
    const TrustCause *largest = NULL;
    for (size_t i = shortfall->causes->len; i-- > 0;) {
        const TrustCause *cause = &g_array_index(shortfall->causes, TrustCause, i);
        if (!cause->is_fault && g_strcmp0(cause->name, *told) != 0) {
            untold.samples += cause->samples;
            largest = cause;
        }
    }
    if (!largest || !shortfall_misleads(&untold))
        return NULL;
    *told = largest->name;
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%.1f%% of the samples %s (%s%s", percent_of(shortfall), shortfall->predicate,
                    shortfall->causes->len > 1 ? "chiefly: " : "", largest->name);
    if (largest->binaries->len)
        g_string_append_printf(line, ", in %s", g_array_index(largest->binaries, TrustBinary, 0).name);
    if (largest->binaries->len > 1)
        g_string_append_printf(line, " and %u more", largest->binaries->len - 1);
    g_string_append_printf(line, "); %s", largest->remedy);
    return g_string_free(line, FALSE);
}

GPtrArray *trust_warnings(const Trust *trust)
{
    const GPtrArray *faults = trust->profile->warnings;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const unsigned shown = faults->len > MOST_FAULT_LINES ? MOST_FAULT_LINES - 1 : faults->len;
    for (size_t i = 0; i < shown; i++)
        g_ptr_array_add(lines, g_strdup(faults->pdata[i]));
    if (shown < faults->len)
        g_ptr_array_add(lines,
                        g_strdup_printf("%u more files are changed, damaged or unusable; `hotlens info` "
                                        "lists them",
                                        faults->len - shown));
    const char *told = NULL;
    for (size_t i = 0; i < SHORTFALLS; i++) {
        char *line = shortfall_warning(&trust->shortfalls[i], &told);
        if (line)
            g_ptr_array_add(lines, line);
    }
    return lines;
}

bool trust_is_sound(const Trust *trust)
{
    for (size_t i = 0; i < SHORTFALLS; i++)
        if (shortfall_misleads(&trust->shortfalls[i]))
            return false;
    return !trust->profile->warnings->len;
}

char *trust_verdict(const Trust *trust)
{
    if (trust_is_sound(trust))
        return g_strdup("Sound: nothing is missing that would mislead.");
    GString *line = g_string_new("Take care:");
    const unsigned faults = trust->profile->warnings->len;
    if (faults)
        g_string_append_printf(line, " %u %s;", faults, faults > 1 ? "warnings" : "warning");
    for (const Shortfall *shortfall = trust->shortfalls; shortfall < trust->shortfalls + SHORTFALLS;
         shortfall++)
        if (shortfall_misleads(shortfall))
            g_string_append_printf(line, " %.1f%% of the samples %s;", percent_of(shortfall),
                                   shortfall->predicate);
    line->str[line->len - 1] = '.';
    return g_string_free(line, FALSE);
}
