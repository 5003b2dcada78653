/* What keeps a profile of data types from being whole or exact, and what would help. Advice is added to
 * `warnings` as lines. */
#pragma once

#include "profile/profile.h"

/* `samples` maps each SharedObject to a number. Of those without DWARF, the largest are named. */
void count_for_object(GHashTable *samples, const SharedObject *object, uint64_t count);
void advise_on_dwarf(GHashTable *samples, GPtrArray *warnings);

/* The same for the samples whose type is unknown. But first comes the object with the most, if those
 * outnumber the `resolved` samples and DWARF would not help: it may be assembly, which has DWARF without
 * types. */
void advise_on_unknown_types(GHashTable *samples, uint64_t resolved, GPtrArray *warnings);

void advise_on_skid(const Profile *profile, GPtrArray *warnings);

/* On DWARF and skid, for every binary that has samples. */
void advise_on_types(const Profile *profile, GPtrArray *warnings);

/* Whether its samples name the instruction that caused them. */
bool event_is_precise(const Profile *profile, uint32_t event);
