/* Keeping the views up to date with a recording that goes on.
 *
 * At each interval the explorer gets a new recording, and the top view asks its question again. The others do
 * so when they come to the top. */
#pragma once

#include "tui/view.h"

typedef enum {
    FEED_RUNNING,
    FEED_IDLE, /* all samples have faded, and the explorer is as it was */
    FEED_ENDED,
    FEED_FAILED,
} FeedState;

struct Feed {
    FeedState (*advance)(void *source, Explorer *explorer); /* gives it the newest recording */
    void *source;
    int64_t interval; /* in microseconds */

    FeedState state;
    bool is_paused;
    int64_t due;
};

/* Does what is due, and returns how many milliseconds to wait for a key; -1 for ever. */
int feed_update(Tui *tui, View *view);

/* A word or two for the title bar. */
const char *feed_status(const Feed *feed, const View *view);

void feed_toggle_pause(View *view, int key);
bool feed_can_pause(const View *view, int key);
