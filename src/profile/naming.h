/* Gives each distinct location its address and symbol. */
#pragma once

#include "profile/load.h"

/* A new array of the binaries that the profile has a location in. */
GPtrArray *binaries_in_use(const Profile *profile);

/* For one that has its object and offset. */
void location_find_symbol(Location *location);

/* Also adds a warning for each binary whose names are missing for a reason that can be mended. */
void name_locations(Profile *profile, const LoadOptions *options);
