#include "base/work_log.h"

#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int work_log_open(void)
{
    const char *path = g_getenv("HOTLENS_WORK_LOG");
    return path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
}

void work_log_add(int log, const char *event, int64_t number)
{
    struct timespec time;
    if (log >= 0 && clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) == 0)
        dprintf(log, "%d %" PRId64 " %s %" PRId64 "\n", gettid(),
                (int64_t)time.tv_sec * 1000000000 + time.tv_nsec, event, number);
}

void work_log_stage(const char *name)
{
    const int log = work_log_open();
    work_log_add(log, name, 0);
    if (log >= 0)
        close(log);
}
