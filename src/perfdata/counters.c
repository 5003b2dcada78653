#include "perfdata/counters.h"

typedef struct {
    uint64_t id, thread;
    uint64_t value;
} LastReading;

static size_t words_for(const Event *event, uint64_t fields)
{
    return __builtin_popcountll(event->read_format & fields);
}

static size_t time_words(const Event *event)
{
    return words_for(event, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
}

/* A group has its times once, before the counters. A single counter has them after its value. */
static size_t counter_size(const Event *event)
{
    const size_t times = event->read_format & PERF_FORMAT_GROUP ? 0 : time_words(event);
    return sizeof(uint64_t) * (1 + times + words_for(event, PERF_FORMAT_ID | PERF_FORMAT_LOST));
}

Bytes counters_take(Cursor *body, const Event *event)
{
    uint64_t count = 1;
    if (event->read_format & PERF_FORMAT_GROUP) {
        count = cursor_u64(body);
        cursor_array(body, time_words(event), sizeof(uint64_t));
    }
    return cursor_array(body, count, counter_size(event));
}

size_t counters_count(const Sample *sample)
{
    return sample->counters.size / counter_size(sample->event);
}

Interner counters_history_new(void)
{
    return interner_new(2, sizeof(uint64_t));
}

void counters_link(const EventList *list, const Sample *sample, bool swapped, Interner *history,
                   GArray *growths)
{
    const Event *leader = sample->event;
    const size_t size = counter_size(leader);
    for (size_t i = 0; i < counters_count(sample); i++) {
        Cursor counter = cursor_within(sample->counters, i * size, size, swapped);
        const uint64_t value = cursor_u64(&counter);
        if (!(leader->read_format & PERF_FORMAT_GROUP))
            cursor_array(&counter, time_words(leader), sizeof(uint64_t));

        CounterGrowth result = {0};
        uint64_t key[2] = {pack_pair(leader->index + i, sample->cpu),
                           leader->flags & EVENT_INHERITED ? sample->tid : 0};
        if (leader->read_format & PERF_FORMAT_ID) {
            key[0] = cursor_u64(&counter);
            result.event = event_by_id(list, key[0]);
        } else if (leader->index + i < list->events->len) {
            result.event = event_at(list, leader->index + i);
        }
        /* A counter goes back only when a new thread has taken over an old one's id. */
        LastReading *last = intern_record(history, key, 2);
        result.growth = value >= last->value ? value - last->value : value;
        last->value = value;
        g_array_append_val(growths, result);
    }
}
