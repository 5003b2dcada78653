/* The events that were recorded, and which of them a record belongs to. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

#include <linux/perf_event.h>

enum { MAX_EVENTS = 65536, STACK_FIELDS = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER };

/* The flags of perf_event_attr that matter here, by their position in its bit field. */
enum {
    EVENT_INHERITED = 1 << 1,
    EVENT_EXCLUDES_USER = 1 << 4,
    EVENT_EXCLUDES_KERNEL = 1 << 5,
    EVENT_EXCLUDES_HYPERVISOR = 1 << 6,
    EVENT_BY_FREQUENCY = 1 << 10,
    EVENT_ENABLED_ON_EXEC = 1 << 12,
    EVENT_PRECISION_SHIFT = 15,
    EVENT_SAMPLE_ID_ALL = 1 << 18,
    EVENT_CHOSE_CLOCK = 1 << 25,
};

/* The events that are worked out and not recorded; see perfdata/waits.h. They follow all others, in this
 * order. */
typedef enum { WAIT_NONE, WAIT_ANY, WAIT_BLOCKED, WAIT_PREEMPTED } WaitKind;

/* The name of its event; NULL for WAIT_NONE. */
const char *wait_kind_name(WaitKind kind);

typedef struct {
    uint32_t index;
    char *name;
    bool is_named;      /* by the recording; else its name follows from its attribute */
    bool is_only_named; /* as in a samples table, so that the rest follows from its name */
    uint32_t type;
    uint64_t config;
    uint64_t period; /* or frequency */
    uint64_t sample_type, read_format, flags, branch_sample_type;
    uint64_t user_register_mask, interrupt_register_mask;
    uint32_t stack_dump_size;
    uint32_t clock;     /* with EVENT_CHOSE_CLOCK */
    uint16_t max_stack; /* the most addresses that the kernel puts in a call chain */

    uint32_t leader;     /* its own index, unless it is a later member of a group */
    uint32_t group_size; /* for a leader; 1 outside a group */
    char *group_name;

    uint64_t lost_samples; /* as the scan found */
    WaitKind wait;
    bool is_off_cpu_time; /* of `perf record --off-cpu`; set by the scan */
} Event;

/* Whether it is off-cpu or a part of that. Each of its samples is a wait, which lasts for its period. */
static inline bool event_is_waiting(const Event *event)
{
    return event->wait != WAIT_NONE;
}

/* Whether its periods are nanoseconds. */
static inline bool event_counts_time(const Event *event)
{
    return event_is_waiting(event) ||
           (event->type == PERF_TYPE_SOFTWARE &&
            (event->config == PERF_COUNT_SW_CPU_CLOCK || event->config == PERF_COUNT_SW_TASK_CLOCK));
}

typedef struct {
    GPtrArray *events;   /* of Event */
    GHashTable *by_id;   /* the keys are the ids themselves */
    uint32_t wait_count; /* how many of the events, at the end, no record belongs to */
} EventList;

static inline uint32_t event_list_recorded(const EventList *list)
{
    return list->events->len - list->wait_count;
}

EventList event_list_new(void);
void event_list_clear(EventList *list);

/* Reads a perf_event_attr of any size. */
bool event_list_add(EventList *list, Cursor attribute, Cursor ids, GError **error);

static inline Event *event_at(const EventList *list, uint32_t index)
{
    return g_ptr_array_index(list->events, index);
}

/* NULL for an id that no event has. */
Event *event_by_id(const EventList *list, uint64_t id);

/* The PERF_SAMPLE_ bits that any of the events has. */
uint64_t event_list_fields(const EventList *list);

bool event_list_has_waits(const EventList *list);

void event_rename(Event *event, const char *name);

/* For a samples table: an event of which nothing is known but what its name tells. */
bool event_list_add_named(EventList *list, const char *name, GError **error);
WaitKind wait_kind_named(const char *name);
