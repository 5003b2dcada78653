/* The stacks of both sides of a diff in one tree: what a differential flame graph draws.
 *
 * Functions are matched as a diff's rows are, and get numbers that hold on both sides. The tree is a call
 * tree (query/call_tree.h) of one side, so that it is laid out like any other, and each node also has what
 * both sides spent there. Code that only one side has is therefore seen in that side's tree. */
#pragma once

#include "query/call_tree.h"
#include "query/diff.h"
#include "query/path_keys.h"

/* A function of one side that stands for its matches: AFTER's, where it has one. */
typedef struct {
    const CallStacks *stacks;
    uint32_t function;
    uint64_t digest; /* of its matched names, and so the same in every run */
} DiffFunction;

typedef struct {
    Diff *diff; /* for its sides; its rows are of no use */
    CallStacks *sides[SIDES];
    uint32_t *matches[SIDES]; /* for each of a side's functions, an index into `functions` */
    GArray *functions;        /* of DiffFunction */
    double *run_units[SIDES]; /* see `diff_run_unit`. A chain's context class is its run */
} DiffStacks;

/* Under the question's filters, whatever its keys. */
DiffStacks *diff_stacks_new(Explorer *const explorers[SIDES], const Question *question,
                            const DiffOptions *options, GError **error);
void diff_stacks_free(DiffStacks *stacks);

static inline const DiffFunction *diff_function(const DiffStacks *stacks, uint32_t function)
{
    return &g_array_index(stacks->functions, DiffFunction, function);
}

/* As `call_stacks_search`, with a cost for each side. The result has a flag for each function; to be freed.
 */
bool *diff_stacks_search(const DiffStacks *stacks, const char *text, NameStyle names, Cost costs[SIDES]);

/* As `path_key_find`, for keys that were made of the functions' digests. */
GArray *diff_stacks_find_path(const DiffStacks *stacks, PathKey key, bool is_bottom_up);

/* Bottom-up, only the root's children have a self cost. There are no p-values. */
typedef struct {
    Change changes[MEASURES];
} NodeChanges;

/* The tree has the costs of the side `widths`. `*changes` becomes a new array with a NodeChanges for each
 * node. A node's verdict does not depend on the focus, the least share or `widths`. */
CallGraph *diff_tree_new(const DiffStacks *stacks, const TreeRequest *request, Side widths, GArray **changes);
