/* Inclusive costs that count a sample once, however often its stack passes through the same thing.
 *
 * A counter stands for anything that a stack can pass through: a function, an instruction, one callee of a
 * call. A path is the sequence of counters that a stack passes, outermost first, and paths form a tree. A
 * counter's cost is that of the subtrees at which it occurs for the first time. */
#pragma once

#include "base/interner.h"
#include "profile/profile.h"

enum { EMPTY_PATH = 0 };

typedef struct {
    Interner paths;
    uint32_t event_count;
} Tally;

Tally tally_new(uint32_t event_count);
void tally_clear(Tally *tally);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

/* Returns `path` with `counter` after it. Counters are the caller's own dense numbers. */
uint32_t tally_extend(Tally *tally, uint32_t path, uint32_t counter);

void tally_add(Tally *tally, uint32_t path, uint32_t event, Cost cost);

/* Returns the costs of each counter in turn, one per event, for the caller to free. Call it once. */
Cost *tally_finish(Tally *tally, uint32_t counter_count);
