/* The end of the process when memory runs out, or a table has no more ids. That can happen at any depth and
 * on any thread, so it is no error value: see base/ending.h. */
#pragma once

#include <glib.h>

/* Each prints one line, and exits with status 1. */
void end_out_of_memory(void) __attribute__((noreturn)); /* libdw wants this very attribute of its handler */
G_NORETURN void end_past_limit(const char *what, size_t limit);

/* Makes GLib's failures to allocate end in the same way. Call it once. */
void exhaustion_watch(void);
