/* Boxes over the top view. Each waits for its answer. Texts need not be safe for a terminal. */
#pragma once

#include "tui/view.h"

/* `text` may have several lines, and is wrapped. */
void dialog_message(Tui *tui, const char *title, const char *text);

/* Shows the error, and frees it. */
void dialog_error(Tui *tui, GError **error);

/* `items` are strings. Returns the index of the chosen one, or -1. */
int dialog_menu(Tui *tui, const char *title, const GPtrArray *items, size_t selected);

/* The same, where an item that starts with a character and a space is chosen by that key too. */
int dialog_menu_of_keys(Tui *tui, const char *title, const GPtrArray *items);

/* Returns what was typed, to be freed, or NULL. */
char *dialog_prompt(Tui *tui, const char *title, const char *text);

/* Adds new, printable strings of at most `width` cells, which is 2 or more. */
void add_wrapped_lines(GPtrArray *lines, const char *line, size_t width);
