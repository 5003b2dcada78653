/* Removes a file or folder when this process is done with it, however the process ends.
 *
 * A signal handler could not safely walk a folder, and would miss SIGKILL. So a child process waits for a
 * pipe to close, which the kernel sees to in every case. */
#pragma once

#include "base/error.h"

typedef struct {
    int pid; /* 0 until started */
    int pipe;
} Sweeper;

/* On failure `path` is removed at once. */
bool sweeper_start(Sweeper *sweeper, const char *path, GError **error);

/* The same for any other cleaning up, which `sweep` does in the child. */
typedef void Sweep(const void *subject);
bool sweeper_start_with(Sweeper *sweeper, Sweep *sweep, const void *subject, GError **error);

/* Lets it begin. */
void sweeper_release(Sweeper *sweeper);

/* Returns once the path is gone. Start with `g_auto(Sweeper) sweeper = {0}`. */
void sweeper_finish(Sweeper *sweeper);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweeper, sweeper_finish)
