/* Starting the terminal UI from a command. */
#pragma once

#include "cli/input.h"
#include "cli/listing_options.h"
#include "tui/view.h"

typedef struct {
    bool stdio, tui;
    ListingSettings listing;
    TuiOptions options;
} Interactive;

/* Both into an Interactive. */
extern const Option interactive_options[];
extern const Setting interactive_settings[];

/* Whether to show a screen and not text. `is_text` is false for another --format. */
bool interactive_is_wanted(const Interactive *interactive, bool is_text);

/* Puts the first view on the screen, and takes the answer over. */
typedef bool FirstView(Tui *tui, Answer *answer, const void *context, GError **error);

/* Answers the question on the open input, and runs the UI until the person leaves it. */
bool interactive_run(const Interactive *interactive, Input *input, const Question *question, FirstView *open,
                     const void *context, GError **error);

/* Two of its steps, for a command that asks its own questions. The options borrow `columns`, which are those
 * of the listing's settings, and the UI borrows the warnings. */
bool interactive_settle(const Interactive *interactive, const Input *input, const char *columns,
                        TuiOptions *options, GError **error);
Tui *interactive_open(Explorer *explorer, const TuiOptions *options, GPtrArray *warnings, GError **error);
