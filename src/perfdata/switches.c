#include "perfdata/switches.h"

#include "base/parallel.h"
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
    struct {
        GArray *marks;
        uint64_t first_time, last_time;
    } found[MAX_JOBS]; /* by each thread */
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

static Mark stack_mark(const Search *search, const Sample *sample, uint64_t position, uint64_t id)
{
    const bool swapped = search->recording->header.swapped;
    uint64_t state = 0, next = NOT_RECORDED;
    read_field(search->next, sample, swapped, &next);
    Mark mark = {sample->time, position, id,         sample->pid, sample->tid,
                 sample->cpu,  next,     MARK_STACK, WAIT_ANY};
    if (read_field(search->state, sample, swapped, &state))
        mark.reason = state & SLEEPING_STATES ? WAIT_BLOCKED : WAIT_PREEMPTED;
    return mark;
}

static void search_batch(void *context, const Batch *batch, unsigned worker)
{
    Search *search = context;
    SampleReader reader = {.list = &search->recording->header.events};
    Cursor cursor = cursor_over(batch->records, search->recording->header.swapped);
    uint64_t position = batch->position, first_time = search->found[worker].first_time,
             last_time = search->found[worker].last_time;
    for (Record record; record_next(&cursor, &record); position += record.size) {
        Sample sample;
        if (record.type != PERF_RECORD_SAMPLE || !sample_read(&reader, &record, &sample) || !sample.time ||
            sample.time >= MADE_UP_TIMES)
            continue;
        first_time = MIN(first_time, sample.time);
        last_time = MAX(last_time, sample.time);
        if (sample.event == search->event)
            g_array_append_vals(search->found[worker].marks,
                                (Mark[]){stack_mark(search, &sample, position, reader.last_id)}, 1);
    }
    search->found[worker].first_time = first_time;
    search->found[worker].last_time = last_time;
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

static int compare_positions(const void *left, const void *right)
{
    return compare_numbers(((const Mark *)left)->position, ((const Mark *)right)->position);
}

static void sort_marks(GArray *marks)
{
    sort_records(marks, offsetof(Mark, time));
    /* Hardly any two have one time. */
    for (Mark *first = (void *)marks->data, *end = first, *last = first + marks->len; first < last;
         first = end) {
        while (end < last && end->time == first->time)
            end++;
        if (end - first > 1)
            qsort(first, end - first, sizeof *first, compare_positions);
    }
}

void marks_complete(Recording *recording, unsigned jobs, uint64_t *first_time, uint64_t *last_time)
{
    const EventList *events = &recording->header.events;
    g_autoptr(TracingData) tracing = tracing_data_read(&recording->header);
    Search search = {.recording = recording};
    for (uint32_t i = events->events->len; i-- > 0;)
        if (event_is_switch(event_at(events, i)))
            search.event = event_at(events, i);
    const TraceFormat *format = search.event ? tracing_data_format(tracing, search.event) : NULL;
    search.state = field_named(format, "prev_state");
    search.next = field_named(format, "next_pid");
    for (unsigned worker = 0; worker < jobs; worker++) {
        search.found[worker].marks = g_array_new(FALSE, FALSE, sizeof(Mark));
        search.found[worker].first_time = UINT64_MAX;
    }
    recording_read_batches(recording, jobs, &(Progress){0}, search_batch, &search);
    GArray *marks = recording->marks;
    *first_time = UINT64_MAX;
    *last_time = 0;
    for (unsigned worker = 0; worker < jobs; worker++) {
        g_autoptr(GArray) found = search.found[worker].marks;
        g_array_append_vals(marks, found->data, found->len);
        *first_time = MIN(*first_time, search.found[worker].first_time);
        *last_time = MAX(*last_time, search.found[worker].last_time);
    }
    add_side_band(recording);
    sort_marks(marks);
    if (marks->len) {
        *first_time = MIN(*first_time, g_array_index(marks, Mark, 0).time);
        *last_time = MAX(*last_time, g_array_index(marks, Mark, marks->len - 1).time);
    }
}
