/* From a samples table to a profile. Its stacks are whole and named already, so nothing is unwound or
 * repaired. */
#pragma once

#include "profile/load.h"

/* The profile has its events, machine and column slots, and gets all the rest. */
bool table_fill_profile(Profile *profile, const LoadOptions *options, GError **error);

/* A location for each of the table's frames, named by its binary if that is found and else by the table. */
void table_add_locations(Profile *profile, const LoadOptions *options);

/* Fails if the recording, or a part of it, is a table that sums too many samples for a moment each. */
bool table_check_moments(const Recording *recording, GError **error);
