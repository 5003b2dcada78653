/* How many records of each kind a recording has, and how many samples of each event. */
#pragma once

#include "perfdata/recording.h"

/* As perf calls a type of record, or NULL for one that it does not have. */
const char *record_type_name(uint32_t type);

/* Returns a count for each event. A sample that reads counters counts for each one that has grown. */
uint64_t *count_samples(Recording *recording, unsigned jobs);
