/* Holds each distinct run of bytes once, so that equal ones are one pointer. For many long keys it is several
 * times faster than GLib's tables, which hash a byte at a time. */
#pragma once

#include "base/interner.h"

#include <string.h>

typedef struct ByteSet ByteSet;

ByteSet *byte_set_new(void);
void byte_set_free(ByteSet *set);

uint64_t hash_bytes(const void *bytes, size_t size);

/* Returns the set's own copy, which is aligned to 8 bytes and followed by a zero. */
const void *byte_set_add(ByteSet *set, const void *bytes, size_t size, uint64_t hash);

static inline const char *byte_set_add_text(ByteSet *set, const char *text)
{
    const size_t length = strlen(text);
    return byte_set_add(set, text, length, hash_bytes(text, length));
}
