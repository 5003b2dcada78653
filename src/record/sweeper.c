#include "record/sweeper.h"

#include "base/retry.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_tree(const void *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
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
