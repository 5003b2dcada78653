#include "cli/browser.h"

#include <signal.h>
#include <unistd.h>

static bool is_set(const char *variable)
{
    const char *value = g_getenv(variable);
    return value && *value;
}

bool browser_is_at_hand(void)
{
    return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

/* The Ctrl-C that ends the server must not end a browser that it started. */
static void detach(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    setsid();
}

bool browser_open(const char *url, Sweeper *sweeper, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("hotlens-XXXXXX", error);
    if (!folder || !sweeper_start(sweeper, folder, error))
        return false;
    g_autofree char *path = g_build_filename(folder, "open.html", NULL);
    g_autofree char *page = g_markup_printf_escaped(
        "<!doctype html>\n<meta http-equiv=\"refresh\" content=\"0; url=%s\">\n<title>hotlens</title>\n",
        url);
    const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    return g_file_set_contents_full(path, page, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
           g_spawn_async(NULL, (char *[]){"xdg-open", path, NULL}, NULL, flags, detach, NULL, NULL, error);
}
