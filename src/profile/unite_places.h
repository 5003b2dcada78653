/* Makes the places that the loading threads found into the profile's locations, each of which is distinct.
 *
 * The places are dealt into shards by their page of code, and any thread takes a shard. So neighbours in the
 * code become neighbours in the profile, and what later goes through all locations finds their symbols in the
 * cache. */
#pragma once

#include "base/interner.h"
#include "profile/profile.h"

/* Clears each table of `places`, and gives in `locations` a new array with the location of each of its ids.
 */
void unite_places(Profile *profile, Interner **places, uint32_t **locations, size_t count, unsigned jobs);
