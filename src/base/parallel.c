#include "base/parallel.h"

#include "base/work_log.h"

#include <glib.h>
#include <sched.h>
#include <unistd.h>

enum { HELPERS = 3 };

typedef struct {
    ParallelWork *work;
    void *context;
    size_t count, workers;
    int log;
    atomic_size_t next;
} Loop;

typedef struct {
    Loop *loop;
    unsigned number;
    pthread_t thread;
} Worker;

/* Each worker starts a few more, since one thread would take milliseconds to start them all. Where the system
 * grants fewer threads, those do all the work. */
static void *run_worker(void *argument)
{
    const Worker *worker = argument;
    Loop *loop = worker->loop;
    Worker helpers[HELPERS];
    unsigned started = 0;
    for (; started < HELPERS; started++) {
        Worker *helper = &helpers[started];
        *helper = (Worker){.loop = loop, .number = HELPERS * worker->number + 1 + started};
        if (helper->number >= loop->workers || atomic_load(&loop->next) >= loop->count ||
            pthread_create(&helper->thread, NULL, run_worker, helper) != 0)
            break;
    }
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        work_log_add(loop->log, "task", (intptr_t)loop);
        loop->work(loop->context, index, worker->number);
        work_log_add(loop->log, "end", 0);
    }
    while (started)
        pthread_join(helpers[--started].thread, NULL);
    return NULL;
}

void parallel_for(unsigned jobs, size_t count, ParallelWork *work, void *context)
{
    Loop loop = {work, context, count, MIN(MIN(jobs, MAX_JOBS), count), .log = work_log_open()};
    work_log_add(loop.log, "step", (intptr_t)&loop);
    run_worker(&(Worker){.loop = &loop});
    work_log_add(loop.log, "end", (intptr_t)work - (intptr_t)parallel_for);
    if (loop.log >= 0)
        close(loop.log);
}

unsigned parallel_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : MAX_JOBS;
}
