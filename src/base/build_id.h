/* The hash by which a linker names one build of a binary. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* perf keeps the first 20 bytes of a longer id, and old versions pad a shorter one with zeros. So ids are
 * held cut and padded to that length. */
enum { BUILD_ID_MAX = 20 };

typedef struct {
    uint8_t bytes[BUILD_ID_MAX];
    uint8_t size; /* 0 when there is none */
} BuildId;

static inline BuildId build_id_from(const void *bytes, size_t size)
{
    BuildId id = {.size = size < BUILD_ID_MAX ? (uint8_t)size : BUILD_ID_MAX};
    memcpy(id.bytes, bytes, id.size);
    return id;
}

static inline bool build_id_equal(const BuildId *a, const BuildId *b)
{
    return memcmp(a->bytes, b->bytes, BUILD_ID_MAX) == 0;
}

/* Whether a file's own id is the recorded one. Some versions of perf pad an id with whatever follows it. */
static inline bool build_id_matches(const BuildId *recorded, const BuildId *own)
{
    return own->size && own->size <= recorded->size && memcmp(recorded->bytes, own->bytes, own->size) == 0;
}

typedef struct {
    char text[2 * BUILD_ID_MAX + 1];
} BuildIdHex;

static inline BuildIdHex build_id_hex(const BuildId *id)
{
    BuildIdHex hex = {{0}};
    for (size_t i = 0; i < id->size; i++) {
        hex.text[2 * i] = "0123456789abcdef"[id->bytes[i] >> 4];
        hex.text[2 * i + 1] = "0123456789abcdef"[id->bytes[i] & 15];
    }
    return hex;
}
