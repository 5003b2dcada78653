/* Blocks: the stretches of code between two taken branches, as a sample's branch records give them.
 *
 * A block runs from the older record's target to this record's source, and the record's cycles are its own.
 */
#pragma once

#include "perfdata/branch.h"
#include "perfdata/sample.h"
#include "profile/locator.h"

/* Goes through one sample's blocks, newest first. */
typedef struct {
    Cursor cursor;
    bool is_complete; /* every taken branch was recorded, so that the code between two ran straight */
    bool has_older;
    Branch older;

    Branch branch;  /* the one that ends the block */
    uint64_t start; /* 0 where it is not known */
} BlockReader;

/* `perf record --call-graph lbr` keeps calls where the branch records would be. */
bool event_has_branch_records(const Event *event);

BlockReader block_reader_new(const Sample *sample, bool swapped);
bool block_reader_next(BlockReader *reader);

/* One loading thread's distinct blocks. */
Interner blocks_new(void);
void blocks_add(Interner *blocks, Locator *locator, uint32_t context, BlockReader reader);

/* Appends them to the profile's. The two arrays give the profile's index for each of the thread's. */
void blocks_merge(Profile *profile, const Interner *blocks, const uint32_t *locations,
                  const uint32_t *contexts);
