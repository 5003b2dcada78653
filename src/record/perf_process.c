#include "record/perf_process.h"

#include "base/retry.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_STEPS = 100, GRACE_STEP_MICROSECONDS = 10000 };

typedef struct {
    pid_t parent;
    bool detaches;
} Birth;

static void prepare_child(void *context)
{
    const Birth *birth = context;
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    if (birth->detaches)
        setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != birth->parent)
        _exit(1);
}

static void await_perf(GPid pid, const sigset_t *signals, PerfEnding *ending)
{
    while (waitpid(pid, &ending->status, WNOHANG) == 0) {
        const int number = sigwaitinfo(signals, NULL);
        if (number > 0 && number != SIGCHLD) {
            ending->was_interrupted = true;
            kill(pid, SIGINT);
        }
    }
    /* Ctrl-C reaches perf too, which may have ended before we saw it. */
    for (int number; (number = sigtimedwait(signals, NULL, &(struct timespec){0})) > 0;)
        ending->was_interrupted |= number != SIGCHLD;
}

bool perf_run(char **words, PerfEnding *ending, GError **error)
{
    static const int awaited[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    (void)signal(SIGCHLD, SIG_DFL);
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(awaited); i++) {
        struct sigaction action;
        if (sigaction(awaited[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&signals, awaited[i]);
    }
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    const GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
                              G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    GPid pid;
    *ending = (PerfEnding){0};
    const bool started =
        g_spawn_async(NULL, words, NULL, flags, prepare_child, &(Birth){getpid(), false}, &pid, error);
    if (started)
        await_perf(pid, &signals, ending);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void end_group(const void *leader)
{
    const GPid group = *(const GPid *)leader;
    kill(-group, SIGTERM);
    for (int step = 0; step < GRACE_STEPS; step++) {
        if (kill(-group, 0) != 0)
            return;
        g_usleep(GRACE_STEP_MICROSECONDS);
    }
    kill(-group, SIGKILL);
}

bool perf_process_start(PerfProcess *perf, char **words, GError **error)
{
    if (!g_spawn_async_with_pipes(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
                                  prepare_child, &(Birth){getpid(), true}, &perf->pid, NULL, &perf->records,
                                  &perf->messages, error))
        return false;
    return sweeper_start_with(&perf->guard, end_group, &perf->pid, error);
}

void perf_process_stop(PerfProcess *perf)
{
    if (!perf->pid)
        return;
    /* Until it is reaped, perf would count as a member of its group. */
    sweeper_release(&perf->guard);
    RETRIED(waitpid(perf->pid, NULL, 0));
    sweeper_finish(&perf->guard);
    perf->pid = 0;
}
