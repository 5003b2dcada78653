/* Which data each sample touched: what its instruction says, made exact by its data address if it has one. */
#pragma once

#include "code/accesses.h"
#include "profile/profile.h"

/* What a profile needs, besides COLUMN_CODE, for data addresses to be used. */
#define DATA_ADDRESS_COLUMNS                                                                                 \
    (COLUMN_BIT(COLUMN_DATA) | COLUMN_BIT(COLUMN_DATA_ADDRESS) | COLUMN_BIT(COLUMN_CODE_ADDRESS))

/* The location that a row's samples hit. COLUMN_CODE slows loading, and is needed only where a filter may
 * take frames off the stacks. */
static inline uint32_t sampled_location(const Profile *profile, const ProfileRow *row)
{
    return profile_has_column(profile, COLUMN_CODE)
               ? (uint32_t)profile_column(profile, row->context, COLUMN_CODE)
               : profile->nodes[row->stack].location;
}

/* Returns an array with the access of each row. */
Access *sample_accesses_find(const Profile *profile, unsigned jobs, const Progress *progress);

/* The same for each context, of a profile with COLUMN_CODE. */
Access *context_accesses_find(const Profile *profile, unsigned jobs);
