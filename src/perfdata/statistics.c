#include "perfdata/statistics.h"

#include "base/parallel.h"
#include "perfdata/counters.h"

/* Each by type, from PERF_RECORD_MMAP and from RECORD_FIRST_OF_PERF on. */
static const char *const kernel_names[] = {
    "MMAP",
    "LOST",
    "COMM",
    "EXIT",
    "THROTTLE",
    "UNTHROTTLE",
    "FORK",
    "READ",
    "SAMPLE",
    "MMAP2",
    "AUX",
    "ITRACE_START",
    "LOST_SAMPLES",
    "SWITCH",
    "SWITCH_CPU_WIDE",
    "NAMESPACES",
    "KSYMBOL",
    "BPF_EVENT",
    "CGROUP",
    "TEXT_POKE",
    "AUX_OUTPUT_HW_ID",
    "CALLCHAIN_DEFERRED",
};
static const char *const perf_names[] = {
    "ATTR",          "EVENT_TYPE",  "TRACING_DATA",   "BUILD_ID",      "FINISHED_ROUND",   "ID_INDEX",
    "AUXTRACE_INFO", "AUXTRACE",    "AUXTRACE_ERROR", "THREAD_MAP",    "CPU_MAP",          "STAT_CONFIG",
    "STAT",          "STAT_ROUND",  "EVENT_UPDATE",   "TIME_CONV",     "FEATURE",          "COMPRESSED",
    "FINISHED_INIT", "COMPRESSED2", "BPF_METADATA",   "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN",
};

const char *record_type_name(uint32_t type)
{
    if (type - PERF_RECORD_MMAP < G_N_ELEMENTS(kernel_names))
        return kernel_names[type - PERF_RECORD_MMAP];
    type -= RECORD_FIRST_OF_PERF;
    return type < G_N_ELEMENTS(perf_names) ? perf_names[type] : NULL;
}

typedef struct {
    const Header *header;
    uint64_t *counts[MAX_JOBS];
} Counting;

static void count_batch(void *context, const Batch *batch, unsigned worker)
{
    Counting *counting = context;
    SampleReader reader = {.list = &counting->header->events};
    Cursor cursor = cursor_over(batch->records, counting->header->swapped);
    Sample sample;
    for (Record record; record_next(&cursor, &record);)
        if (record.type == PERF_RECORD_SAMPLE && sample_read(&reader, &record, &sample) &&
            !sample.counters.size)
            counting->counts[worker][sample.event->index]++;
}

uint64_t *count_samples(Recording *recording, unsigned jobs)
{
    const size_t events = recording->header.events.events->len;
    /* The scan has counted the samples, and only their events would need another pass. */
    if (events == 1 && !recording->growths->len)
        return g_memdup2(&recording->sample_records, sizeof(uint64_t));
    Counting counting = {&recording->header, {0}};
    for (unsigned worker = 0; worker < jobs; worker++)
        counting.counts[worker] = g_new0(uint64_t, events);
    recording_read_batches(recording, jobs, &(Progress){0}, count_batch, &counting);

    uint64_t *totals = g_new0(uint64_t, events);
    for (unsigned worker = 0; worker < jobs; worker++) {
        for (size_t i = 0; i < events; i++)
            totals[i] += counting.counts[worker][i];
        g_free(counting.counts[worker]);
    }
    for (size_t i = 0; i < recording->growths->len; i++) {
        const CounterGrowth *counter = &g_array_index(recording->growths, CounterGrowth, i);
        if (counter->event && counter->growth)
            totals[counter->event->index]++;
    }
    return totals;
}
