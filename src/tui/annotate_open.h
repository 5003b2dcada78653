/* The ways into the annotation: from a row of another view, and from the command line. */
#pragma once

#include "tui/view.h"

/* Annotates a frame of any answer, under that answer's filters and zooms. A dialog shows a failure. */
void annotate_open_frame(Tui *tui, const Answer *from, const Frame *frame);

/* The same, at one instruction. */
void annotate_open_instruction(Tui *tui, const Answer *from, const Location *location);

/* Opens what an AnnotationQuery finds, or a chooser if that is several things. It takes over `answer`, which
 * is to `annotate_question`. */
bool annotate_open_query(Tui *tui, Answer *answer, const void *query, GError **error);
