/* One row's call graph, and what each mode shows of it.
 *
 * Every mode has the same tree. Graph and fractal show its branches. Flat and folded show `stacks`, each of
 * which is the way from the root to one node. */
#pragma once

#include "profile/profile.h"
#include "query/graph_options.h"

typedef struct {
    uint32_t name; /* see query/graph_names.h; nothing for the root */
    uint32_t parent;
    uint32_t first_child; /* those at or above the threshold; in a tree mode, the costliest first */
    uint32_t child_count : 31;
    bool is_inferred : 1; /* for most of its cost; see LOCATION_INFERRED */
    Cost cost;            /* of the stacks that pass through it or end in it */
    Cost ending;          /* of the latter */
} GraphNode;

/* Sums over the branch records that a node stands for. */
typedef struct {
    uint64_t targets, predicted, aborted;
    uint64_t sources, cycles, iterations;
} BranchSums;

typedef struct {
    GraphMode mode;
    uint64_t event_period;
    GArray *nodes;    /* of GraphNode; the root is first, and a parent comes before its children */
    GArray *stacks;   /* flat and folded: the indexes of the nodes that end a shown stack, costliest first */
    GArray *branches; /* with `branch_notes`: a BranchSums for each node */
} CallGraph;

void call_graph_free(CallGraph *graph);

static inline const GraphNode *graph_node(const CallGraph *graph, uint32_t index)
{
    return &g_array_index(graph->nodes, GraphNode, index);
}

/* The child that all of a node's samples go on to, which is shown below it without a number; or NULL. */
const GraphNode *graph_only_child(const CallGraph *graph, const GraphNode *node);

/* Fills `stacks`, if the mode has them. */
void graph_list_stacks(CallGraph *graph, uint64_t least_period);

/* Fills `path` with pointers to the nodes from below the root down to `last`. */
void graph_path(const CallGraph *graph, const GraphNode *last, GPtrArray *path);

/* The number beside a branch or a stack. */
typedef struct {
    Cost cost;
    uint64_t whole; /* the period that its percentage is of */
} GraphShare;

GraphShare graph_share(const CallGraph *graph, const GraphNode *node);

/* Whether a fractal graph follows the first `shown` children of `parent` with "[...]", and what for. */
bool graph_remainder(const CallGraph *graph, const GraphNode *parent, uint32_t shown, GraphValue value,
                     GraphShare *remainder);

/* Such as "12.50%" or "340". */
void graph_share_append(GString *to, GraphShare share, GraphValue value);

/* Such as " (cycles:4 iter:2)", where the node has something to tell. */
void graph_append_branch_notes(GString *to, const CallGraph *graph, const GraphNode *node);
