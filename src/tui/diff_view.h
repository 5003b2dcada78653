/* Two profiles compared: the table of changes, and the flame graph that opens over it. */
#pragma once

#include "query/diff_outline.h"
#include "tui/view.h"

/* Takes `diff` over, which `question` gave. `before` and the question's options must outlive the view. The
 * Tui's own explorer is AFTER's. */
void diff_view_open(Tui *tui, Explorer *before, const Question *question, Diff *diff, DiffOrder order);

/* Under the diff's filters. On a failure, a dialog says why. */
void diff_flames_open(Tui *tui, Explorer *const explorers[SIDES], const Diff *origin);
