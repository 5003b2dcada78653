#include "cli/process.h"

#include "base/exhaustion.h"
#include "base/file_watch.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Unlike SIG_IGN, a handler is not passed on to the programs that are recorded. */
static void carry_on(int number)
{
}

void process_prepare(void)
{
    /* A file must not get the number of a closed standard stream, and with it what is printed there. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY);
    /* A limit on file sizes is then an error like a full disk. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = carry_on}, NULL);
    file_watch_catch_crashes();
    exhaustion_watch();
    memory_plan_threads();
}

bool process_flush_output(GError **error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           fail(error, "cannot write the output: %s", g_strerror(errno));
}
