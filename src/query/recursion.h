/* Collapsing recursion: a function that calls itself directly becomes one frame.
 *
 * The innermost call stays, so every function keeps its self and its inclusive cost. */
#pragma once

#include "query/selection.h"

/* `passes` says for each frame whether it may be collapsed; those must have names. */
void stacks_collapse_recursion(Selection *selection, const bool *passes);
