/* `crowd processes N` runs itself N times, a few at once. `crowd threads N` keeps N named threads busy. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AT_ONCE = 4, ROUNDS = 20, ITEMS = 500 };

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

__attribute__((noinline)) static void sort_numbers(unsigned seed)
{
    char items[ITEMS][16];
    for (int i = 0; i < ITEMS; i++)
        snprintf(items[i], sizeof items[i], "%d", rand_r(&seed));
    qsort(items, ITEMS, sizeof items[0], compare);
}

static void run_processes(const char *self, long count)
{
    for (long i = 0; i < count; i++) {
        if (i >= AT_ONCE)
            wait(NULL);
        if (!fork())
            _exit(execl(self, self, "once", "1", NULL));
    }
    while (wait(NULL) > 0)
        continue;
}

static void *work(void *barrier)
{
    char name[16];
    snprintf(name, sizeof name, "worker-%d", gettid() % 1000);
    pthread_setname_np(pthread_self(), name);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(barrier);
        sort_numbers(round);
    }
    return NULL;
}

static void run_threads(long count)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count);
    pthread_t *threads = calloc(count, sizeof *threads);
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, &barrier))
            abort();
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

int main(int argc, char **argv)
{
    const long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1)
        return 2;
    if (strcmp(argv[1], "processes") == 0)
        run_processes(argv[0], count);
    else if (strcmp(argv[1], "threads") == 0)
        run_threads(count);
    else
        sort_numbers(getpid());
    return 0;
}
