/* The call graphs under a table's rows.
 *
 * Only what will be shown is built: a row below the threshold gets no graph, and no branch is followed
 * below it. */
#pragma once

#include "query/outline.h"

typedef struct {
    uint32_t name;                     /* a frame class in the table's `names`; nothing for the root */
    uint32_t first_child, child_count; /* those at or above the threshold, costliest first */
    uint32_t chains;                   /* how many distinct stacks pass through it */
    uint64_t period;
    bool is_inferred; /* for most of its cost; see LOCATION_INFERRED */
} GraphNode;

typedef struct {
    /* For each entry, an array of GraphNode that starts with the root, or NULL. NULL for a table without
     * graphs. */
    GArray **graphs;
    uint32_t count;
} CallGraphs;

CallGraphs call_graphs_new(Table *table, const OutlineEntry *entries, uint32_t count, unsigned jobs);
void call_graphs_clear(CallGraphs *graphs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallGraphs, call_graphs_clear)
