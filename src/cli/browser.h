/* Opening an address that holds a secret in the user's browser.
 *
 * Every user of a machine can read a command line. So xdg-open is given a file that only this user can read,
 * and that file leads to the address. */
#pragma once

#include "record/sweeper.h"

/* Without a desktop, xdg-open would take over the terminal with a text browser. */
bool browser_is_at_hand(void);

/* Does not wait for the browser. The file is there until `sweeper` is finished. */
bool browser_open(const char *url, Sweeper *sweeper, GError **error);
