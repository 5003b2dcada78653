/* Leader sampling: a sample that reads counters stands for one sample of each, whose period is the counter's
 * growth since it was last read.
 *
 * That depends on an earlier sample, so the scan works the growth out in file order, which is time order for
 * any one counter. Workers then take it from the list. */
#pragma once

#include "base/interner.h"
#include "perfdata/sample.h"

typedef struct {
    const Event *event; /* NULL for a counter of no known event */
    uint64_t growth;
} CounterGrowth;

/* Takes the counters of a sample of `event` from the record. */
Bytes counters_take(Cursor *body, const Event *event);

size_t counters_count(const Sample *sample);

/* The memory of what each counter read last. */
Interner counters_history_new(void);

/* Appends one CounterGrowth to `growths` for each of the sample's counters. */
void counters_link(const EventList *list, const Sample *sample, bool swapped, Interner *history,
                   GArray *growths);
