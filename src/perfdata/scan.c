#include "perfdata/scan.h"

#include "base/inflation.h"
#include "base/sort.h"
#include "perfdata/counters.h"
#include "perfdata/features.h"
#include "perfdata/side_band.h"
#include "perfdata/survey.h"
#include "perfdata/switches.h"
#include "perfdata/tracing_data.h"
#include "perfdata/waits.h"

enum { PLOTS_FOR_EACH_JOB = 32 }; /* at a time, since each has a copy of its side-band */

typedef struct {
    Recording *recording;
    unsigned jobs;
    const Progress *progress;
    SampleReader reader;
    bool reads_counters;
    Interner counter_history;
    uint64_t position;
} Scan;

static bool is_timed(const EventList *list)
{
    for (uint32_t i = 0; i < list->events->len; i++)
        if (!(event_at(list, i)->sample_type & PERF_SAMPLE_TIME) ||
            !(event_at(list, 0)->flags & EVENT_SAMPLE_ID_ALL))
            return false;
    return true;
}

static void link_counters(Scan *scan, const Record *record)
{
    Sample sample;
    if (sample_read(&scan->reader, record, &sample) && sample.counters.size)
        counters_link(scan->reader.list, &sample, record->body.swapped, &scan->counter_history,
                      scan->recording->growths);
}

static void scan_side_band(Scan *scan, const Record *record)
{
    Recording *recording = scan->recording;
    Cursor body = record->body;
    SideBand side_band;
    if (record->type == PERF_RECORD_LOST) {
        cursor_u64(&body); /* the event's id */
        recording->lost_records += cursor_u64(&body);
        marks_note_record(recording, record, scan->position);
    } else if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE ||
               record->type == PERF_RECORD_EXIT) {
        marks_note_record(recording, record, scan->position);
    } else if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_FILTERED_SAMPLES)) {
        const uint64_t count = cursor_u64(&body);
        Event *event = record_event(scan->reader.list, record);
        recording->lost_samples += count;
        if (event)
            event->lost_samples += count;
    } else if (record->type == RECORD_CALLCHAIN_DEFERRED) {
        if (!recording->deferred_chains)
            recording->deferred_chains = deferred_chains_new();
        deferred_chains_add(recording->deferred_chains, body);
    } else if (record->type == PERF_RECORD_CGROUP) {
        const uint64_t id = cursor_u64(&body);
        char *path = g_string_chunk_insert_const(recording->texts, cursor_string(&body));
        if (!body.overrun)
            g_hash_table_insert(recording->cgroups, GSIZE_TO_POINTER(id), path);
    } else if (side_band_read(record, recording->texts, &side_band)) {
        side_band.instant = (Instant){record_time(scan->reader.list, record), scan->position};
        g_array_append_val(recording->side_band, side_band);
        if (side_band.instant.time < MADE_UP_TIMES)
            recording->last_side_band_time = MAX(recording->last_side_band_time, side_band.instant.time);
    }
}

static inline void pass_record(Scan *scan, const Record *record)
{
    scan->recording->record_counts[MIN(record->type, RECORD_TYPES - 1)]++;
    scan->position += record->size;
}

static inline void scan_kernel_record(Scan *scan, const Record *record)
{
    if (record->type != PERF_RECORD_SAMPLE) {
        scan_side_band(scan, record);
    } else {
        scan->recording->sample_records++;
        if (scan->reads_counters)
            link_counters(scan, record);
    }
    pass_record(scan, record);
}

static void add_chunk(DataFile *file, const Record *record)
{
    Cursor body = record->body;
    const uint64_t size = record->type == RECORD_COMPRESSED2 ? cursor_u64(&body) : cursor_left(&body);
    if (!file->inflater)
        file->inflater = inflater_new(body.swapped);
    inflater_add_chunk(file->inflater, cursor_array(&body, MIN(size, cursor_left(&body)), 1));
}

/* Two kinds are followed by data that their size leaves out, which `cursor` is moved past. */
static bool scan_perf_record(Scan *scan, DataFile *file, const Record *record, Cursor *cursor, GError **error)
{
    Header *header = &scan->recording->header;
    Cursor body = record->body;
    pass_record(scan, record);
    if (record->type == RECORD_AUXTRACE) {
        scan->recording->has_hardware_trace = true;
        cursor_take(cursor, cursor_u64(&body));
    } else if (record->type == RECORD_TRACING_DATA) {
        const Bytes data = cursor_array(cursor, cursor_u32(&body), 1);
        feature_apply(header, FEATURE_TRACING_DATA, cursor_over(data, body.swapped));
    } else if (record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2) {
        add_chunk(file, record);
    } else if (!header_apply_record(header, record, error)) {
        g_prefix_error(error, "%s: at offset %td, ", file->name,
                       body.at - RECORD_HEADER_SIZE - file->mapped->bytes.data);
        return false;
    }
    if (record->type == RECORD_ATTRIBUTE)
        scan->reads_counters |=
            (event_at(&header->events, header->events.events->len - 1)->sample_type & PERF_SAMPLE_READ) != 0;
    return true;
}

static void note_early_end(Scan *scan, const DataFile *file, const uint8_t *at, bool damaged)
{
    if (!scan->recording->early_end)
        scan->recording->early_end =
            g_strdup_printf("%s is %s at offset %td", file->name,
                            damaged ? "damaged" : "unfinished or cut short", at - file->mapped->bytes.data);
}

/* A compressed batch has no start. */
static Batch begin_batch(const Scan *scan, DataFile *file, const uint8_t *start)
{
    return (Batch){
        {start, 0}, scan->position, scan->recording->growths->len, file, scan->recording->batches->len,
        !start};
}

/* A batch ends with the record that reaches `limit`, and at any data between records. */
static bool scan_batch(Scan *scan, DataFile *file, Cursor *cursor, const uint8_t *limit, GError **error)
{
    Recording *recording = scan->recording;
    const uint64_t samples_before = recording->sample_records;
    Batch batch = begin_batch(scan, file, cursor->at);
    while (cursor->at < limit && cursor->at == batch.records.data + batch.records.size) {
        Record record;
        if (!record_next(cursor, &record)) {
            note_early_end(scan, file, cursor->at, record_is_damaged(&record));
            cursor->at = cursor->end;
            break;
        }
        batch.records.size += record.size;
        if (record.type < RECORD_FIRST_OF_PERF)
            scan_kernel_record(scan, &record);
        else if (!scan_perf_record(scan, file, &record, cursor, error))
            return false;
    }
    if (cursor->overrun)
        note_early_end(scan, file, cursor->end, false);
    if (recording->sample_records > samples_before)
        g_array_append_val(recording->batches, batch);
    mapped_file_release_around(file->mapped, batch.records);
    return true;
}

/* Has the effect of `scan_batch`, without a look at the file. */
static void adopt_plot(Scan *scan, DataFile *file, const Plot *plot)
{
    Recording *recording = scan->recording;
    Batch batch = begin_batch(scan, file, plot->records.data);
    batch.records.size = plot->records.size;
    Cursor others = cursor_over((Bytes){plot->others->data, plot->others->len}, recording->header.swapped);
    const uint32_t *offset = (const uint32_t *)(void *)plot->offsets->data;
    for (Record record; record_next(&others, &record);) {
        scan->position = batch.position + *offset++;
        scan_kernel_record(scan, &record);
    }
    scan->position = batch.position + batch.records.size;
    recording->sample_records += plot->samples;
    recording->record_counts[PERF_RECORD_SAMPLE] += plot->samples;
    if (plot->samples)
        g_array_append_val(recording->batches, batch);
}

/* What the survey guessed wrongly, or left, is scanned here. */
static bool scan_plot(Scan *scan, DataFile *file, Cursor *cursor, const Plot *plot, GError **error)
{
    if (cursor->at == plot->records.data && !scan->reads_counters) {
        adopt_plot(scan, file, plot);
        cursor->at += plot->records.size;
    }
    while (cursor->at < plot->limit)
        if (!scan_batch(scan, file, cursor, plot->limit, error))
            return false;
    return true;
}

static void report_progress(const Scan *scan, const DataFile *file, const uint8_t *at)
{
    progress_update(scan->progress, "Scanning", at - file->records.data, file->records.size);
}

static bool scan_compressed(Scan *scan, DataFile *file, GError **error)
{
    g_autofree uint8_t *buffer = g_malloc(INFLATED_RUN_SIZE);
    for (Bytes run; (run = inflater_next(file->inflater, buffer)).size;) {
        Batch batch = begin_batch(scan, file, NULL);
        batch.records.size = run.size;
        g_array_append_val(scan->recording->batches, batch);
        Cursor cursor = cursor_over(run, scan->recording->header.swapped);
        for (Record record; record_next(&cursor, &record);)
            scan_kernel_record(scan, &record);
        report_progress(scan, file, inflater_place(file->inflater));
    }
    const uint8_t *place = inflater_place(file->inflater);
    const InflaterEnd end = inflater_rewind(file->inflater);
    if (end == INFLATED_TOO_FAR)
        return fail(error, "%s " INFLATES_TOO_FAR "; record it again without -z", file->name,
                    RECORDING_RATIO);
    if (end == INFLATED_WINDOW_TOO_LARGE)
        return fail(error, "%s needs a zstd window of more than %d MiB, which is the limit; record it again",
                    file->name, 1 << (LARGEST_WINDOW_LOG - 20));
    if (end != INFLATED_WHOLE)
        note_early_end(scan, file, place, end == INFLATED_DAMAGED);
    return true;
}

static bool scan_file(Scan *scan, DataFile *file, GError **error)
{
    for (Cursor cursor = cursor_over(file->records, scan->recording->header.swapped); cursor_left(&cursor);) {
        g_autoptr(GArray) plots =
            survey(file->mapped, cursor, (size_t)PLOTS_FOR_EACH_JOB * scan->jobs, scan->jobs);
        for (size_t i = 0; i < plots->len; i++)
            if (!scan_plot(scan, file, &cursor, &g_array_index(plots, Plot, i), error))
                return false;
        report_progress(scan, file, cursor.at);
    }
    return !file->inflater || scan_compressed(scan, file, error);
}

bool recording_check_samples(const Recording *recording, GError **error)
{
    if (recording->sample_records || (recording->waits && recording->waits->unsampled->len))
        return true;
    if (recording->early_end)
        return fail(error, "%s, before its first sample; copy or record it again", recording->early_end);
    if (recording->has_hardware_trace)
        return fail(error,
                    "%s has only hardware trace data; turn that into samples with `perf inject --itrace`",
                    recording->name);
    const DataFile *last = g_ptr_array_index(recording->files, recording->files->len - 1);
    return fail(error,
                "%s has no samples before it ends at offset %zu; record for longer, or at a higher rate (-F)",
                recording->name, last->mapped->bytes.size);
}

bool recording_scan(Recording *recording, unsigned jobs, const Progress *progress, GError **error)
{
    const EventList *events = &recording->header.events;
    Scan scan = {recording,
                 jobs,
                 progress,
                 {.list = events},
                 event_list_fields(events) & PERF_SAMPLE_READ,
                 counters_history_new(),
                 0};
    bool scanned = true;
    for (size_t i = 0; scanned && i < recording->files->len; i++)
        scanned = scan_file(&scan, g_ptr_array_index(recording->files, i), error);
    interner_clear(&scan.counter_history);
    if (!scanned)
        return false;

    const DataFile *first = g_ptr_array_index(recording->files, 0);
    if (recording->header.is_unfinished)
        note_early_end(&scan, first, first->mapped->bytes.data + first->mapped->bytes.size, false);
    tracing_data_name_events(&recording->header);
    for (uint32_t i = 0; i < events->events->len; i++) {
        Event *event = event_at(events, i);
        event->is_off_cpu_time = event->type == PERF_TYPE_SOFTWARE &&
                                 event->config == PERF_COUNT_SW_BPF_OUTPUT &&
                                 g_str_has_prefix(event->name, "offcpu-time");
    }
    recording->is_timed = is_timed(events);
    for (size_t i = 0; !recording->is_timed && i < recording->side_band->len; i++)
        g_array_index(recording->side_band, SideBand, i).instant.time = 0;
    sort_records(recording->side_band, offsetof(SideBand, instant.time));
    return true;
}
