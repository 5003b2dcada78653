/* Who calls a function and what it calls, with the line of each call.
 *
 * Samples count as for --callers and --callees: once each, for the innermost call, and a function is never
 * its own caller. So the callers add up to the total, and so do the callees with the function's own cost. */
#pragma once

#include "query/call_stacks.h"

typedef enum { CALL_FROM, CALL_SELF, CALL_TO } CallRole;

typedef struct {
    CallRole role;
    uint32_t function; /* NO_CLASS for the unknown caller of a stack's outermost frame */
    uint32_t site;     /* in the calling function; NO_CLASS where there is no call */
    Cost cost;
} Call;

/* The stacks must have sites. Returns an array of Call: by role, and then the costliest first. */
GArray *calls_of_function(const CallStacks *stacks, uint32_t function, Cost *total);

typedef struct {
    Cost self, total;
} FunctionCost;

/* For each function, the same own cost and total. To be freed. */
FunctionCost *calls_sum_functions(const CallStacks *stacks);
