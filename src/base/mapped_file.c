#include "base/mapped_file.h"

#include "base/ending.h"
#include "base/error.h"
#include "base/file_watch.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static MappedFile *system_failure(const char *name, GError **error)
{
    const int number = errno;
    end_if_out_of_files(number, name);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(number), "cannot read %s: %s", name,
                g_strerror(number));
    return NULL;
}

MappedFile *mapped_file_from_descriptor(int descriptor, const char *name, GError **error)
{
    MappedFile file = {0};
    if (fstat(descriptor, &file.status) != 0)
        return system_failure(name, error);
    file.bytes.size = file.status.st_size;
    if (file.bytes.size) {
        /* Private and writable, since libelf converts some data in place. The file never changes. */
        file.bytes.data =
            mmap(NULL, file.bytes.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
        if (file.bytes.data == MAP_FAILED && errno == ENOMEM && memory_cap() != SIZE_MAX) {
            fail(error, "%s (%zu MiB) does not fit under the memory limit of %zu MiB; raise `ulimit -v`",
                 name, file.bytes.size >> 20, memory_cap() >> 20);
            return NULL;
        }
        if (file.bytes.data == MAP_FAILED)
            return system_failure(name, error);
    }
    MappedFile *mapped = g_memdup2(&file, sizeof file);
    if (file.bytes.size)
        file_watch_add(mapped, descriptor, name);
    return mapped;
}

int regular_file_open(const char *path, GError **error)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        set_error(error, ERROR_NO_RESULT, "%s is not a regular file", path);
        return -1;
    }
    const int descriptor = exists ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    if (descriptor < 0)
        system_failure(path, error);
    return descriptor;
}

MappedFile *mapped_file_open(const char *path, GError **error)
{
    const int descriptor = regular_file_open(path, error);
    if (descriptor < 0)
        return NULL;
    MappedFile *file = mapped_file_from_descriptor(descriptor, path, error);
    close(descriptor);
    return file;
}

bool file_check_owner(const struct stat *status, const char *name, GError **error)
{
    return status->st_uid == 0 || status->st_uid == geteuid() ||
           fail(error, "%s belongs to another user; if you trust it, add --force", name);
}

void mapped_file_release(Bytes part)
{
    const size_t before = (uintptr_t)part.data % (size_t)sysconf(_SC_PAGESIZE);
    if (part.size)
        madvise((void *)(part.data - before), part.size + before, MADV_DONTNEED);
}

void mapped_file_release_around(const MappedFile *file, Bytes part)
{
    enum { LARGEST_FOLIO = 2 << 20 };
    const size_t start = part.data - file->bytes.data, end = start + part.size;
    const size_t before = MIN((uintptr_t)part.data % LARGEST_FOLIO, start),
                 after = MIN(-(uintptr_t)(part.data + part.size) % LARGEST_FOLIO, file->bytes.size - end);
    mapped_file_release((Bytes){part.data - before, before + part.size + after});
}

void mapped_file_free(MappedFile *file)
{
    if (file && file->bytes.size) {
        file_watch_remove(file);
        munmap((void *)file->bytes.data, file->bytes.size);
    }
    g_free(file);
}
