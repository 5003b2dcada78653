/* The views that open over a report. Each has the filters and zooms of the answer that it starts from. On a
 * failure, a dialog says why. */
#pragma once

#include "tui/view.h"

void flame_view_open(Tui *tui, const Answer *origin, uint32_t event);

/* The callers and callees of the frame's function. */
void calls_view_open(Tui *tui, const Answer *origin, uint32_t event, const Frame *frame);

/* What `hotlens info` prints. It is about the whole recording. */
void info_view_open(Tui *tui);
