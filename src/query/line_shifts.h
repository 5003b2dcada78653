/* Where a source line of the earlier build is in the later one.
 *
 * The earlier text is usually gone, so this goes by the debug information alone: a line keeps its distance
 * from the line on which its function, real or inlined, is defined. */
#pragma once

#include "query/frames.h"
#include "query/significance.h"

typedef struct LineShifts LineShifts;

/* The frames must have their lines. */
LineShifts *line_shifts_new(const FrameSet *const frames[SIDES]);
void line_shifts_free(LineShifts *shifts);

/* Moves `line`. Returns false, and leaves it, if its file was edited and its function has no later samples.
 */
bool line_shifts_apply(const LineShifts *shifts, const char *file, uint64_t *line);
