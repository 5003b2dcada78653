#include "base/output.h"

#include "base/error.h"
#include "base/file_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DRAIN_SIZE = 128 << 10 };

static int open_file(Output *output, const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    /* A link is written through. A device or FIFO cannot be replaced, only written to. */
    g_autofree char *target = realpath(path, NULL);
    output->path = g_strdup(target ? target : path);
    if (exists && !S_ISREG(status.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    output->temporary = g_strconcat(output->path, ".XXXXXX", NULL);
    return g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC,
                          exists ? (int)(status.st_mode & 0777) : 0666);
}

Output *output_open(const char *path, GError **error)
{
    g_autoptr(Output) output = g_new0(Output, 1);
    output->text = g_string_new(NULL);
    output->descriptor = path && !g_str_equal(path, "-") ? open_file(output, path) : STDOUT_FILENO;
    if (output->descriptor >= 0)
        return g_steal_pointer(&output);
    fail(error, "cannot write %s: %s", path, g_strerror(errno));
    g_clear_pointer(&output->temporary, g_free);
    return NULL;
}

static void write_all(Output *output, const char *bytes, size_t size)
{
    while (size && !output->failure) {
        const ssize_t written = write(output->descriptor, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= written;
        } else if (errno != EINTR) {
            output->failure = errno;
        }
    }
}

void output_write(Output *output, const void *bytes, size_t size)
{
    write_all(output, output->text->str, output->text->len);
    g_string_truncate(output->text, 0);
    write_all(output, bytes, size);
}

void output_drain(Output *output)
{
    if (output->text->len >= DRAIN_SIZE)
        output_write(output, NULL, 0);
}

bool output_finish(Output *output, GError **error)
{
    file_watch_check();
    output_write(output, NULL, 0);
    if (!output->failure && output->temporary &&
        (fsync(output->descriptor) != 0 || rename(output->temporary, output->path) != 0))
        output->failure = errno;
    if (output->failure)
        return fail(error, "cannot write %s: %s", output->path ? output->path : "the output",
                    g_strerror(output->failure));
    g_clear_pointer(&output->temporary, g_free);
    return true;
}

void output_free(Output *output)
{
    if (output->temporary)
        unlink(output->temporary);
    if (output->path && output->descriptor >= 0)
        close(output->descriptor);
    g_string_free(output->text, TRUE);
    g_free(output->temporary);
    g_free(output->path);
    g_free(output);
}
