/* From what -i was given to the files that are read. */
#pragma once

#include <glib.h>

/* A new array of the paths that `arguments` name or match, in sorted order. Each file is there once, under
 * the first of its names; `notes` gets a line if any was named twice. Fails if a pattern matches nothing. */
GPtrArray *input_files_find(const char *const *arguments, size_t count, GPtrArray *notes, GError **error);
