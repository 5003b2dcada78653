/* Which event a person means: "%2" is the second, and any part of a name will do that only one has. */
#pragma once

#include "perfdata/event.h"

/* Sets `chosen` for each event. It is true for several only if they have the same name. */
bool event_choose(const EventList *events, const char *text, bool *chosen, GError **error);
