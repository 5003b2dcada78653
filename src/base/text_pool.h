/* Holds each distinct text once, so that equal texts are one pointer. It is thread-safe. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct TextPool TextPool;

TextPool *text_pool_new(void);
void text_pool_free(TextPool *pool);

/* The result lives as long as the pool. */
const char *text_pool_add(TextPool *pool, const char *text);

/* The same for any bytes, as in base/byte_set.h. */
const void *text_pool_add_bytes(TextPool *pool, const void *bytes, size_t size, uint64_t hash);
