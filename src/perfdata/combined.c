#include "perfdata/combined.h"

#define NO_EVENT UINT32_MAX

/* A recording may have one name twice. Then its second matches the others' second. */
static uint32_t find_event(const EventList *all, const EventList *own, uint32_t index)
{
    const char *name = event_at(own, index)->name;
    uint32_t earlier = 0;
    for (uint32_t i = 0; i < index; i++)
        earlier += g_str_equal(event_at(own, i)->name, name);
    for (uint32_t i = 0; i < all->events->len; i++)
        if (g_str_equal(event_at(all, i)->name, name) && !earlier--)
            return i;
    return NO_EVENT;
}

uint32_t *combined_event_indexes(const Recording *combined, const Recording *part)
{
    const EventList *own = &part->header.events;
    uint32_t *indexes = g_new0(uint32_t, own->events->len);
    for (uint32_t i = 0; i < own->events->len; i++)
        indexes[i] = find_event(&combined->header.events, own, i);
    return indexes;
}

static void add_event(Header *header, const Header *home, const Event *own, bool keeps_group)
{
    Event *event = g_memdup2(own, sizeof *own);
    event->index = header->events.events->len;
    event->name = g_strdup(own->name);
    event->leader = event->index - (keeps_group ? own->index - own->leader : 0);
    event->group_size = keeps_group ? own->group_size : 1;
    event->group_name = keeps_group ? g_strdup(own->group_name) : NULL;
    g_ptr_array_add(header->events.events, event);
    g_ptr_array_add(header->homes, (void *)home);
}

static void join_event(Event *event, const Event *own)
{
    /* Branch records are counted in place of samples by default, which would leave out a part without. */
    const uint64_t in_both = event->sample_type & own->sample_type;
    event->sample_type = ((event->sample_type | own->sample_type) & ~PERF_SAMPLE_BRANCH_STACK) | in_both;
    event->lost_samples += own->lost_samples;
    if (event->period != own->period || (event->flags ^ own->flags) & EVENT_BY_FREQUENCY)
        event->period = 0;
    if (!event->stack_dump_size)
        event->stack_dump_size = own->stack_dump_size;
}

/* A group's members are neighbours, so it stays one only if all of them are new. */
static void add_events(Recording *combined, const Recording *part)
{
    const EventList *own = &part->header.events;
    g_autofree uint32_t *indexes = combined_event_indexes(combined, part);
    for (uint32_t first = 0, end; first < own->events->len; first = end) {
        end = MIN(first + MAX(event_at(own, first)->group_size, 1), own->events->len);
        bool is_new = event_at(own, first)->leader == first;
        for (uint32_t i = first; i < end; i++)
            is_new &= indexes[i] == NO_EVENT;
        for (uint32_t i = first; i < end; i++) {
            if (indexes[i] == NO_EVENT)
                add_event(&combined->header, &part->header, event_at(own, i), is_new);
            else
                join_event(event_at(&combined->header.events, indexes[i]), event_at(own, i));
        }
    }
}

static void keep_common_features(Header *header, const Header *part)
{
    for (unsigned i = 0; i < FEATURES; i++) {
        const Bytes a = header->features[i], b = part->features[i];
        if (header->swapped != part->swapped || a.size != b.size ||
            (a.size && memcmp(a.data, b.data, a.size) != 0))
            header->features[i] = (Bytes){0};
    }
}

static uint64_t add_saturated(uint64_t a, uint64_t b)
{
    return a + MIN(b, UINT64_MAX - a);
}

Recording *recording_combine(GPtrArray *parts)
{
    g_autofree char *name = g_strdup_printf("the merge of %s and %u more",
                                            ((const Recording *)parts->pdata[0])->name, parts->len - 1);
    Recording *combined = recording_new(name);
    Header *header = &combined->header;
    const Recording *first = parts->pdata[0];
    combined->parts = parts;
    header->homes = g_ptr_array_new();
    header->swapped = first->header.swapped;
    memcpy(header->features, first->header.features, sizeof header->features);
    header->features[FEATURE_CLOCK] = (Bytes){0}; /* the parts' times are shifted */
    for (size_t i = 0; i < parts->len; i++) {
        Recording *part = parts->pdata[i];
        part->part_number = i + 1;
        add_events(combined, part);
        keep_common_features(header, &part->header);
        combined->is_timed |= part->is_timed;
        combined->sample_records += part->sample_records;
        combined->lost_samples = add_saturated(combined->lost_samples, recording_lost_samples(part));
    }
    return combined;
}
