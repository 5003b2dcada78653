#include "base/memory.h"

#include <glib.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, LARGE = HUGE_PAGE / 2 };

static size_t whole_pages(size_t size)
{
    return (size + HUGE_PAGE - 1) & ~(size_t)(HUGE_PAGE - 1);
}

static void *checked(void *memory, size_t size)
{
    if (memory == MAP_FAILED)
        g_error("failed to allocate %zu bytes", size);
    return memory;
}

void *table_memory_new(size_t size)
{
    if (size < LARGE)
        return g_malloc0(MAX(size, 1));
    size = whole_pages(size);
    void *memory =
        checked(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

void *table_memory_grow(void *memory, size_t old_size, size_t new_size)
{
    if (old_size >= LARGE)
        return checked(mremap(memory, whole_pages(old_size), whole_pages(new_size), MREMAP_MAYMOVE),
                       new_size);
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
