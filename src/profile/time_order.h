/* Every sample in time order, beside rows that stay merged.
 *
 * Each loading thread logs its samples as it meets them. The logs are joined in the order of the file, which
 * then decides between samples of one time, so the result is the same for any number of threads. */
#pragma once

#include "profile/profile.h"

typedef struct {
    Moment *moments; /* their rows are the thread's own */
    size_t count, capacity;
    GArray *batches;
    uint32_t first_row; /* where the thread's rows start in the profile; set before joining */
} MomentLog;

MomentLog *moment_log_new(void);

/* The moments that follow are of the batch at this position. */
void moment_log_begin(MomentLog *log, uint64_t position);

/* Returns `count` more moments, to be filled in. */
Moment *moment_log_extend(MomentLog *log, size_t count);

/* Gives the profile its moments, and frees the logs. */
void moment_logs_join(Profile *profile, MomentLog **logs, size_t count, unsigned jobs);

/* Puts them in time order. Those of one time keep theirs. */
void moments_sort(Profile *profile, unsigned jobs);

/* The index of the first moment that is later than `time`, or `count`. */
size_t first_moment_after(const Moment *moments, size_t count, uint64_t time);

/* Likewise, of the first that is not earlier. */
static inline size_t first_moment_from(const Moment *moments, size_t count, uint64_t time)
{
    return time ? first_moment_after(moments, count, time - 1) : 0;
}
