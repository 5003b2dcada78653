#include "binary/running.h"

#include "base/ending.h"
#include "binary/elf_image.h"

#include <errno.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)

static int64_t nanoseconds(struct timespec time)
{
    return CLAMP(time.tv_sec, 0, UINT32_MAX) * SECOND + time.tv_nsec;
}

static int64_t boot_time(void)
{
    struct timespec now, since_boot;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &since_boot);
    return nanoseconds(now) - nanoseconds(since_boot);
}

bool may_be_this_host(const BinaryIdentity *identity)
{
    struct utsname system;
    return !identity->host || (uname(&system) == 0 && g_str_equal(identity->host, system.nodename));
}

/* Returns NULL for one that is missing or forbidden. */
static char *read_system_file(const char *path, size_t *size)
{
    char *text;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, size, &error))
        end_if_out_of_files(error->code == G_FILE_ERROR_MFILE   ? EMFILE
                            : error->code == G_FILE_ERROR_NFILE ? ENFILE
                                                                : 0,
                            path);
    return text;
}

BuildId running_kernel_id(void)
{
    size_t size = 0;
    g_autofree char *notes = read_system_file("/sys/kernel/notes", &size);
    return build_id_in_notes(cursor_over((Bytes){(const uint8_t *)notes, size}, false), 4);
}

bool may_be_running_kernel(const BinaryIdentity *identity)
{
    struct utsname system;
    if (!identity->kernel_release)
        return identity->recording_time > boot_time();
    return uname(&system) == 0 && g_str_equal(identity->kernel_release, system.release);
}

static char *read_process_file(uint32_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/%s", pid, name);
    return read_system_file(path, NULL);
}

char *running_process_root(const BinaryIdentity *identity)
{
    enum { FIELDS_FROM_NAME_TO_START = 20 };
    g_autofree char *line = identity->pid ? read_process_file(identity->pid, "stat") : NULL;
    const char *field = line ? strrchr(line, ')') : NULL;
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START; i++)
        field = strchr(field + 1, ' ');
    if (!field)
        return NULL;
    /* One that started after the recording merely has the same id. File times lag by up to a tick. */
    const int64_t start =
        boot_time() + (g_ascii_strtoll(field, NULL, 10) - 1) * (SECOND / sysconf(_SC_CLK_TCK));
    if (start > identity->recording_time || !may_be_this_host(identity))
        return NULL;
    return g_strdup_printf("/proc/%u/root", identity->pid);
}

uint32_t running_process_own_id(uint32_t pid)
{
    g_autofree char *status = read_process_file(pid, "status");
    char *line = status ? strstr(status, "\nNSpid:\t") : NULL;
    if (!line)
        return pid;
    /* The innermost namespace comes last. */
    for (line = strchr(line, '\t'); *line == '\t';)
        pid = strtoul(line + 1, &line, 10);
    return pid;
}

/* A file system gives a freed inode's number to the next file, with a new generation. 0 if it has none. */
static uint32_t generation_of(const char *path)
{
    const int descriptor = regular_file_open(path, NULL);
    if (descriptor < 0)
        return 0;
    uint32_t generation[2] = {0}; /* the request is declared with a long, but answered with an int */
    ioctl(descriptor, FS_IOC_GETVERSION, generation);
    close(descriptor);
    return generation[0];
}

bool is_replaced_file(const BinaryIdentity *identity, const char *path, const struct stat *status)
{
    const FileNumber *recorded = &identity->file;
    if (!recorded->inode)
        return false;
    /* Neither time is enough: a new link moves the one, and the other may be set to anything. */
    const bool is_touched =
        identity->recording_time && nanoseconds(status->st_ctim) > identity->recording_time;
    if (is_touched && nanoseconds(status->st_mtim) > identity->recording_time)
        return true;
    if (!may_be_this_host(identity))
        return false;

    if (status->st_ino == recorded->inode) {
        /* `cp -p` writes into the same inode and sets an old time. Only a new link, such as perf's cache
         * makes, is an innocent cause that leaves a trace. */
        if (is_touched && status->st_nlink == 1)
            return true;
        const uint32_t generation = recorded->generation ? generation_of(path) : 0;
        return generation && generation != (uint32_t)recorded->generation;
    }
    /* overlayfs and btrfs have devices of major 0, and may show stat other numbers than they show perf. */
    const bool numbers_compare =
        major(status->st_dev) &&
        (!recorded->major || status->st_dev == makedev(recorded->major, recorded->minor));
    return numbers_compare || is_touched;
}

int64_t file_written_at(const BinaryIdentity *identity)
{
    const FileNumber *recorded = &identity->file;
    struct stat status;
    if (!may_be_this_host(identity) || stat(identity->path, &status) != 0 ||
        (status.st_ino != recorded->inode && status.st_dev != makedev(recorded->major, recorded->minor)))
        return 0;
    const int64_t written = nanoseconds(status.st_mtim);
    return written <= identity->recording_time ? written : 0;
}
