/* Running work on every core. All locking is by pthreads, which the thread sanitizer understands. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_JOBS = 256 };

/* How many processors this process may run on. */
unsigned parallel_processors(void);

/* `worker` is below `jobs`, and no two calls that run at once share it. */
typedef void ParallelWork(void *context, size_t index, unsigned worker);

/* Calls `work` for each index below `count`, on up to `jobs` threads, the caller's among them. Indexes are
 * handed out in ascending order. */
void parallel_for(unsigned jobs, size_t count, ParallelWork *work, void *context);

/* Guards something that is made on first use, by whichever thread comes first:
 *
 *     if (once_begin(&once)) { make(); once_end(&once); } */
typedef struct {
    pthread_mutex_t lock;
    atomic_bool done;
} Once;

#define ONCE_INIT ((Once){.lock = PTHREAD_MUTEX_INITIALIZER})

static inline bool once_begin(Once *once)
{
    if (atomic_load_explicit(&once->done, memory_order_acquire))
        return false;
    pthread_mutex_lock(&once->lock);
    if (!atomic_load(&once->done))
        return true;
    pthread_mutex_unlock(&once->lock);
    return false;
}

static inline void once_end(Once *once)
{
    atomic_store(&once->done, true);
    pthread_mutex_unlock(&once->lock);
}
