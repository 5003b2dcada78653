/* What a filter can do with the frames that pass a test. `passes` has a flag for each of the selection's
 * frames, and inlined frames count like any other. Each takes a few passes over the distinct stacks. */
#pragma once

#include "query/selection.h"

/* Keeps the samples that have such a frame, or those that have none. */
void stacks_focus(Selection *selection, const bool *passes);
void stacks_ignore(Selection *selection, const bool *passes);

/* Keeps the samples that were taken in such a frame itself. */
void stacks_keep_sampled(Selection *selection, const bool *passes);

/* Ends each stack at its outermost such frame. */
void stacks_ignore_callees(Selection *selection, const bool *passes);

/* Takes such frames out, so that their cost is their caller's. A stack keeps at least its outermost frame. */
void stacks_hide(Selection *selection, const bool *passes);

/* Ends each stack at the caller of its innermost such frame, leaving out direct recursion. */
void stacks_to_callers(Selection *selection, const bool *passes);

/* Starts each stack at its outermost such frame. The self cost stays where it is. */
void stacks_to_root(Selection *selection, const bool *passes);

/* The same, but the self cost goes to what the innermost one called, or to
 * that frame if it called nothing. */
void stacks_to_callees(Selection *selection, const bool *passes);

/* Keeps `depth` locations of each stack. The self cost stays where it is. */
void stacks_keep_innermost(Selection *selection, uint32_t depth);
void stacks_keep_outermost(Selection *selection, uint32_t depth);

/* Adds COLUMN_PARENT: the function of the innermost or the outermost such frame. */
void stacks_find_parents(Selection *selection, const bool *passes, bool is_outermost);

/* Of the frames by which a runtime starts a thread, keeps only the innermost. That is as far as frame
 * pointers lead, while a stack dump shows them all. */
void stacks_trim_starts(Selection *selection);
