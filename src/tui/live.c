#include "tui/live.h"

static bool is_over(const Feed *feed)
{
    return feed->state == FEED_ENDED || feed->state == FEED_FAILED;
}

int feed_update(Tui *tui, View *view)
{
    Feed *feed = tui->feed;
    const int64_t start = g_get_monotonic_time();
    const bool is_due = !feed->is_paused && !is_over(feed) && start >= feed->due;
    if (is_due)
        feed->state = feed->advance(feed->source, tui->explorer);
    tui->is_ending |= feed->state == FEED_FAILED;
    if (view->kind->refresh && view->round != tui->explorer->recording->live.round) {
        view->round = tui->explorer->recording->live.round;
        view->is_stale = !view->kind->refresh(view);
    }
    /* However long all that takes, half of the time is left for keys. */
    const int64_t now = g_get_monotonic_time();
    if (is_due)
        feed->due = now + MAX(feed->interval - (now - start), now - start);
    if (tui->is_ending)
        return 0;
    return feed->is_paused || is_over(feed) ? -1 : (int)(MAX(feed->due - now, 0) / 1000) + 1;
}

const char *feed_status(const Feed *feed, const View *view)
{
    if (view->is_stale || (feed->state == FEED_IDLE && !feed->is_paused))
        return "no recent samples";
    if (is_over(feed))
        return "ended";
    return feed->is_paused ? "paused" : view->kind->refresh ? "live" : "still";
}

void feed_toggle_pause(View *view, int key)
{
    view->tui->feed->is_paused ^= true;
}

bool feed_can_pause(const View *view, int key)
{
    return view->tui->feed && !is_over(view->tui->feed);
}
