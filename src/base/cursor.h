/* Checked reading of bytes that came from a file.
 *
 * A read past the end yields zeros and marks the cursor as overrun, for good. So a parser reads a whole
 * structure and checks once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

typedef struct {
    const uint8_t *at, *end;
    bool swapped; /* the writer's byte order is not ours */
    bool overrun;
} Cursor;

static inline uint16_t load_u16(const uint8_t *at, bool swapped)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t load_u32(const uint8_t *at, bool swapped)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t load_u64(const uint8_t *at, bool swapped)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return swapped ? __builtin_bswap64(value) : value;
}

static inline Cursor cursor_over(Bytes bytes, bool swapped)
{
    return (Cursor){bytes.data, bytes.data ? bytes.data + bytes.size : NULL, swapped, false};
}

static inline size_t cursor_left(const Cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

/* Returns the next `size` bytes, or NULL if there are fewer. */
static inline const uint8_t *cursor_take(Cursor *cursor, uint64_t size)
{
    const uint8_t *start = cursor->at;
    if (__builtin_expect(size > cursor_left(cursor) || !start, 0)) {
        cursor->at = cursor->end;
        cursor->overrun = true;
        return NULL;
    }
    cursor->at += size;
    return start;
}

/* Takes `count` items of `size` bytes each; the result is empty if they are not all there. */
static inline Bytes cursor_array(Cursor *cursor, uint64_t count, uint64_t size)
{
    uint64_t total;
    const uint8_t *data =
        cursor_take(cursor, __builtin_mul_overflow(count, size, &total) ? UINT64_MAX : total);
    return (Bytes){data, data ? total : 0};
}

static inline uint8_t cursor_u8(Cursor *cursor)
{
    const uint8_t *at = cursor_take(cursor, 1);
    return at ? *at : 0;
}

static inline uint16_t cursor_u16(Cursor *cursor)
{
    const uint8_t *at = cursor_take(cursor, 2);
    return at ? load_u16(at, cursor->swapped) : 0;
}

static inline uint32_t cursor_u32(Cursor *cursor)
{
    const uint8_t *at = cursor_take(cursor, 4);
    return at ? load_u32(at, cursor->swapped) : 0;
}

static inline uint64_t cursor_u64(Cursor *cursor)
{
    const uint8_t *at = cursor_take(cursor, 8);
    return at ? load_u64(at, cursor->swapped) : 0;
}

/* A number of 1, 2, 4 or 8 bytes. Any other size overruns. */
static inline uint64_t cursor_unsigned(Cursor *cursor, size_t size)
{
    switch (size) {
    case 1:
        return cursor_u8(cursor);
    case 2:
        return cursor_u16(cursor);
    case 4:
        return cursor_u32(cursor);
    case 8:
        return cursor_u64(cursor);
    default:
        cursor_take(cursor, UINT64_MAX);
        return 0;
    }
}

/* Seven bits to a byte, the lowest first. Bits beyond 64 are dropped. */
static inline uint64_t cursor_leb128(Cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = cursor_u8(cursor);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static inline uint64_t cursor_uleb128(Cursor *cursor)
{
    return cursor_leb128(cursor, false);
}

static inline int64_t cursor_sleb128(Cursor *cursor)
{
    return (int64_t)cursor_leb128(cursor, true);
}

/* Takes a string and its NUL. Without a NUL the cursor overruns, and the result is "". */
static inline const char *cursor_string(Cursor *cursor)
{
    size_t left = cursor_left(cursor);
    const uint8_t *text = cursor_take(cursor, (left ? strnlen((const char *)cursor->at, left) : 0) + 1);
    return text ? (const char *)text : "";
}

/* Returns a cursor over `size` bytes at `offset`, which is overrun if they are not all in `bytes`. */
static inline Cursor cursor_within(Bytes bytes, uint64_t offset, uint64_t size, bool swapped)
{
    Cursor whole = cursor_over(bytes, swapped);
    cursor_take(&whole, offset);
    Cursor part = cursor_over(cursor_array(&whole, size, 1), swapped);
    part.overrun = whole.overrun;
    return part;
}
