/* Keeping the sampled binaries, so that a recording still has names after a rebuild or an upgrade.
 *
 * perf does that itself, but not with -z or --buildid-mmap. The copies go where perf would put them:
 * CACHE/PATH/ID/elf, with a link to that folder under CACHE/.build-id. */
#pragma once

#include "base/error.h"
#include "binary/store.h"

/* Copies those files of `binaries` that have a build id and are not in the cache yet. */
bool keep_binaries(const BinarySearch *search, const GPtrArray *binaries, GError **error);
