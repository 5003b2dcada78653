#include "base/file_watch.h"

#include "base/ending.h"
#include "base/exhaustion.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define HAS_CHANGED " was cut short or overwritten while hotlens had it open; run the command again"

enum { TAIL_SIZE = 256 };

typedef struct {
    char *path, *printable_name;
    uint8_t tail[TAIL_SIZE]; /* its last bytes, which tell growth from a longer file in its place */
} Watch;

static const int crashes[] = {SIGBUS, SIGSEGV, SIGABRT, SIGTRAP};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
/* Global, since a signal handler has no other way to it. Whoever holds the lock reads no mapping. */
static struct {
    pthread_mutex_t lock;
    GHashTable *watches; /* by MappedFile */
    char *changed;       /* the printable name of a file that was found changed when it was freed */
    struct sigaction earlier[G_N_ELEMENTS(crashes)];
} watcher = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local bool has_lock;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

static void lock(void)
{
    has_lock = true;
    pthread_mutex_lock(&watcher.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&watcher.lock);
    has_lock = false;
}

static char *printable(const char *name)
{
    GString *text = g_string_new(NULL);
    text_append_printable(text, name);
    return g_string_free(text, FALSE);
}

static bool read_tail(const MappedFile *file, int descriptor, uint8_t tail[TAIL_SIZE])
{
    const size_t size = MIN(file->bytes.size, TAIL_SIZE);
    return pread(descriptor, tail, size, (off_t)(file->bytes.size - size)) == (ssize_t)size;
}

static bool has_only_grown(const MappedFile *file, const Watch *watch)
{
    uint8_t tail[TAIL_SIZE] = {0};
    const int descriptor = open(watch->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return false;
    const bool is_same = read_tail(file, descriptor, tail) && memcmp(tail, watch->tail, sizeof tail) == 0;
    close(descriptor);
    return is_same;
}

static bool has_changed(const MappedFile *file, const Watch *watch)
{
    const struct stat *then = &file->status;
    struct stat now;
    if (stat(watch->path, &now) != 0 || now.st_dev != then->st_dev || now.st_ino != then->st_ino)
        return false;
    if (now.st_size != then->st_size)
        return now.st_size < then->st_size || !has_only_grown(file, watch);
    return now.st_mtim.tv_sec != then->st_mtim.tv_sec || now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

void file_watch_add(const MappedFile *file, int descriptor, const char *name)
{
    Watch *watch = g_new0(Watch, 1);
    watch->path = g_strdup(descriptor == STDIN_FILENO ? "/proc/self/fd/0" : name);
    watch->printable_name = printable(name);
    read_tail(file, descriptor, watch->tail);
    lock();
    if (!watcher.watches)
        watcher.watches = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(watcher.watches, (void *)file, watch);
    unlock();
}

void file_watch_remove(const MappedFile *file)
{
    lock();
    g_autofree Watch *watch = g_hash_table_lookup(watcher.watches, file);
    g_hash_table_remove(watcher.watches, file);
    unlock();
    if (has_changed(file, watch)) {
        lock();
        if (!watcher.changed)
            watcher.changed = g_steal_pointer(&watch->printable_name);
        unlock();
    }
    g_free(watch->path);
    g_free(watch->printable_name);
}

/* `lost` is an address that could not be read, or NULL. Its file may have grown again, or have another name.
 */
static void check(const void *lost)
{
    lock();
    if (watcher.changed)
        end_at_once(watcher.changed, HAS_CHANGED);
    GHashTableIter watches;
    if (watcher.watches)
        g_hash_table_iter_init(&watches, watcher.watches);
    for (void *key, *value; watcher.watches && g_hash_table_iter_next(&watches, &key, &value);) {
        const MappedFile *file = key;
        const Watch *watch = value;
        if ((uintptr_t)lost - (uintptr_t)file->bytes.data < file->bytes.size || has_changed(file, watch))
            end_at_once(watch->printable_name, HAS_CHANGED);
    }
    unlock();
}

void file_watch_check(void)
{
    check(NULL);
}

static void on_crash(int number, siginfo_t *cause, void *unused)
{
    if (number == SIGABRT && errno == ENOMEM) /* GLib aborts where it has no room even for a message */
        end_out_of_memory();
    const bool is_fault = cause->si_code > 0 && number != SIGTRAP;
    if (!has_lock)
        check(is_fault && number == SIGBUS ? cause->si_addr : NULL);
    ending_hand_over();
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &watcher.earlier[i], NULL);
    if (!is_fault) /* which comes again by itself, with its address */
        (void)raise(number);
}

void file_watch_catch_crashes(void)
{
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
        sigaction(crashes[i], &action, &watcher.earlier[i]);
}

void end_for_changed_file(const char *name)
{
    end_at_once(printable(name), HAS_CHANGED);
}
