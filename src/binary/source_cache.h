/* The chains that were found for one binary's addresses. It is thread-safe. */
#pragma once

#include "base/sort.h"
#include "binary/sources.h"

typedef struct SourceCache SourceCache;

SourceCache *source_cache_new(void);
void source_cache_free(SourceCache *cache);

/* The binary's own, which lives as long as it does. */
SourceCache *binary_source_cache(Binary *binary);

/* In both, an item's key is an address and its value is an index into `requests`. */

/* Answers what it can, and moves the other items to the front. Returns how many those are. */
size_t source_cache_answer(SourceCache *cache, SortItem *items, size_t count, SourceRequest *requests);

/* Keeps the requests' answers, and takes over `frames`, which they point into. */
void source_cache_add(SourceCache *cache, const SortItem *items, size_t count, const SourceRequest *requests,
                      SourceFrame *frames);
