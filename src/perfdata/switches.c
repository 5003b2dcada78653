#include "perfdata/switches.h"

#include "base/sort.h"
#include "perfdata/sample.h"
#include "perfdata/side_band.h"
#include "perfdata/tracing_data.h"

/* Of prev_state. A thread that can still run has none of these; the bit that marks preemption is higher. */
enum { SLEEPING_STATES = 0xff };

void marks_note_record(Recording *recording, const Record *record, uint64_t position)
{
    const RecordOrigin origin = record_origin(&recording->header.events, record);
    Mark mark = {origin.time, position, origin.id, origin.pid, origin.tid, .cpu = origin.cpu};
    Cursor body = record->body;
    if (record->type == PERF_RECORD_LOST) {
        mark.kind = MARK_LOST;
        mark.id = cursor_u64(&body);
    } else if (record->type == PERF_RECORD_EXIT) {
        mark.kind = MARK_EXIT;
        mark.pid = cursor_u32(&body);
        cursor_u32(&body); /* the parent */
        mark.tid = cursor_u32(&body);
    } else {
        mark.kind = record->misc & PERF_RECORD_MISC_SWITCH_OUT ? MARK_OUT : MARK_IN;
        mark.reason = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? WAIT_PREEMPTED : WAIT_BLOCKED;
    }
    if (!mark.time || mark.time >= MADE_UP_TIMES || body.overrun)
        return;
    g_array_append_val(recording->marks, mark);
    recording->last_side_band_time = MAX(recording->last_side_band_time, mark.time);
}

bool event_is_switch(const Event *event)
{
    const char *const name = "sched:sched_switch";
    return event->type == PERF_TYPE_TRACEPOINT && g_str_has_prefix(event->name, name) &&
           strchr(":/", event->name[strlen(name)]) && event->sample_type & PERF_SAMPLE_TID;
}

typedef struct {
    Recording *recording;
    const Event *event; /* or NULL */
    const TraceField *state, *next;
    uint64_t first_time, last_time;
} Search;

static const TraceField *field_named(const TraceFormat *format, const char *name)
{
    for (size_t i = 0; format && i < format->fields->len; i++)
        if (trace_format_field(format, i)->kind == TRACE_NUMBER &&
            g_str_equal(trace_format_field(format, i)->name, name))
            return trace_format_field(format, i);
    return NULL;
}

static bool read_field(const TraceField *field, const Sample *sample, bool swapped, uint64_t *value)
{
    const Bytes bytes = field ? trace_field_bytes(field, sample->raw, swapped) : (Bytes){0};
    if (bytes.data)
        *value = trace_field_number(field, bytes, swapped);
    return bytes.data;
}

static void add_stack(const Search *search, const Sample *sample, uint64_t position, uint64_t id)
{
    const bool swapped = search->recording->header.swapped;
    uint64_t state = 0, next = NOT_RECORDED;
    read_field(search->next, sample, swapped, &next);
    Mark mark = {sample->time, position, id,         sample->pid, sample->tid,
                 sample->cpu,  next,     MARK_STACK, WAIT_ANY};
    if (read_field(search->state, sample, swapped, &state))
        mark.reason = state & SLEEPING_STATES ? WAIT_BLOCKED : WAIT_PREEMPTED;
    g_array_append_val(search->recording->marks, mark);
}

static void note_time(Search *search, uint64_t time)
{
    search->first_time = MIN(search->first_time, time);
    search->last_time = MAX(search->last_time, time);
}

static void search_batch(void *context, const Batch *batch, unsigned worker)
{
    Search *search = context;
    SampleReader reader = {.list = &search->recording->header.events};
    Cursor cursor = cursor_over(batch->records, search->recording->header.swapped);
    uint64_t position = batch->position;
    for (Record record; record_next(&cursor, &record); position += record.size) {
        Sample sample;
        if (record.type != PERF_RECORD_SAMPLE || !sample_read(&reader, &record, &sample) || !sample.time ||
            sample.time >= MADE_UP_TIMES)
            continue;
        note_time(search, sample.time);
        if (sample.event == search->event)
            add_stack(search, &sample, position, reader.last_id);
    }
}

/* What perf makes up for threads that were there before it has no time. */
static void add_side_band(Recording *recording)
{
    for (size_t i = 0; i < recording->side_band->len; i++) {
        const SideBand *record = &g_array_index(recording->side_band, SideBand, i);
        const bool is_fork = record->kind == SIDE_BAND_FORK && !(record->misc & PERF_RECORD_MISC_FORK_EXEC);
        const bool is_exec = record->kind == SIDE_BAND_NAME && record->misc & PERF_RECORD_MISC_COMM_EXEC;
        const Mark mark = {record->instant.time, record->instant.position,
                           .pid = record->pid,   .tid = record->tid,
                           .cpu = NOT_RECORDED,  .kind = is_fork ? MARK_FORK : MARK_EXEC};
        if ((is_fork || is_exec) && mark.time && mark.time < MADE_UP_TIMES)
            g_array_append_val(recording->marks, mark);
    }
}

static int compare_marks(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    return a->time != b->time ? compare_numbers(a->time, b->time) : compare_numbers(a->position, b->position);
}

void marks_complete(Recording *recording, uint64_t *first_time, uint64_t *last_time)
{
    const EventList *events = &recording->header.events;
    g_autoptr(TracingData) tracing = tracing_data_read(&recording->header);
    Search search = {recording, .first_time = UINT64_MAX};
    for (uint32_t i = events->events->len; i-- > 0;)
        if (event_is_switch(event_at(events, i)))
            search.event = event_at(events, i);
    const TraceFormat *format = search.event ? tracing_data_format(tracing, search.event) : NULL;
    search.state = field_named(format, "prev_state");
    search.next = field_named(format, "next_pid");
    recording_read_batches(recording, 1, &(Progress){0}, search_batch, &search);
    add_side_band(recording);
    g_array_sort(recording->marks, compare_marks);
    for (size_t i = 0; i < recording->marks->len; i++)
        note_time(&search, g_array_index(recording->marks, Mark, i).time);
    *first_time = search.first_time;
    *last_time = search.last_time;
}
