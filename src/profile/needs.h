/* What a command needs a profile to hold. The less, the more samples merge into one row. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a row's cost adds up. */
typedef enum {
    COUNT_SAMPLES,
    COUNT_BRANCHES, /* each branch record, as one sample of period 1 at its target; without stacks */
    COUNT_WEIGHTS,  /* samples, with their weight (at least 1) as their period */
    COUNT_BLOCKS,   /* each timed block, as one sample at its end with its cycles as period; without stacks */
} Counting;

typedef struct {
    uint64_t columns;    /* COLUMN_BITs */
    bool stacks;         /* without, a row has only the frame that was sampled */
    bool blocks;         /* see profile/blocks.h */
    bool moments;        /* see profile/time_order.h */
    bool branch_history; /* stacks start with the sample's branch records */

    /* What COLUMN_PAYLOAD holds; see profile/payloads.h. It must outlive the loading. */
    const struct PayloadNeeds *payloads;
    struct StackGuide *guide; /* to be filled in, in place of whole stacks; see profile/guide.h */
    Counting counting;
    uint64_t time_quantum; /* for COLUMN_TIME_SLICE, in nanoseconds */
} LoadNeeds;
