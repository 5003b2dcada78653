/* How long work tells a view that it is getting on. */
#pragma once

#include <stdint.h>

typedef struct {
    /* Called from any thread, often. `total` is 0 when it is not known. */
    void (*update)(void *view, const char *stage, uint64_t done, uint64_t total);
    void *view;
} Progress;

static inline void progress_update(const Progress *progress, const char *stage, uint64_t done, uint64_t total)
{
    if (progress->update)
        progress->update(progress->view, stage, done, total);
}
