/* Inclusive costs that count a sample once, however often its stack passes through the same thing.
 *
 * A counter stands for anything that a stack can pass through: a function, an instruction, one callee of a
 * call. A step is the counters of one frame, and a path the steps of a stack, outermost first. Paths form a
 * tree, and a counter's cost is that of the subtrees at which it occurs for the first time. */
#pragma once

#include "profile/profile.h"

enum { EMPTY_PATH = 0, NO_COUNTER = 0 };

/* Counters are the caller's own dense numbers. */
typedef struct {
    uint32_t first, count; /* in the tally's `counters` */
    uint32_t extra;        /* one more, or NO_COUNTER */
} TallyStep;

typedef struct {
    const uint32_t *counters;
    uint32_t event_count;
    GArray *paths, *costs;
} Tally;

Tally tally_new(const uint32_t *counters, uint32_t event_count);
void tally_clear(Tally *tally);

/* Returns a new path: `path` with `step` after it. */
uint32_t tally_extend(Tally *tally, uint32_t path, TallyStep step);

void tally_add(Tally *tally, uint32_t path, uint32_t event, Cost cost);

/* Returns the costs of each counter in turn, one per event, for the caller to free. Call it once. */
Cost *tally_finish(Tally *tally, uint32_t counter_count);
