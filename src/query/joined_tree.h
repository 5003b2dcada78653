/* The stacks of every event in one tree, so that a node has its cost in each of them side by side.
 *
 * The root stands for every sample. A node's children are found when they are first asked for, from the
 * stacks that pass through it alone, so unfolding costs no more than the node is large. A node has a *mark*,
 * made from its function's name, by which it can be found again under other zooms or in another run. */
#pragma once

#include "query/call_stacks.h"

typedef struct {
    uint32_t function; /* of `stacks`; NO_CLASS for the root */
    uint32_t mark;     /* no sibling has the same */
    uint32_t first_child, child_count;
    uint32_t first_strand, strand_count; /* the stacks that go on below it */
    uint32_t depth;
} JoinedNode;

/* Bottom-up, only the root's children have a self cost. */
typedef struct {
    Cost total, self;
} JoinedCost;

typedef struct {
    const CallStacks *stacks;
    bool is_bottom_up;
    uint32_t column_count;
    uint32_t *events; /* of each column: those that have samples left */
    Chains **chains;  /* of each column */
    GArray *nodes, *costs, *strands;
    uint32_t *marks, *child_of_function; /* for each function */
} JoinedTree;

/* It borrows the stacks, which must be without sites, and may be of any event. */
JoinedTree *joined_tree_new(const CallStacks *stacks, bool is_bottom_up);
void joined_tree_free(JoinedTree *tree);

static inline JoinedNode joined_tree_node(const JoinedTree *tree, uint32_t node)
{
    return g_array_index(tree->nodes, JoinedNode, node);
}

/* One for each column. They move when a node is unfolded. */
static inline JoinedCost *joined_tree_costs(const JoinedTree *tree, uint32_t node)
{
    return &g_array_index(tree->costs, JoinedCost, (size_t)node * tree->column_count);
}

/* Returns the node with its children, which are in the order of their marks. */
JoinedNode joined_tree_unfold(JoinedTree *tree, uint32_t node);

/* NO_CLASS if it has none with that mark. */
uint32_t joined_tree_child(JoinedTree *tree, uint32_t node, uint32_t mark);

/* The largest part that `node` has of `whole`, in any event. */
double joined_tree_share(const JoinedTree *tree, uint32_t node, uint32_t whole);

typedef struct {
    Cost cost;       /* in the event asked for, of the samples with a match in their stack */
    uint32_t count;  /* of the matching nodes, in any event, that have no match above them */
    GPtrArray *ways; /* to the costliest of those, in order: a GArray of marks each; to be freed */
} JoinedSearch;

/* Finds the functions whose name has the text, in any letter case. */
JoinedSearch joined_tree_search(JoinedTree *tree, const char *text, NameStyle names, uint32_t event,
                                uint32_t most_ways);
