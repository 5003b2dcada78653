/* How places are named, for the families whose keys name another place than the sampled one. */
#pragma once

#include "query/keys.h"

/* The detail of a marked value starts with a CpuMode or MARK_UNMAPPED, and flags follow. From MARK_BITS on,
 * it only keeps values apart. */
enum {
    MARK_UNMAPPED = CPU_MODES,
    MARK_MASK = 0xff,
    INLINED = 1 << 8,
    UNPLACED = 1 << 9, /* its offset is not known */
    WHOLE = 1 << 10,   /* it stands for all of a function, so it has no offset */
    MARK_BITS = 16,
};

/* The detail of a value of `line_key`: what its text is. */
enum { LINE_OF_FILE, OFFSET_IN_SYMBOL, ADDRESS_IN_OBJECT, SOMEWHERE_IN_SYMBOL };

/* Formats a value of `symbol_key`: a mark, and then a function or else an address. */
void key_format_symbol(GString *to, const Key *key, KeyValue value, NameStyle names);

/* Formats a value of `offset_key`: the same, with "+0x1f" after a name. */
void key_format_offset(GString *to, const Key *key, KeyValue value, NameStyle names);

void key_format_line(GString *to, const Key *key, KeyValue value, NameStyle names);

extern const Key *const offset_key;

/* For a column that holds a location. */
static inline const Frame *frame_in_column(const KeyScope *scope, uint32_t context, Column column)
{
    return &scope->frames->frames[profile_column(scope->profile, context, column)];
}
