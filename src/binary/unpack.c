#include "binary/unpack.h"

#include "base/exhaustion.h"
#include "base/inflation.h"

#define ZLIB_CONST
#include <glib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    LARGEST_XZ_MEMORY = 256 << 20 /* four times what -9 needs */,
    USUAL_RATIO = 8,
    GZIP_WINDOW = 16 + MAX_WBITS
};

typedef enum { UNPACKED, NEEDS_ROOM, DAMAGED } Outcome;

/* `size` is the room at first, and then what was written. */
typedef Outcome Unpacker(Bytes packed, uint8_t *to, size_t *size);

static Outcome unpack_xz(Bytes packed, uint8_t *to, size_t *size)
{
    uint64_t memory = LARGEST_XZ_MEMORY;
    size_t read = 0, room = *size;
    *size = 0;
    const lzma_ret result =
        lzma_stream_buffer_decode(&memory, 0, NULL, packed.data, &read, packed.size, to, size, room);
    if (result == LZMA_MEM_ERROR)
        end_out_of_memory();
    if (result == LZMA_OK)
        return UNPACKED;
    return result == LZMA_BUF_ERROR ? NEEDS_ROOM : DAMAGED;
}

static Outcome unpack_zstd(Bytes packed, uint8_t *to, size_t *size)
{
    *size = ZSTD_decompress(to, *size, packed.data, packed.size);
    if (ZSTD_getErrorCode(*size) == ZSTD_error_memory_allocation)
        end_out_of_memory();
    if (!ZSTD_isError(*size))
        return UNPACKED;
    return ZSTD_getErrorCode(*size) == ZSTD_error_dstSize_tooSmall ? NEEDS_ROOM : DAMAGED;
}

static Outcome unpack_gzip(Bytes packed, uint8_t *to, size_t *size)
{
    z_stream stream = {.next_in = packed.data, .avail_in = packed.size, .avail_out = *size};
    stream.next_out = to;
    if (inflateInit2(&stream, GZIP_WINDOW) == Z_MEM_ERROR)
        end_out_of_memory();
    const int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    *size = stream.total_out;
    if (result == Z_STREAM_END)
        return UNPACKED;
    return stream.avail_out ? DAMAGED : NEEDS_ROOM;
}

static Unpacker *unpacker_for(Bytes bytes)
{
    static const struct {
        const char *magic;
        Unpacker *unpacker;
    } formats[] = {{"\3757zXZ", unpack_xz}, {"\x28\xb5\x2f\xfd", unpack_zstd}, {"\x1f\x8b", unpack_gzip}};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const size_t length = strlen(formats[i].magic);
        if (bytes.size > length && memcmp(bytes.data, formats[i].magic, length) == 0)
            return formats[i].unpacker;
    }
    return NULL;
}

bool is_packed(Bytes bytes)
{
    return unpacker_for(bytes) != NULL;
}

Bytes unpack(Bytes packed, bool *is_past_limit)
{
    Unpacker *unpacker = unpacker_for(packed);
    Outcome outcome = unpacker ? NEEDS_ROOM : DAMAGED;
    const size_t limit = MIN(inflation_limit(packed.size, BINARY_RATIO), UINT32_MAX);
    for (size_t room = 0; outcome == NEEDS_ROOM && room < limit;) {
        room = MIN(MAX((uint64_t)packed.size * USUAL_RATIO, 2 * (uint64_t)room), limit);
        g_autofree uint8_t *bytes = g_malloc(room);
        size_t size = room;
        outcome = unpacker(packed, bytes, &size);
        if (outcome == UNPACKED)
            return (Bytes){g_steal_pointer(&bytes), size};
    }
    *is_past_limit = outcome == NEEDS_ROOM;
    return (Bytes){0};
}
