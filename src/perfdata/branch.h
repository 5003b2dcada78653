/* The records of a sample's branch stack. They come newest first. */
#pragma once

#include "base/cursor.h"

#include <glib.h>

enum {
    BRANCH_MISPREDICTED = 1 << 0, /* with neither of these two, the processor does not tell */
    BRANCH_PREDICTED = 1 << 1,
    BRANCH_IN_TRANSACTION = 1 << 2,
    BRANCH_ABORTS = 1 << 3,
};

typedef struct {
    uint64_t source, target;
    uint16_t cycles; /* since the branch before; 0 if not counted */
    uint8_t flags;
} Branch;

/* Takes the next record from a cursor over `Sample.branches`. Returns false after the last. */
static inline bool branch_next(Cursor *cursor, Branch *branch)
{
    enum { FLAG_BITS = 4, CYCLE_BITS = 16 };
    branch->source = cursor_u64(cursor);
    branch->target = cursor_u64(cursor);
    const uint64_t fields = cursor_u64(cursor);
    /* These are C bit fields, which a big-endian machine fills from the top. */
    const bool from_top = cursor->swapped == (G_BYTE_ORDER == G_LITTLE_ENDIAN);
    branch->cycles = fields >> (from_top ? 64 - FLAG_BITS - CYCLE_BITS : FLAG_BITS);
    branch->flags = 0;
    for (unsigned bit = 0; bit < FLAG_BITS; bit++)
        branch->flags |= (fields >> (from_top ? 63 - bit : bit) & 1) << bit;
    return !cursor->overrun;
}
