/* Running perf, with no shell between, so that it never outlives hotlens. */
#pragma once

#include "record/sweeper.h"

typedef struct {
    int status;           /* as waitpid gives it; perf ends in the way that its command did */
    bool was_interrupted; /* a signal asked for the end */
} PerfEnding;

/* Runs it on our terminal until it ends. A signal that would end hotlens makes perf finish its file. */
bool perf_run(char **words, PerfEnding *ending, GError **error);

/* A perf in a session of its own, where its command can neither read the terminal nor write to it.
 *
 * However hotlens ends, a sweeper then ends perf's whole
 * process group, and by force if that does not go. */
typedef struct {
    GPid pid;     /* 0 once it is stopped */
    int records;  /* perf's standard output */
    int messages; /* its standard error, and all that its command prints */
    Sweeper guard;
} PerfProcess;

/* To be called on the main thread, before there are others. */
bool perf_process_start(PerfProcess *perf, char **words, GError **error);

/* Returns once they are all gone. The caller closes `records` and `messages`. */
void perf_process_stop(PerfProcess *perf);
