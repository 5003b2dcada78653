/* Finds the shared objects that a rebuild gave another name, such as prog-old and prog-new, or libz.so.1.2
 * and libz.so.1.3. Only one that has samples on one side alone can be such. */
#pragma once

#include "query/significance.h"
#include "query/zoom.h"

/* A new table of the later names by the earlier. It borrows them from the profiles. */
GHashTable *renames_find(const Profile *const profiles[SIDES]);

/* The same for the commands that are named after them. It owns its texts. */
GHashTable *renames_of_commands(GHashTable *renames);

/* Gives the commands and shared objects in `filter` the names that they have on one side. Returns whether any
 * changed. `parts` starts as zeros, and gets what the filter then borrows. */
bool renames_translate(GHashTable *renames, Side side, Filter *filter, FilterParts *parts);
