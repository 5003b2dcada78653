/* A sample's branch records as the innermost frames of its stack, which show the way that it came.
 *
 * From the sampled frame outwards come each branch's target and source, newest first, and then the whole call
 * stack, if there is one. What a record says of its branch is kept in the flags of those two locations. */
#pragma once

#include "perfdata/branch.h"
#include "profile/stack.h"

enum {
    /* With LOCATION_BRANCH_TARGET. */
    HISTORY_FLAGS_SHIFT = 8,
    HISTORY_MISPREDICTED = BRANCH_MISPREDICTED << HISTORY_FLAGS_SHIFT,
    HISTORY_ABORTED = BRANCH_ABORTS << HISTORY_FLAGS_SHIFT,
    /* With LOCATION_BRANCH_SOURCE. */
    HISTORY_ITERATIONS_SHIFT = 8,
    HISTORY_CYCLES_SHIFT = 16,
};

/* Since the branch before. */
static inline uint32_t history_cycles(uint32_t flags)
{
    return flags >> HISTORY_CYCLES_SHIFT;
}

/* How often the loop ran whose newest branch this is; 1 where there is none. */
static inline uint32_t history_iterations(uint32_t flags)
{
    return flags >> HISTORY_ITERATIONS_SHIFT & UINT8_MAX;
}

/* Puts the branches before the callers that `frames` has. A loop's branches are there once. */
void branch_history_add(Frames *frames, Locator *locator, const Sample *sample, bool swapped);
