/* What becomes of text that goes to a terminal: a pager, and colour. */
#pragma once

#include "base/output.h"
#include "base/switch.h"
#include "cli/options.h"

#include <signal.h>

typedef struct {
    Switch pages;
    const char *pager;  /* core.pager */
    const char *colour; /* as --stdio-color gave it, or NULL */
    Switch colours;     /* unset for "auto" */

    /* While a pager runs. */
    GPid process;
    int pipe;
    struct sigaction on_interrupt, on_broken_pipe;
} Terminal;

/* For a command that has colour, with the Terminal as their settings. */
extern const Option colour_options[];
extern const Setting terminal_settings[];

/* To be called once the command line is read. */
bool terminal_check(Terminal *terminal, GError **error);

bool terminal_has_colour(const Terminal *terminal);

/* Whether the locale says that text is UTF-8. */
bool terminal_has_unicode(void);

/* As `output_open`, but through a pager if the text would go to a terminal. Print warnings first. */
Output *terminal_open(Terminal *terminal, const char *path, GError **error);

/* As `output_finish`, and waits for the reader to leave the pager, however early that is. */
bool terminal_finish(Terminal *terminal, Output *output, GError **error);
