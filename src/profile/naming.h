/* Gives each distinct location its address and symbol. */
#pragma once

#include "profile/load.h"

/* Also adds a warning for each binary whose names are missing for a reason that can be mended. */
void name_locations(Profile *profile, const LoadOptions *options);
