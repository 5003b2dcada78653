/* A bar on standard error, if that is a terminal, for work that has taken more than half a second. */
#pragma once

#include "base/progress.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    pthread_mutex_t lock;
    _Atomic int64_t next_drawing; /* in microseconds of the monotonic clock */
    bool is_drawn;
} ProgressBar;

/* Returns the Progress that drives `bar`. */
Progress progress_bar_start(ProgressBar *bar);

/* Leaves the line empty, until the next update. */
void progress_bar_stop(ProgressBar *bar);
