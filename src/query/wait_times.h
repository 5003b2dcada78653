/* A wait lasts, so a range of time can hold a part of it. Only that part counts. */
#pragma once

#include "perfdata/recording.h"
#include "profile/profile.h"
#include "query/lists.h"

/* WAIT_NONE for a context of any other event. */
static inline WaitKind context_wait_kind(const Profile *profile, uint32_t context)
{
    return event_at(&profile->recording->header.events, profile_column(profile, context, COLUMN_EVENT))->wait;
}

static inline bool profile_has_waits(const Profile *profile)
{
    return event_list_has_waits(&profile->recording->header.events);
}

/* Cuts a wait down to its time within the spans, which are in order and apart. Returns whether any is left.
 */
bool wait_clip(Moment *wait, const NumberRange *spans, size_t count);
