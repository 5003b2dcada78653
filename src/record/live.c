#include "record/live.h"

#include "base/retry.h"
#include "record/abilities.h"
#include "record/perf_process.h"
#include "record/window.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    WINDOW_BYTES = 64 << 20,
    READ_SIZE = 1 << 20,
    MESSAGE_BYTES = 4096,
    FADE_MICROSECONDS = 500000,
    REST_MICROSECONDS = 10000,
};

struct Live {
    LiveOptions options;
    BinaryStore *binaries;
    PerfProcess perf;
    GPtrArray *snapshots;
    int64_t started; /* in nanoseconds since 1970 */
    pthread_t reader;
    bool has_reader;
    int ended, stop; /* event descriptors, from and to the reader */

    pthread_mutex_t lock; /* for the rest */
    Window *window;
    int64_t faded; /* when */
    GString *messages;
    GError *fault;
    bool has_ended;
};

static void take_records(Live *live, const char *bytes, size_t size)
{
    if (!live->fault)
        window_feed(live->window, bytes, size, &live->fault);
}

static void take_messages(Live *live, const char *bytes, size_t size)
{
    g_string_append_len(live->messages, bytes, (gssize)size);
    g_string_erase(live->messages, 0,
                   (gssize)(live->messages->len - MIN(live->messages->len, MESSAGE_BYTES)));
}

/* Time stands still once perf has ended, so the last samples stay to be looked at. */
static void fade(Live *live)
{
    const int64_t now = g_get_monotonic_time();
    if (now - live->faded < MIN(FADE_MICROSECONDS, live->options.half_life * G_USEC_PER_SEC))
        return;
    window_fade(live->window, (double)(now - live->faded) / G_USEC_PER_SEC / live->options.half_life);
    live->faded = now;
}

/* Returns how much was read. At its end, the pipe is taken out of the poll. */
static size_t read_ready(struct pollfd *pipe, char *buffer)
{
    const ssize_t size = pipe->revents ? RETRIED(read(pipe->fd, buffer, READ_SIZE)) : 0;
    if (pipe->revents && size <= 0)
        pipe->fd = -1;
    return MAX(size, 0);
}

static void *read_perf(void *context)
{
    Live *live = context;
    g_autofree char *records = g_malloc(READ_SIZE), *messages = g_malloc(READ_SIZE);
    g_autoptr(GString) nothing = g_string_new(NULL);
    Output passed = {.text = nothing, .descriptor = STDERR_FILENO};
    enum { RECORDS, MESSAGES, STOP }; /* in this order, perf's last words are seen with its end */
    struct pollfd pipes[] = {{.fd = live->perf.records, .events = POLLIN},
                             {.fd = live->perf.messages, .events = POLLIN},
                             {.fd = live->stop, .events = POLLIN}};
    while (!pipes[STOP].revents) {
        poll(pipes, G_N_ELEMENTS(pipes), FADE_MICROSECONDS / 1000);
        const size_t said = read_ready(&pipes[MESSAGES], messages),
                     recorded = read_ready(&pipes[RECORDS], records);
        if (said && live->options.passes_messages)
            output_write(&passed, messages, said);
        pthread_mutex_lock(&live->lock);
        take_messages(live, messages, said);
        if (!live->has_ended)
            fade(live);
        take_records(live, records, recorded);
        live->has_ended = pipes[RECORDS].fd < 0 || live->fault;
        if (live->has_ended)
            eventfd_write(live->ended, 1);
        pthread_mutex_unlock(&live->lock);
        /* perf writes each sample by itself. The pipe can hold many. */
        if (said + recorded < READ_SIZE / 64)
            g_usleep(REST_MICROSECONDS);
    }
    return NULL;
}

static void free_snapshot(void *recording)
{
    recording_free(recording);
}

Live *live_start(char **words, const LiveOptions *options, BinaryStore *binaries, GError **error)
{
    PerfProcess perf = {0};
    if (!perf_process_start(&perf, words, error))
        return NULL;
    fcntl(perf.records, F_SETPIPE_SZ, READ_SIZE);
    Live *live = g_new(Live, 1);
    *live = (Live){*options,
                   binaries,
                   perf,
                   g_ptr_array_new_with_free_func(free_snapshot),
                   g_get_real_time() * 1000,
                   .ended = eventfd(0, EFD_CLOEXEC),
                   .stop = eventfd(0, EFD_CLOEXEC),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .window = window_new(WINDOW_BYTES),
                   .faded = g_get_monotonic_time(),
                   .messages = g_string_new(NULL)};
    /* Signals are for the thread that has the screen. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int failure = pthread_create(&live->reader, NULL, read_perf, live);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    live->has_reader = !failure;
    if (live->has_reader)
        return live;
    live_free(live);
    fail(error, "cannot start a thread: %s; see `ulimit -u` and `ulimit -v`", g_strerror(failure));
    return NULL;
}

void live_free(Live *live)
{
    if (!live)
        return;
    perf_process_stop(&live->perf);
    eventfd_write(live->stop, 1);
    if (live->has_reader)
        pthread_join(live->reader, NULL);
    close(live->perf.records);
    close(live->perf.messages);
    close(live->ended);
    close(live->stop);
    g_ptr_array_unref(live->snapshots);
    window_free(live->window);
    g_string_free(live->messages, TRUE);
    g_clear_error(&live->fault);
    g_free(live);
}

bool live_await_end(Live *live, double seconds)
{
    return poll(&(struct pollfd){.fd = live->ended, .events = POLLIN}, 1, (int)(seconds * 1000)) == 1;
}

static void drop_unused(Live *live)
{
    g_autoptr(GArray) rounds = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = live->snapshots->len; i-- > 0;) {
        const Recording *snapshot = g_ptr_array_index(live->snapshots, i);
        if (snapshot->profile_count)
            g_array_append_val(rounds, snapshot->live.round);
        else
            g_ptr_array_remove_index(live->snapshots, i);
    }
    binary_store_keep_rounds(live->binaries, rounds);
}

static bool write_window(Live *live, Output *output, GError **error)
{
    if (live->fault)
        return fail(error, "%s", live->fault->message);
    if (live->has_ended && !window_has_begun(live->window)) {
        explain_refusal(live->messages->str, error);
        return false;
    }
    if (window_has_begun(live->window))
        window_write(live->window, output);
    return !output->failure || fail(error, "cannot keep the samples: %s", g_strerror(output->failure));
}

bool live_take(Live *live, Recording **snapshot, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Output output = {.text = text, .descriptor = memfd_create("snapshot", MFD_CLOEXEC)};
    pthread_mutex_lock(&live->lock);
    const bool has_begun = window_has_begun(live->window), is_written = write_window(live, &output, error);
    pthread_mutex_unlock(&live->lock);
    g_autoptr(Recording) recording =
        is_written && has_begun ? recording_from_descriptor(output.descriptor, "the live recording", error)
                                : NULL;
    close(output.descriptor);
    *snapshot = NULL;
    if (!recording || !recording->sample_records)
        return recording || (is_written && !has_begun);
    drop_unused(live);
    recording->live.started = live->started;
    recording->live.round = binary_store_begin_round(live->binaries);
    *snapshot = g_steal_pointer(&recording);
    g_ptr_array_add(live->snapshots, *snapshot);
    return true;
}

char *live_messages(Live *live)
{
    pthread_mutex_lock(&live->lock);
    char *text = g_strdup(live->messages->str);
    pthread_mutex_unlock(&live->lock);
    return text;
}
