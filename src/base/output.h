/* Where a result goes: standard output, or a file that appears whole or not at all.
 *
 * A writer appends to `text` and calls `output_drain` now and then. The first failure is kept for
 * `output_finish` to return. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GString *text;
    int descriptor;
    int failure;     /* an errno value */
    char *path;      /* NULL for standard output */
    char *temporary; /* what becomes `path` at the end */
} Output;

/* `path` is NULL or "-" for standard output. */
Output *output_open(const char *path, GError **error);

/* Writes `text` out if it has grown large. */
void output_drain(Output *output);

/* Writes `text` out, and then `size` more bytes. */
void output_write(Output *output, const void *bytes, size_t size);

bool output_finish(Output *output, GError **error);

/* Removes what was written of an unfinished file. */
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)
