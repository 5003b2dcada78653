#include "binary/servers.h"

#include "base/ending.h"
#include "base/error.h"
#include "base/library.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 10 };

struct Servers {
    pthread_mutex_t lock;
    Progress progress;
    void *library;
    debuginfod_client *client;
    const char *failure; /* why they are no longer asked */

    long received;
    int64_t patience, deadline, time_on_sources; /* in microseconds */
};

Servers *servers_new(void)
{
    const char *timeout = g_getenv(DEBUGINFOD_TIMEOUT_ENV_VAR);
    const int64_t seconds = timeout ? g_ascii_strtoll(timeout, NULL, 10) : PATIENCE_SECONDS;
    Servers *servers = g_new(Servers, 1);
    *servers = (Servers){PTHREAD_MUTEX_INITIALIZER,
                         .patience = (seconds > 0 && seconds < INT_MAX ? seconds : INT_MAX) * G_USEC_PER_SEC};
    return servers;
}

void servers_free(Servers *servers)
{
    if (servers->client)
        LIBRARY_FUNCTION(servers->library, debuginfod_end)(servers->client);
    g_free(servers);
}

void servers_set_progress(Servers *servers, Progress progress)
{
    servers->progress = progress;
}

/* Returns nonzero to give up. The library's own time-out is 90 seconds, three times over, for each file. */
static int on_progress(debuginfod_client *client, long done, long total)
{
    Servers *servers = LIBRARY_FUNCTION(RTLD_DEFAULT, debuginfod_get_user_data)(client);
    const int64_t now = g_get_monotonic_time();
    /* Until bytes arrive, `done` counts the turns of a loop. */
    if (done > servers->received + 1)
        servers->deadline = now + servers->patience;
    servers->received = done;
    progress_update(&servers->progress, "Downloading", MAX(done, 0), MAX(total, 0));
    return now > servers->deadline;
}

static void start_client(Servers *servers)
{
    servers->library = library_open(DEBUGINFOD_SONAME, RTLD_GLOBAL, NULL);
    servers->client = servers->library ? LIBRARY_FUNCTION(servers->library, debuginfod_begin)() : NULL;
    if (!servers->client) {
        servers->failure = "cannot be asked without " DEBUGINFOD_SONAME "; install it";
        return;
    }
    LIBRARY_FUNCTION(servers->library, debuginfod_set_user_data)(servers->client, servers);
    LIBRARY_FUNCTION(servers->library, debuginfod_set_progressfn)(servers->client, on_progress);
}

static int ask(Servers *servers, ServedKind kind, const BuildId *id, const char *source, char **path)
{
    if (kind == SERVED_SOURCE)
        return LIBRARY_FUNCTION(servers->library, debuginfod_find_source)(servers->client, id->bytes,
                                                                          id->size, source, path);
    return (kind == SERVED_CODE ? LIBRARY_FUNCTION(servers->library, debuginfod_find_executable)
                                : LIBRARY_FUNCTION(servers->library, debuginfod_find_debuginfo))(
        servers->client, id->bytes, id->size, path);
}

static char *download(Servers *servers, ServedKind kind, const BuildId *id, const char *source)
{
    servers->received = 0;
    servers->deadline = g_get_monotonic_time() + servers->patience;
    char *path = NULL;
    const int result = ask(servers, kind, id, source, &path);
    end_if_out_of_files(-result, "the files of debuginfod");
    if (result >= 0)
        close(result);
    else if (result == -ETIME || g_get_monotonic_time() > servers->deadline)
        servers->failure = "did not answer in time; set DEBUGINFOD_TIMEOUT to more seconds";
    else if (result == -ECONNREFUSED || result == -EHOSTUNREACH)
        servers->failure = "cannot be reached; check the address";
    return path;
}

static char *fetch(Servers *servers, ServedKind kind, const BuildId *id, const char *source, GError **error)
{
    const char *urls = g_getenv(DEBUGINFOD_URLS_ENV_VAR);
    if (!id->size || !urls || !urls[strspn(urls, " ")])
        return NULL;
    pthread_mutex_lock(&servers->lock);
    if (!servers->client && !servers->failure)
        start_client(servers);
    const bool is_out_of_time = source && servers->time_on_sources > servers->patience;
    const int64_t start = g_get_monotonic_time();
    char *path = servers->failure || is_out_of_time ? NULL : download(servers, kind, id, source);
    servers->time_on_sources += source ? g_get_monotonic_time() - start : 0;
    if (servers->failure)
        set_error(error, ERROR_NO_RESULT, "the debuginfod server %s, or unset DEBUGINFOD_URLS",
                  servers->failure);
    else if (is_out_of_time)
        set_error(error, ERROR_NO_RESULT, "no time was left to download %s; run this again", source);
    pthread_mutex_unlock(&servers->lock);
    return path;
}

char *servers_fetch(Servers *servers, ServedKind kind, const BuildId *id, GError **error)
{
    return fetch(servers, kind, id, NULL, error);
}

char *servers_fetch_source(Servers *servers, const BuildId *id, const char *source, GError **error)
{
    return fetch(servers, SERVED_SOURCE, id, source, error);
}
