/* Deferred call chains. Since Linux 6.19 a sample's chain may end in a cookie, and the user's part follows
 * in a record of its own when the thread leaves the kernel. The scan keeps those, so that any thread can join
 * the two. The kernel makes a cookie from a processor's number and a count, so it is unique in a recording.
 */
#pragma once

#include "base/cursor.h"

typedef struct DeferredChains DeferredChains;

/* The kernel keeps a deferred chain in one page. */
enum { MAX_DEFERRED_DEPTH = 510 };

DeferredChains *deferred_chains_new(void);
void deferred_chains_free(DeferredChains *chains);
void deferred_chains_add(DeferredChains *chains, Cursor body);

/* Addresses in the file's byte order. Empty if the record never came. */
Bytes deferred_chains_find(const DeferredChains *chains, uint64_t cookie);
