/* What the process needs before and after any command, so that it ends cleanly whatever happens. */
#pragma once

#include "base/error.h"

void process_prepare(void);

/* Fails if what was printed with stdio could not be written. */
bool process_flush_output(GError **error);
