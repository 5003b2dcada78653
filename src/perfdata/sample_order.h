/* A recording's sample records in time order, and else in that of the file.
 *
 * One pass finds the earliest time that is still to come at each batch. A second then holds a sample back
 * only until that time has passed it, so memory follows the file's disorder and not its size. */
#pragma once

#include "perfdata/recording.h"

typedef struct {
    Bytes record;
    uint64_t time, position;
    size_t first_growth; /* see perfdata/counters.h */
    size_t batch;
} OrderedSample;

/* The records are there until it returns. It returns false to have no more. */
typedef bool OrderedWork(void *context, const OrderedSample *samples, size_t count);

/* Calls `work` on this thread with one run of samples after another. Damaged ones are left out. */
void samples_in_order(Recording *recording, unsigned jobs, OrderedWork *work, void *context);
