#include "base/memory.h"

#include "base/exhaustion.h"

#include <glib.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { HUGE_PAGE = 2 << 20, LARGE = HUGE_PAGE / 2 };

/* The limits on nesting count on this stack, whatever the C library or `ulimit -s` would give a thread. */
enum { THREAD_STACK = 8 << 20, ROOM_FOR_JOB = 8 * THREAD_STACK, ROOM_FOR_ARENA = 1 << 30 };

static size_t whole_pages(size_t size)
{
    return (size + HUGE_PAGE - 1) & ~(size_t)(HUGE_PAGE - 1);
}

static void *checked(void *memory)
{
    if (memory == MAP_FAILED)
        end_out_of_memory();
    return memory;
}

void *table_memory_new(size_t size)
{
    if (size < LARGE)
        return g_malloc0(MAX(size, 1));
    size = whole_pages(size);
    void *memory = checked(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

void *table_memory_grow(void *memory, size_t old_size, size_t new_size)
{
    if (old_size >= LARGE)
        return checked(mremap(memory, whole_pages(old_size), whole_pages(new_size), MREMAP_MAYMOVE));
    void *larger = table_memory_new(new_size);
    if (old_size)
        memcpy(larger, memory, old_size);
    g_free(memory);
    return larger;
}

void table_memory_free(void *memory, size_t size)
{
    if (size < LARGE)
        g_free(memory);
    else
        munmap(memory, whole_pages(size));
}

void memory_give_back(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

size_t memory_cap(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? MIN(limit.rlim_cur, SIZE_MAX) : SIZE_MAX;
}

void memory_plan_threads(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
#ifdef __GLIBC__
    /* Each arena reserves 64 MiB, so that those of 16 threads would fill a cap of 1 GiB. */
    if (memory_cap() != SIZE_MAX)
        mallopt(M_ARENA_MAX, (int)CLAMP(memory_cap() / ROOM_FOR_ARENA, 1, INT_MAX));
#endif
}

unsigned memory_affordable_jobs(unsigned jobs)
{
    return CLAMP(memory_cap() / ROOM_FOR_JOB, 1, jobs);
}
