/* Opening a recording for the page, which `web` and the HTML export share. */
#pragma once

#include "cli/input.h"
#include "cli/listing_options.h"
#include "web/session.h"

/* Opens and loads the input, and prints its warnings. Start with `g_auto(Session) session = {0}`, after the
 * input and whatever the options borrow from. */
bool web_session_open(Session *session, Input *input, const QueryOptions *options,
                      const ListingSettings *listing, GError **error);

/* Its first step, for a caller that has its own explorer and calls `session_open` itself. */
bool web_session_prepare(Session *session, const Input *input, const QueryOptions *options,
                         const ListingSettings *listing, GError **error);
