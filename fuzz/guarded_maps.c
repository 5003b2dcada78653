/* The address sanitizer lets a read run on from the end of a mapped file to the end of its page. The linker
 * sends our mappings through here, which forbids that. */
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void *Map(void *start, size_t size, int protection, int flags, int descriptor, off_t offset);
typedef int Unmap(void *start, size_t size);
Map __real_mmap64, __wrap_mmap64;
Unmap __real_munmap, __wrap_munmap;

static size_t rest_of_page(size_t size)
{
    return -size % (size_t)sysconf(_SC_PAGESIZE);
}

void *__wrap_mmap64(void *start, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    uint8_t *mapped = __real_mmap64(start, size, protection, flags, descriptor, offset);
    if (mapped != MAP_FAILED && descriptor >= 0)
        ASAN_POISON_MEMORY_REGION(mapped + size, rest_of_page(size));
    return mapped;
}

int __wrap_munmap(void *start, size_t size)
{
    ASAN_UNPOISON_MEMORY_REGION((uint8_t *)start + size, rest_of_page(size));
    return __real_munmap(start, size);
}
