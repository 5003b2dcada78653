/* Which data each sample touched: what its instruction says, made exact by its data address if it has one. */
#pragma once

#include "code/accesses.h"
#include "profile/profile.h"

/* What a profile needs, besides COLUMN_CODE, for data addresses to be used. */
#define DATA_ADDRESS_COLUMNS                                                                                 \
    (COLUMN_BIT(COLUMN_DATA) | COLUMN_BIT(COLUMN_DATA_ADDRESS) | COLUMN_BIT(COLUMN_CODE_ADDRESS))

/* Returns an array with the access of each context that has a row. The profile needs COLUMN_CODE. */
Access *sample_accesses_find(const Profile *profile, unsigned jobs, const Progress *progress);
