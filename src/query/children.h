/* Children: each sample counted once for every row that its stack has.
 *
 * This goes over the tree of paths and not over each chain's frames, which are many times more. A row's cost
 * is that of the subtrees at which its class occurs for the first time. */
#pragma once

#include "query/chains.h"

/* Called for parts of a row's Children, which add up. `depth` is the length of their longest call graph. */
typedef void ChildrenSink(void *context, uint32_t context_class, uint32_t frame_class, Cost cost,
                          uint32_t depth);

void children_add_up(const Chains *chains, uint32_t class_count, bool callers_first, ChildrenSink *sink,
                     void *context);

/* For each path, whether none of its callers is of its class. To be freed. */
bool *chains_find_first_occurrences(const Chains *chains, const uint32_t *class_of_label,
                                    uint32_t class_count);

/* For each path, the cost at and below it; and then that of all. To be freed. */
Cost *chains_sum_paths(const Chains *chains);
