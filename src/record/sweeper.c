#include "record/sweeper.h"

#include "base/retry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Unlike nftw this needs one descriptor at any depth, and none for an empty folder. */
static void remove_tree(const void *path)
{
    if (remove(path) == 0 || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return;
    g_autofree struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *entry = entries[i];
        g_autofree char *child = g_build_filename(path, entry->d_name, NULL);
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            remove_tree(child);
    }
    (void)remove(path);
}

/* musl has no closefrom(), and Linux has close_range only since 5.9. */
static void close_from(int first)
{
    if (syscall(SYS_close_range, first, ~0U, 0) != 0)
        for (long file = sysconf(_SC_OPEN_MAX); file-- > first;)
            close((int)file);
}

G_NORETURN static void sweep_after(int pipe, Sweep *sweep, const void *subject)
{
    /* It leaves the job that a shell might kill, and keeps no other sweeper's pipe open. */
    setsid();
    dup2(pipe, STDIN_FILENO);
    close_from(STDERR_FILENO + 1);
    for (char byte; read(STDIN_FILENO, &byte, 1) > 0;)
        continue;
    sweep(subject);
    _exit(0);
}

bool sweeper_start(Sweeper *sweeper, const char *path, GError **error)
{
    return sweeper_start_with(sweeper, remove_tree, path, error);
}

bool sweeper_start_with(Sweeper *sweeper, Sweep *sweep, const void *subject, GError **error)
{
    int ends[2] = {-1, -1};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before); /* for good, in the child */
    const int pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1, failure = errno;
    if (pid == 0)
        sweep_after(ends[0], sweep, subject);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    if (pid > 0) {
        *sweeper = (Sweeper){pid, ends[1]};
        return true;
    }
    close(ends[1]);
    sweep(subject);
    return fail(error, "cannot start a process to clean up: %s", g_strerror(failure));
}

void sweeper_release(Sweeper *sweeper)
{
    if (sweeper->pid && sweeper->pipe >= 0)
        close(sweeper->pipe);
    sweeper->pipe = -1;
}

void sweeper_finish(Sweeper *sweeper)
{
    if (!sweeper->pid)
        return;
    sweeper_release(sweeper);
    RETRIED(waitpid(sweeper->pid, NULL, 0));
    sweeper->pid = 0;
}
