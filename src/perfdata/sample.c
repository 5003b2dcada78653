#include "perfdata/sample.h"

#include "perfdata/counters.h"

static unsigned count_fields(uint64_t fields)
{
    unsigned count = 0;
    for (; fields; fields &= fields - 1)
        count++;
    return count;
}

/* perf gives the id the same place in the records of every event, so the first one's layout serves. */
static const Event *event_of_sample(SampleReader *reader, const Cursor *start)
{
    const EventList *list = reader->list;
    if (event_list_recorded(list) <= 1)
        return list->events->len ? event_at(list, 0) : NULL;
    const uint64_t type = event_at(list, 0)->sample_type;
    if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return event_at(list, 0);
    Cursor body = *start;
    if (!(type & PERF_SAMPLE_IDENTIFIER))
        cursor_array(
            &body,
            count_fields(type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)), 8);
    const uint64_t id = cursor_u64(&body);
    if (id != reader->last_id || !reader->last_event) {
        reader->last_id = id;
        reader->last_event = id ? event_by_id(list, id) : event_at(list, 0);
    }
    return reader->last_event;
}

static inline uint64_t optional_u64(Cursor *body, uint64_t present)
{
    return present ? cursor_u64(body) : 0;
}

static Bytes take_branches(Cursor *body, const Event *event)
{
    const uint64_t count = cursor_u64(body);
    optional_u64(body, event->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
    const Bytes branches = cursor_array(body, count, BRANCH_RECORD_SIZE);
    if (event->branch_sample_type & BRANCH_SAMPLE_COUNTERS)
        cursor_array(body, count, sizeof(uint64_t));
    return branches;
}

static Bytes take_registers(Cursor *body, uint64_t mask, uint64_t *abi)
{
    *abi = cursor_u64(body);
    return cursor_array(body, *abi ? __builtin_popcountll(mask) : 0, sizeof(uint64_t));
}

static Bytes take_stack(Cursor *body)
{
    Bytes stack = cursor_array(body, cursor_u64(body), 1);
    const uint64_t valid = optional_u64(body, stack.size);
    stack.size = MIN(stack.size, valid);
    return stack;
}

G_ALWAYS_INLINE static inline void read_later_fields(Cursor *body, const Event *event, uint64_t type,
                                                     Sample *sample)
{
    const Bytes none = {0};
    sample->counters = type & PERF_SAMPLE_READ ? counters_take(body, event) : none;
    sample->call_chain = type & PERF_SAMPLE_CALLCHAIN ? cursor_array(body, cursor_u64(body), 8) : none;
    sample->raw = type & PERF_SAMPLE_RAW ? cursor_array(body, cursor_u32(body), 1) : none;
    sample->branches = type & PERF_SAMPLE_BRANCH_STACK ? take_branches(body, event) : none;
    sample->register_abi = 0;
    sample->registers = type & PERF_SAMPLE_REGS_USER
                            ? take_registers(body, event->user_register_mask, &sample->register_abi)
                            : none;
    sample->stack = type & PERF_SAMPLE_STACK_USER ? take_stack(body) : none;
    sample->weight = optional_u64(body, type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
    sample->data_source = optional_u64(body, type & PERF_SAMPLE_DATA_SRC);
    sample->transaction = optional_u64(body, type & PERF_SAMPLE_TRANSACTION);
    if (type & PERF_SAMPLE_REGS_INTR)
        sample->interrupt_registers =
            take_registers(body, event->interrupt_register_mask, &sample->interrupt_abi);
    sample->physical_address = optional_u64(body, type & PERF_SAMPLE_PHYS_ADDR);
    sample->cgroup = optional_u64(body, type & PERF_SAMPLE_CGROUP);
    sample->data_page_size = optional_u64(body, type & PERF_SAMPLE_DATA_PAGE_SIZE);
    sample->code_page_size = optional_u64(body, type & PERF_SAMPLE_CODE_PAGE_SIZE);
}

/* Since Linux 6.16, perf's BPF program tells of the thread that waited in the raw data. */
static bool read_off_cpu_data(Sample *sample, bool swapped)
{
    Cursor data = cursor_over(sample->raw, swapped);
    sample->pid = cursor_u32(&data);
    sample->tid = cursor_u32(&data);
    sample->period = cursor_u64(&data);
    sample->call_chain = cursor_array(&data, cursor_u64(&data), sizeof(uint64_t));
    sample->cgroup = cursor_u64(&data);
    Cursor chain = cursor_over(sample->call_chain, swapped);
    cursor_u64(&chain); /* the marker of the user's addresses */
    sample->ip = cursor_u64(&chain);
    sample->misc = (sample->misc & ~PERF_RECORD_MISC_CPUMODE_MASK) | PERF_RECORD_MISC_USER;
    return !data.overrun;
}

G_ALWAYS_INLINE static inline bool read_fields(Cursor body, uint64_t type, Sample *sample)
{
    const Event *event = sample->event;
    optional_u64(&body, type & PERF_SAMPLE_IDENTIFIER);
    sample->ip = optional_u64(&body, type & PERF_SAMPLE_IP);
    sample->pid = type & PERF_SAMPLE_TID ? cursor_u32(&body) : NOT_RECORDED;
    sample->tid = type & PERF_SAMPLE_TID ? cursor_u32(&body) : NOT_RECORDED;
    sample->time = optional_u64(&body, type & PERF_SAMPLE_TIME);
    sample->address = optional_u64(&body, type & PERF_SAMPLE_ADDR);
    optional_u64(&body, type & PERF_SAMPLE_ID);
    optional_u64(&body, type & PERF_SAMPLE_STREAM_ID);
    sample->cpu = NOT_RECORDED;
    if (type & PERF_SAMPLE_CPU) {
        sample->cpu = cursor_u32(&body);
        cursor_u32(&body);
    }
    sample->period = type & PERF_SAMPLE_PERIOD ? cursor_u64(&body) : event->period;
    read_later_fields(&body, event, type, sample);
    if (G_UNLIKELY(type & PERF_SAMPLE_RAW && event->is_off_cpu_time) && !body.overrun)
        return read_off_cpu_data(sample, body.swapped);
    return !body.overrun;
}

bool sample_read(SampleReader *reader, const Record *record, Sample *sample)
{
    enum {
        ALWAYS = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        OFTEN = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
                PERF_SAMPLE_CALLCHAIN,
    };
    const Cursor *body = &record->body;
    sample->event = event_of_sample(reader, body);
    if (!sample->event)
        return false;
    sample->misc = record->misc;
    const uint64_t type = sample->event->sample_type;
    /* The same call, but the compiler makes a much shorter copy for the usual case. */
    if ((type & ~(uint64_t)OFTEN) == ALWAYS && !body->swapped)
        return read_fields((Cursor){body->at, body->end, false, false}, (type & OFTEN) | ALWAYS, sample);
    return read_fields(*body, type, sample);
}

uint64_t sample_time(SampleReader *reader, const Record *record)
{
    Cursor body = record->body;
    const Event *event = event_of_sample(reader, &body);
    if (!event || !(event->sample_type & PERF_SAMPLE_TIME))
        return 0;
    cursor_array(
        &body, count_fields(event->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)),
        sizeof(uint64_t));
    return cursor_u64(&body);
}

/* The sample id holds, each if present: thread, time, id, stream id, cpu, identifier. */
static uint64_t word_from_end(const Record *record, unsigned words_after)
{
    Cursor body = record->body;
    cursor_take(&body, cursor_left(&body) - sizeof(uint64_t) * (words_after + 1));
    return cursor_u64(&body);
}

Event *record_event(const EventList *list, const Record *record)
{
    Event *first = list->events->len ? event_at(list, 0) : NULL;
    const uint64_t type = first && first->flags & EVENT_SAMPLE_ID_ALL ? first->sample_type : 0;
    if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return first;
    const unsigned after =
        type & PERF_SAMPLE_IDENTIFIER ? 0 : count_fields(type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
    Event *event = event_by_id(list, word_from_end(record, after));
    return event ? event : first;
}

RecordOrigin record_origin(const EventList *list, const Record *record)
{
    RecordOrigin origin = {record_time(list, record), 0, NOT_RECORDED, NOT_RECORDED, NOT_RECORDED};
    if (!origin.time)
        return origin;
    const uint64_t type = record_event(list, record)->sample_type;
    const uint64_t fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                            PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    Cursor body = record->body;
    cursor_take(&body, cursor_left(&body) - sizeof(uint64_t) * count_fields(type & fields));
    if (type & PERF_SAMPLE_TID) {
        origin.pid = cursor_u32(&body);
        origin.tid = cursor_u32(&body);
    }
    cursor_u64(&body); /* the time */
    origin.id = optional_u64(&body, type & PERF_SAMPLE_ID);
    optional_u64(&body, type & PERF_SAMPLE_STREAM_ID);
    if (type & PERF_SAMPLE_CPU) {
        origin.cpu = cursor_u32(&body);
        cursor_u32(&body);
    }
    if (type & PERF_SAMPLE_IDENTIFIER)
        origin.id = cursor_u64(&body);
    return origin;
}

uint64_t record_time(const EventList *list, const Record *record)
{
    if (!list->events->len || !(event_at(list, 0)->flags & EVENT_SAMPLE_ID_ALL))
        return 0;
    const uint64_t type = record_event(list, record)->sample_type;
    if (!(type & PERF_SAMPLE_TIME))
        return 0;
    const uint64_t later = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
    const uint64_t time = word_from_end(record, count_fields(type & later));
    return time == UINT64_MAX ? 0 : time;
}
