/* A log of where the processor's time went, from which bench/serial_share.py predicts a machine with many
 * cores.
 *
 * It is kept only if HOTLENS_WORK_LOG names a file, and lines are added to that. Times are those of the
 * threads' own clocks, so neither the number of cores nor other programs change them. See
 * docs/performance.md. */
#pragma once

#include <stdint.h>

/* Returns a descriptor to close, or -1 if no log is kept. */
int work_log_open(void);

/* Writes: thread, its nanoseconds, `event`, `number`. Does nothing if `log` is -1. */
void work_log_add(int log, const char *event, int64_t number);

/* Notes that the calling thread has finished a stage. */
void work_log_stage(const char *name);
