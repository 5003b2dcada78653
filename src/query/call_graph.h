/* Builds the call graphs under a table's rows.
 *
 * Only what will be shown is built: a row below the threshold gets no graph, and no branch is followed
 * below it. */
#pragma once

#include "query/graph.h"
#include "query/outline.h"

typedef struct CallGraphs CallGraphs;

/* The entries must outlive the result. The query has all other options. */
CallGraphs *call_graphs_new(Table *table, const OutlineEntry *entries, uint32_t count, GraphMode mode,
                            unsigned jobs);
void call_graphs_free(CallGraphs *graphs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraphs, call_graphs_free)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

/* Hands over an entry's graph, once; NULL if it has none. Those of the next entries are built alongside, so
 * taking them in order uses every thread, and only a few large graphs exist at a time. */
CallGraph *call_graphs_take(CallGraphs *graphs, uint32_t entry);
