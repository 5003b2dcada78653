/* All of an event's stacks, merged into one tree: what a flame graph draws.
 *
 * The root stands for every sample, and a node's name is a function of query/call_stacks.h. Children come
 * costliest first, and else by name. Only the part below a focus is built, and only down to a least share, so
 * the tree is small however large the profile. */
#pragma once

#include "query/call_stacks.h"
#include "query/graph.h"

typedef struct {
    bool is_bottom_up;
    const uint32_t *focus; /* the functions on the way from the root */
    uint32_t depth;        /* of the focus; 0 for the root */
    double least_share;    /* of the focus, from 0 to 1 */
} TreeRequest;

/* The stacks must be without sites. Nodes 0 to `depth` lead to the focus: each has all of its own cost, but
 * only that one child. */
CallGraph *call_tree_new(const CallStacks *stacks, const TreeRequest *request);

/* What a node below the focus must have to be shown, once the focus has its cost. */
static inline uint64_t call_tree_least_period(const CallGraph *tree, const TreeRequest *request)
{
    const double least = (double)graph_node(tree, request->depth)->cost.period * request->least_share;
    return (uint64_t)least + ((double)(uint64_t)least < least);
}

/* The part of a node's cost that was sampled in its function. Bottom-up, only the root's children have any.
 */
Cost call_tree_self(const CallGraph *tree, uint32_t node, bool is_bottom_up);
