#include "base/parallel.h"

#include <sched.h>

typedef struct {
    ParallelWork *work;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_uint workers;
} Loop;

static void *run_worker(void *argument)
{
    Loop *loop = argument;
    const unsigned worker = atomic_fetch_add(&loop->workers, 1);
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->work(loop->context, index, worker);
    return NULL;
}

void parallel_for(unsigned jobs, size_t count, ParallelWork *work, void *context)
{
    Loop loop = {.work = work, .context = context, .count = count};
    pthread_t threads[MAX_JOBS];
    size_t started = 0;
    /* Where the system grants fewer threads, those do all the work. */
    while (started + 1 < jobs && started + 1 < count && started < MAX_JOBS &&
           pthread_create(&threads[started], NULL, run_worker, &loop) == 0)
        started++;
    run_worker(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
}

unsigned parallel_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : MAX_JOBS;
}
