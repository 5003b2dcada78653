/* The call graphs under a table's rows.
 *
 * Only what will be shown is built: a row below the threshold gets no graph, and no branch is followed
 * below it. */
#pragma once

#include "query/table.h"

typedef struct {
    uint32_t name;                     /* a frame class in the table's `names`; nothing for the root */
    uint32_t first_child, child_count; /* those at or above the threshold, costliest first */
    uint32_t chains;                   /* how many distinct stacks pass through it */
    uint64_t period;
    bool is_inferred; /* for most of its cost; see LOCATION_INFERRED */
} GraphNode;

typedef struct {
    /* For each of the first `count` rows in the table's order, an array of GraphNode that starts with the
     * root. */
    GArray **graphs;
    uint32_t count;
} CallGraphs;

/* `threshold` is a percentage of the event's total. */
CallGraphs call_graphs_new(Table *table, double threshold, unsigned jobs);
void call_graphs_clear(CallGraphs *graphs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallGraphs, call_graphs_clear)
