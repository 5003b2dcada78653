/* What a command needs a profile to hold. The less, the more samples merge into one row. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t columns;    /* COLUMN_BITs */
    bool stacks;         /* without, a row has only the frame that was sampled */
    bool branch_history; /* stacks start with the sample's branch records */

    /* What COLUMN_PAYLOAD holds; see profile/payloads.h. It must outlive the loading. */
    const struct PayloadNeeds *payloads;
} LoadNeeds;
