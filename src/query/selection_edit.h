/* Changes to a selection in the making. Each first gives it its own copy of what it changes. */
#pragma once

#include "query/selection.h"

/* Keeps the rows whose context, or whose innermost node, is flagged. The other of the two is NULL.
 * Blocks go by their context alone. */
void selection_keep_rows(Selection *selection, const bool *of_context, const bool *of_node);

/* Gives each row the node that `stacks` has for its old one, or drops it for NO_STACK. */
void selection_move_rows(Selection *selection, const uint32_t *stacks);

/* Makes the rows' costs those of their moments within `selection->spans`, and drops the rows that have none.
 * It must be the first change. */
void selection_keep_moments(Selection *selection);

/* For each row of the whole, its index in the finished selection or NO_ROW; NULL if every row kept its place.
 * The whole must have moments. */
const uint32_t *selection_places(Selection *selection);

/* The rows, to be changed in place. */
ProfileRow *selection_own_rows(Selection *selection);

/* These take over what they are given, and free what it replaces. */
void selection_set_nodes(Selection *selection, StackNode *nodes, uint32_t count);
void selection_set_contexts(Selection *selection, uint64_t *contexts, uint32_t count);
void selection_set_frames(Selection *selection, FrameSet *frames, Location *locations,
                          uint32_t location_count);

/* Drops the nodes that no row leads to, so that later steps need not go through them. */
void selection_prune(Selection *selection);

/* Frees all of the profile and the frames that is not shared with the whole. */
void selection_release(Selection *selection);
