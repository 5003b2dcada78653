/* Showing a diff on the terminal's screen, or in a browser. */
#pragma once

#include "cli/comparison.h"
#include "cli/interactive.h"
#include "cli/web.h"
#include "query/diff_outline.h"

typedef struct {
    Input *input; /* the options that both sides share */
    Comparison *comparison;
    Question question;
    DiffOrder order;
    GPtrArray *warnings;
} DiffShow;

/* `diff` is the answer to the question, and is taken over. Both return when the person has left. */
bool diff_show_on_screen(const DiffShow *show, Diff *diff, const Interactive *interactive, GError **error);
bool diff_show_in_browser(const DiffShow *show, Diff *diff, Listener *listener, const WebSettings *settings,
                          const ListingSettings *listing, GError **error);
