#include "perfdata/waits.h"

#include "base/sort.h"
#include "perfdata/features.h"
#include "perfdata/lives.h"
#include "perfdata/sample.h"
#include "perfdata/side_band.h"
#include "perfdata/switches.h"

const char *life_part_name(LifePart part)
{
    static const char *const names[] = {"running", "blocked", "preempted", "waiting", "unknown"};
    return names[part];
}

static Waits *waits_new(const Recording *recording, const Event *source)
{
    Waits *waits = g_new(Waits, 1);
    *waits = (Waits){source, g_array_new(FALSE, FALSE, sizeof(Wait)), g_array_new(FALSE, FALSE, sizeof(Wait)),
                     g_array_new(FALSE, FALSE, sizeof(Life)), g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; i < recording->side_band->len; i++) {
        const SideBand *record = &g_array_index(recording->side_band, SideBand, i);
        if (record->kind == SIDE_BAND_NAME || record->kind == SIDE_BAND_FORK)
            g_hash_table_insert(waits->processes, GUINT_TO_POINTER(record->tid),
                                GUINT_TO_POINTER(record->pid));
    }
    return waits;
}

void waits_free(Waits *waits)
{
    if (!waits)
        return;
    g_array_unref(waits->sampled);
    g_array_unref(waits->unsampled);
    g_array_unref(waits->lives);
    g_hash_table_unref(waits->processes);
    g_free(waits);
}

uint32_t waits_process_of(const Waits *waits, uint32_t tid)
{
    const uint32_t pid = GPOINTER_TO_UINT(g_hash_table_lookup(waits->processes, GUINT_TO_POINTER(tid)));
    return pid ? pid : NOT_RECORDED;
}

static int compare_positions(const void *left, const void *right)
{
    return compare_numbers(((const Wait *)left)->position, ((const Wait *)right)->position);
}

const Wait *waits_at(const Waits *waits, uint64_t position)
{
    guint index = 0;
    return g_array_binary_search(waits->sampled, &(Wait){.position = position}, compare_positions, &index)
               ? &g_array_index(waits->sampled, Wait, index)
               : NULL;
}

static int compare_lives(const void *left, const void *right)
{
    const Life *a = left, *b = right;
    return a->tid != b->tid ? compare_numbers(a->tid, b->tid) : compare_numbers(a->from, b->from);
}

static void add_events(EventList *list, const Event *source, WaitKind last)
{
    const uint64_t inherited = (source ? source : event_at(list, 0))->sample_type &
                               (PERF_SAMPLE_CPU | (source ? STACK_FIELDS | PERF_SAMPLE_CGROUP : 0));
    const uint64_t fields = inherited | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                            PERF_SAMPLE_PERIOD |
                            (source && source->is_off_cpu_time ? PERF_SAMPLE_CALLCHAIN : 0);
    const uint32_t leader = list->events->len;
    for (WaitKind kind = WAIT_ANY; kind <= last; kind++) {
        Event *event = g_new(Event, 1);
        *event = (Event){.index = list->events->len,
                         .name = g_strdup(wait_kind_name(kind)),
                         .is_named = true,
                         .type = PERF_TYPE_MAX,
                         .config = kind,
                         .sample_type = fields,
                         .leader = leader,
                         .group_size = kind == WAIT_ANY ? last : 1,
                         .group_name = kind == WAIT_ANY ? g_strdup("waits") : NULL,
                         .wait = kind};
        g_ptr_array_add(list->events, event);
        list->wait_count++;
    }
}

/* The flag came with Linux 4.17, and to some older kernels. */
static bool tells_preemption(const Recording *recording)
{
    for (size_t i = 0; i < recording->marks->len; i++) {
        const Mark *mark = &g_array_index(recording->marks, Mark, i);
        if (mark->kind == MARK_OUT && mark->reason == WAIT_PREEMPTED)
            return true;
    }
    const char *release = feature_string(&recording->header, FEATURE_OS_RELEASE);
    return !*release || strverscmp(release, "4.17") >= 0;
}

/* An event that is bound to processors has an id for each. */
static bool misses_processors(const Header *header)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, header->events.events->len);
    uint32_t most = 0;
    GHashTableIter ids;
    g_hash_table_iter_init(&ids, header->events.by_id);
    for (void *event = NULL; g_hash_table_iter_next(&ids, NULL, &event);) {
        const uint32_t count = ++counts[((const Event *)event)->index];
        most = MAX(most, count);
    }
    return most && most < feature_processors(header).online;
}

static bool follows_one_command(const EventList *list)
{
    for (uint32_t i = 0; i < list->events->len; i++)
        if (event_at(list, i)->flags & EVENT_ENABLED_ON_EXEC)
            return true;
    return false;
}

/* Returns why there can be no waits, or NULL. */
static const char *link_switches(Recording *recording, const Event *source, bool has_records, unsigned jobs)
{
    const char *const no_arrivals =
        "sched:sched_switch alone does not tell when these threads ran again; add "
        "--switch-events, or use `hotlens record --waits`";
    if (!recording->is_timed)
        return "the switches have no times; record with -T";
    if (!has_records && follows_one_command(&recording->header.events))
        return no_arrivals;
    if (!recording->record_counts[PERF_RECORD_SWITCH] && misses_processors(&recording->header))
        return "threads may have run on processors that were not recorded; record without -C";
    LifeEvidence evidence = {recording->marks, .has_switch_records = has_records,
                             .tells_preemption = has_records && tells_preemption(recording),
                             .end_is_lost = recording->lost_samples > recording->lost_records};
    marks_complete(recording, jobs, &evidence.first_time, &evidence.last_time);
    Waits *waits = waits_new(recording, source);
    const bool is_whole = lives_follow(waits, &evidence);
    if (!has_records && (!is_whole || !waits->sampled->len)) {
        waits_free(waits);
        return no_arrivals;
    }
    sort_records(waits->sampled, offsetof(Wait, position));
    g_array_sort(waits->lives, compare_lives);
    recording->waits = waits;
    add_events(&recording->header.events, source, WAIT_PREEMPTED);
    return NULL;
}

void waits_find(Recording *recording, unsigned jobs)
{
    EventList *list = &recording->header.events;
    const Event *switches = NULL, *off_cpu_time = NULL;
    for (uint32_t i = list->events->len; i-- > 0;) {
        switches = event_is_switch(event_at(list, i)) ? event_at(list, i) : switches;
        off_cpu_time = event_at(list, i)->is_off_cpu_time ? event_at(list, i) : off_cpu_time;
    }
    const bool has_records = list->events->len && (recording->record_counts[PERF_RECORD_SWITCH] ||
                                                   recording->record_counts[PERF_RECORD_SWITCH_CPU_WIDE]);
    if (off_cpu_time && !(switches && has_records)) {
        recording->waits = waits_new(recording, off_cpu_time);
        add_events(list, off_cpu_time, WAIT_ANY);
    } else if (switches || has_records) {
        recording->wait_advice = link_switches(recording, switches, has_records, jobs);
    }
    g_clear_pointer(&recording->marks, g_array_unref);
}
