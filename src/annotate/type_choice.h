/* Which of the sampled types a name on the command line means. */
#pragma once

#include "annotate/data_types.h"

/* Leaves only the types of that name, or else of that typedef. Fails if there is none, with the nearest names
 * or the first of the warnings, which must be those about unknown types. */
bool types_keep_named(TypeProfile *profile, const char *name, GError **error);
