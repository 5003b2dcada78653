/* The recent part of a stream from `perf record -o -`, which can be written out as a recording of its own.
 *
 * Samples fade as atoms decay: each draws a lifetime on arrival, so that half are gone after each half-life.
 * Those that are left are whole samples, so counts, periods and every view agree with no notion of age. */
#pragma once

#include "base/error.h"
#include "base/output.h"

typedef struct Window Window;

/* Where the samples would take more than `most_bytes`, they fade faster. */
Window *window_new(size_t most_bytes);
void window_free(Window *window);

/* Takes the stream's next bytes, which may end anywhere. */
bool window_feed(Window *window, const void *bytes, size_t size, GError **error);

/* Lets time pass, and forgets what has faded. */
void window_fade(Window *window, double half_lives);

/* Whether perf got as far as to record. */
bool window_has_begun(const Window *window);

void window_write(const Window *window, Output *output);
