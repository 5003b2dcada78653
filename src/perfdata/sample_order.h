/* A recording's sample records in time order, and else in that of the file.
 *
 * The first time of each batch tells the earliest that is still to come. A sample is held back only until
 * that has passed it, so memory follows the file's disorder and not its size. */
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

/* Calls `work` on this thread with one run of samples after another. `first_times` has the earliest of each
 * batch's samples that can be read; the others come in any place. */
void samples_in_order(Recording *recording, const uint64_t *first_times, OrderedWork *work, void *context);
