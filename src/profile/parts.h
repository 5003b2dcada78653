/* Loads a combined recording: a few parts at a time are loaded side by side, added to the whole in their
 * order, and freed. So memory grows with the distinct stacks of all, and not with the number of parts. */
#pragma once

#include "profile/load.h"

/* Fills in a profile that has only its events and columns. */
bool load_parts(Profile *whole, const LoadOptions *options, BinaryStore *binaries, GError **error);
