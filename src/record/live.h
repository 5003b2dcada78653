/* A running `perf record`, as a series of snapshots. Each is an ordinary recording of the recent samples.
 *
 * A thread of its own reads from perf, so nothing is lost while a view is paused or busy. */
#pragma once

#include "binary/store.h"
#include "perfdata/recording.h"

typedef struct Live Live;

typedef struct {
    double half_life;     /* in seconds */
    bool passes_messages; /* what perf and its command print goes to standard error as it comes */
} LiveOptions;

/* `binaries` must outlive it. Those that no snapshot needs any more are taken out. */
Live *live_start(char **words, const LiveOptions *options, BinaryStore *binaries, GError **error);

/* Ends perf and its command. Free the profiles first. */
void live_free(Live *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Live, live_free)

/* Returns whether perf has ended, at once if so, or else after `seconds`. */
bool live_await_end(Live *live, double seconds);

/* The snapshot is NULL while there are no samples. It stays until there is a newer one and no profile is made
 * of it. Fails if perf ended without recording, or its output makes no sense. */
bool live_take(Live *live, Recording **snapshot, GError **error);

/* The last few lines that perf and its command printed; to be freed, and not yet safe for a terminal. */
char *live_messages(Live *live);
