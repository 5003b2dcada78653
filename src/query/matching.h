/* What makes a key's value on one side the same as one on the other, although the program was rebuilt.
 *
 * Addresses and build ids mean nothing across builds, so values are matched by their texts, after these are
 * rid of what a rebuild changes: see docs/diff.md. */
#pragma once

#include "query/keys.h"
#include "query/significance.h"

typedef struct Matching Matching;

/* The frames are those of each side's whole profile, and must outlive the result. Only the contexts of
 * these events get values. */
Matching *matching_new(const FrameSet *const frames[SIDES], const uint32_t events[SIDES], NameStyle names);
void matching_free(Matching *matching);

/* A key that stands for `key` on one side, and belongs to the matching. Its values have only a number, which
 * is equal on both sides for those that match. It is for one thread. */
const Key *matching_key(Matching *matching, Side side, const Key *key);

/* The text of such a number, not yet safe for a terminal. Ask once both sides have been grouped. */
const char *matching_text(const Matching *matching, uint64_t number);

/* The shared objects that changed their name: the later name, by the earlier. */
GHashTable *matching_renames(const Matching *matching);
