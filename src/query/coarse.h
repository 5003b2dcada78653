/* A profile in which the locations that a query cannot tell apart are one, and so are equal stacks.
 *
 * It has several times fewer stacks than the whole, and gives the same answer to the queries that it suits. A
 * view that asks many such queries makes it once. The lowest of the merged locations stands for them all. */
#pragma once

#include "query/query.h"

typedef enum {
    GRAIN_SYMBOLS,   /* a function, with what is inlined into it there; an address without a name stays */
    GRAIN_FUNCTIONS, /* the same, but a shared object's code without a name is one function */
    GRAIN_SITES,     /* the same as that, but the lines of calls stay apart */
    GRAINS,
    GRAIN_EXACT = GRAINS, /* no coarse profile will do */
} Grain;

/* The coarsest for a query's report. */
Grain grain_for_report(const Query *query);

/* The coarsest for query/call_stacks.h, and for what goes by contexts alone. */
Grain grain_for_stacks(const Query *query);

/* It borrows all but its locations, nodes and rows from the frames' profile, and has no blocks. */
Profile *coarse_profile_new(const FrameSet *frames, Grain grain);
void coarse_profile_free(Profile *profile);
