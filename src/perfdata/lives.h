/* Follows each thread through the marks, and cuts its life into stretches of running and of waiting.
 *
 * A stretch counts only if it ends in the way that its start calls for, and no records were lost meanwhile.
 * Any other is unknown: within it the thread may have come and gone any number of times. */
#pragma once

#include "perfdata/waits.h"

typedef struct {
    const GArray *marks; /* in time order */
    uint64_t first_time, last_time;
    bool has_switch_records; /* else each MARK_STACK is a switch */
    bool tells_preemption;   /* the switch records do */
    bool end_is_lost;        /* records were lost, and no later record says when */
} LifeEvidence;

/* Adds to the lives and the waits. Returns whether nearly every thread that left a processor had been seen to
 * take it. */
bool lives_follow(Waits *waits, const LifeEvidence *evidence);
