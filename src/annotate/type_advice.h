/* What keeps a profile of data types from being whole or exact, and what would help. Both add lines to
 * `warnings`. */
#pragma once

#include "profile/profile.h"

/* `samples` maps each SharedObject to the number of its samples whose code or DWARF was missing. */
void advise_on_dwarf(GHashTable *samples, GPtrArray *warnings);

void advise_on_skid(const Profile *profile, GPtrArray *warnings);

/* Whether its samples name the instruction that caused them. */
bool event_is_precise(const Profile *profile, uint32_t event);
