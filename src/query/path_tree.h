/* A top-down call tree, read from the tree that the chains' paths form already.
 *
 * Each path is summed once, however many chains go through it, and only the paths that are shown are visited
 * again. Paths that differ in no function, such as a recorded and an inferred frame, become one node. */
#pragma once

#include "query/call_tree.h"

/* `tree` has the nodes that lead to the focus, without their costs. */
void path_tree_grow(CallGraph *tree, const CallStacks *stacks, const TreeRequest *request);
