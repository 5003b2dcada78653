/* A data type on the screen, with what each field costs. */
#pragma once

#include "tui/view.h"

/* Opens the types that a TypeQuery finds, or a chooser if there are several. It takes over `answer`, which is
 * to `type_question`. */
bool type_view_open_query(Tui *tui, Answer *answer, const void *query, GError **error);

/* The same under the filters and zooms of any answer. `function` may be NULL. A dialog shows a failure. */
void type_view_open_from(Tui *tui, const Answer *from, const char *function);
