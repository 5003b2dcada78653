/* Builds new stacks for a selection's rows.
 *
 * A stack can be cut between two of a location's inlined frames. Such a part of a location becomes a location
 * of its own, so that nothing downstream has to know. */
#pragma once

#include "base/interner.h"
#include "query/selection.h"

#define NO_FRAME UINT32_MAX

typedef struct {
    Selection *selection;
    const FrameSet *frames;
    StackNode *nodes;
    uint32_t node_count, node_capacity;
    Interner parts;
} Reshaper;

/* With `keeps_nodes` it starts with the selection's nodes, at their old indexes. */
Reshaper reshaper_new(Selection *selection, bool keeps_nodes);

uint32_t reshaper_add_node(Reshaper *reshaper, uint32_t caller, uint32_t location);

/* Returns a location that adds the frames `kept` to a stack, apart from the `hidden` ones (which may be
 * NULL). Its self cost goes to the function of the frame `charged`, at the innermost line that is kept. */
uint32_t reshaper_part(Reshaper *reshaper, FrameRange kept, uint32_t charged, const bool *hidden);

/* The location without its hidden frames; NO_FRAME if it has no others. */
uint32_t reshaper_visible_part(Reshaper *reshaper, uint32_t location, const bool *hidden);

/* The location that stands for a caller that was not recorded. */
uint32_t reshaper_unknown_caller(Reshaper *reshaper);

/* Gives each row the node that `stacks` has for its old one, or drops it for NO_STACK. That ends the
 * reshaper. */
void reshaper_finish(Reshaper *reshaper, const uint32_t *stacks);
