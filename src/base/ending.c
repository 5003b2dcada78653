#include "base/ending.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
/* Global, since a signal handler has no other way to it. */
static struct {
    pthread_mutex_t lock;
    Handover *handover;
    void *context;
} ending = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool is_ending;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void ending_set_handover(Handover *handover, void *context)
{
    pthread_mutex_lock(&ending.lock);
    ending.handover = handover;
    ending.context = context;
    pthread_mutex_unlock(&ending.lock);
}

void ending_hand_over(void)
{
    if (is_ending) /* the handover itself has crashed */
        return;
    is_ending = true;
    pthread_mutex_lock(&ending.lock); /* for good */
    if (ending.handover)
        ending.handover(ending.context);
}

void end_at_once(const char *subject, const char *predicate)
{
    ending_hand_over();
    const char *over_progress_bar = isatty(STDERR_FILENO) ? "\r" : "";
    const char *texts[] = {over_progress_bar, "hotlens: ", subject, predicate, "\n"};
    struct iovec parts[G_N_ELEMENTS(texts)];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        parts[i] = (struct iovec){(void *)texts[i], strlen(texts[i])};
    while (writev(STDERR_FILENO, parts, G_N_ELEMENTS(parts)) < 0 && errno == EINTR)
        continue;
    _exit(ERROR_NO_RESULT);
}

void end_if_out_of_files(int number, const char *name)
{
    if (number != EMFILE && number != ENFILE)
        return;
    GString *subject = g_string_new("cannot open ");
    text_append_printable(subject, name);
    end_at_once(subject->str, number == EMFILE ? ": Too many open files; raise `ulimit -n`, or lower --jobs"
                                               : ": Too many open files in the system; end some programs");
}
