/* Runs a command, and prints its wait status, its seconds of wall and CPU time, and its peak memory in KB.
 *
 *     meter WALL_LIMIT CPU_LIMIT COMMAND...
 *
 * The command's output is dropped. A child of the Python interpreter would inherit that one's peak memory,
 * and GNU time counts in hundredths of a second, which is too coarse for start-up. */

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MICROSECONDS = 1000000, CANNOT_RUN = 127 };

/* A timer outlasts exec, and its signal ends the command. */
static void end_after(int timer, const char *seconds)
{
    const long length = (long)(strtod(seconds, NULL) * MICROSECONDS);
    setitimer(timer, &(struct itimerval){.it_value = {length / MICROSECONDS, length % MICROSECONDS}}, NULL);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / MICROSECONDS;
}

int main(int count, char **arguments)
{
    if (count < 4)
        return EXIT_FAILURE;
    /* A command that is stopped may leave helpers, as perf does addr2line, whose time counts too. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const double start = now();
    const pid_t child = fork();
    if (child == 0) {
        end_after(ITIMER_REAL, arguments[1]);
        end_after(ITIMER_PROF, arguments[2]);
        if (freopen("/dev/null", "w", stdout))
            execvp(arguments[3], arguments + 3);
        perror(arguments[3]);
        _exit(CANNOT_RUN);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return EXIT_FAILURE;
    const double wall = now() - start;
    while (wait(NULL) > 0)
        continue;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%d %f %f %ld\n", status, wall, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
           usage.ru_maxrss);
    return EXIT_SUCCESS;
}
