/* What to call the data that an access touches. */
#pragma once

#include "binary/types.h"
#include "code/accesses.h"

/* Whether a member has a byte at `offset`. An array at the end of its type may be longer than it says. */
static inline bool member_holds(const DataType *type, const DataMember *member, uint64_t offset)
{
    return offset >= member->offset &&
           (offset - member->offset < member->size ||
            (member->type->is_open_ended && type->is_open_ended &&
             (type->kind == TYPE_UNION || member == &type->members[type->member_count - 1])));
}

/* These append text that is not yet safe for a terminal. */

/* A path such as "items[2].price", or "no field". Of a union's members it takes those that fit the
 * access best, as in "price|note", since nothing tells which was meant. The access must be resolved. */
void access_append_field(GString *to, const Access *access);

/* The type's name, or why there is none, as in "(stack operation)". */
void access_append_type(GString *to, const Access *access);

/* The same, followed by the offset and the field: "struct order +0x10 (links.previous)". */
void access_append_place(GString *to, const Access *access);
