/* Inflates and indexes the debug information that a function's annotation will need, while the samples are
 * folded. One thread has to do most of that, and the others would otherwise wait for it.
 *
 * It looks only in binaries that the recording's header lists as sampled, and changes no result. */
#pragma once

#include "profile/profile.h"

typedef struct ReadAhead ReadAhead;

/* For a profile that has its machine. `function` is a symbol's raw name. May return NULL. */
ReadAhead *read_ahead_start(const Profile *profile, const char *function);

/* Waits for it. */
void read_ahead_finish(ReadAhead *ahead);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReadAhead, read_ahead_finish)
