/* The names of types, which are found without reading any member. C and C++ are written alike, with "struct",
 * "union" and "enum" but without "class", so that a type has one name in both. */
#pragma once

#include "binary/data_catalog.h"

typedef struct {
    const char *text;
    size_t split; /* where a variable's name would go, as between "int (*" and ")[4]" */
} TypeName;

/* A type without the typedefs and qualifiers around it. */
typedef struct {
    Dwarf_Die entry;
    Dwarf_Die namer; /* the same, or the typedef that names an anonymous struct, union or enum */
    int tag;         /* 0 for void */
} BareType;

/* That of an entry with a DW_AT_type, or of its origins. */
BareType bare_type_of(Dwarf_Die *owner);

bool tag_is_aggregate(int tag);
bool tag_is_pointer(int tag);

const TypeName *type_name(DataReader *reader, BareType *type);
const TypeName *type_name_of_array(DataReader *reader, const TypeName *element, uint64_t count);

/* The name with its scopes and without a keyword, to be freed. NULL if the entry has none. */
char *type_scoped_name(DataReader *reader, Dwarf_Die *entry);

enum { MAX_DIMENSIONS = 16 };

/* The outermost first, and 0 for an unknown one. Returns how many there are, which is at least 1. */
size_t array_dimensions(Dwarf_Die *array, uint64_t counts[MAX_DIMENSIONS]);
