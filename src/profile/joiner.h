/* Adds up the profiles of a combined recording's parts. What they have in common is held once: a binary's
 * object, a location, a stack, a row. Nothing in the whole points into a part's profile. */
#pragma once

#include "profile/needs.h"
#include "profile/profile.h"

typedef struct Joiner Joiner;

Joiner *joiner_new(Profile *whole, const LoadNeeds *needs);

/* `shift` is added to the times of `profile`, a part. For time slices, it must have COLUMN_TIME. */
void joiner_add(Joiner *joiner, const Profile *profile, uint64_t shift);

/* Gives the whole its tables, and frees the joiner. */
void joiner_finish(Joiner *joiner, unsigned jobs);
