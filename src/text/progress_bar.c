#include "text/progress_bar.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"
#define FULL_BAR "##############################"

enum { FIRST_DELAY = 500000, REDRAW_DELAY = 100000, BAR_WIDTH = sizeof FULL_BAR - 1 };

static void draw(void *view, const char *stage, uint64_t done, uint64_t total)
{
    ProgressBar *bar = view;
    const int64_t now = g_get_monotonic_time();
    if (now < bar->next_drawing || pthread_mutex_trylock(&bar->lock) != 0)
        return;
    bar->next_drawing = now + REDRAW_DELAY;
    bar->is_drawn = true;
    const double share = total ? MIN((double)done / (double)total, 1) : 0;
    if (total)
        (void)fprintf(stderr, CLEAR_LINE "%-16s [%-*.*s] %3.0f%%", stage, BAR_WIDTH, (int)(share * BAR_WIDTH),
                      FULL_BAR, 100 * share);
    else
        (void)fprintf(stderr, CLEAR_LINE "%-16s %.1f MB", stage, (double)done / 1e6);
    pthread_mutex_unlock(&bar->lock);
}

Progress progress_bar_start(ProgressBar *bar)
{
    *bar = (ProgressBar){PTHREAD_MUTEX_INITIALIZER, g_get_monotonic_time() + FIRST_DELAY, false};
    const bool is_wanted = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (Progress){is_wanted ? draw : NULL, bar};
}

void progress_bar_stop(ProgressBar *bar)
{
    if (bar->is_drawn)
        (void)fputs(CLEAR_LINE, stderr);
    bar->is_drawn = false;
}
