/* Waiting time: the stretches in which threads were off the processor.
 *
 * Where a recording tells of them, it gains the events off-cpu, off-cpu:blocked and off-cpu:preempted, so
 * every view has them. A wait is a sample of the first and, if its reason is known, of one of the others. It
 * starts at its time and lasts for its period, in nanoseconds. Its stack is that of a recorded sample: the
 * hit of sched:sched_switch just before it, or one of perf's offcpu-time, which gives no reasons and no
 * lives. */
#pragma once

#include "perfdata/recording.h"

typedef struct {
    uint64_t start, length;
    uint64_t position; /* of the sample that has its stack, if one has */
    uint32_t pid, tid, cpu;
    WaitKind reason; /* WAIT_ANY if it is not known */
} Wait;

typedef enum {
    LIFE_RUNNING,
    LIFE_BLOCKED,
    LIFE_PREEMPTED,
    LIFE_WAITING, /* for a reason that is not known */
    LIFE_UNKNOWN, /* records are missing */
    LIFE_PARTS
} LifePart;

/* The part of a thread's life that lies within the recording. */
typedef struct {
    uint32_t pid, tid;
    uint64_t from, to;
    uint64_t times[LIFE_PARTS]; /* they add up to it */
} Life;

const char *life_part_name(LifePart part);

static inline LifePart life_part_of(WaitKind reason)
{
    return reason == WAIT_BLOCKED ? LIFE_BLOCKED : reason == WAIT_PREEMPTED ? LIFE_PREEMPTED : LIFE_WAITING;
}

typedef struct Waits {
    const Event *source;         /* whose samples have the stacks; may be NULL */
    GArray *sampled, *unsampled; /* of Wait; the first by position. Empty if the source is offcpu-time */
    GArray *lives;               /* of Life, by thread id and time */
    GHashTable *processes;       /* ids, by thread id */
} Waits;

/* After the scan. Sets the recording's `waits` and adds their events; or leaves `wait_advice`, if it was
 * meant to have them. */
void waits_find(Recording *recording, unsigned jobs);
void waits_free(Waits *waits);

/* NULL if the sample at this position starts no wait. */
const Wait *waits_at(const Waits *waits, uint64_t position);

/* NOT_RECORDED if it is not known. */
uint32_t waits_process_of(const Waits *waits, uint32_t tid);
