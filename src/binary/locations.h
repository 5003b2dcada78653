/* DWARF's location lists and expressions, reduced to the forms that say where a variable is: a base plus a
 * constant. Anything else, such as a computed or a constant value, is left out.
 *
 * libdw would keep every expression that it parses, and cannot find a split unit's lists here. */
#pragma once

#include "binary/debug_unit.h"
#include "binary/variables.h"

/* Beside registers and BASE_CFA. */
enum { BASE_FRAME = BASE_CFA + 1, BASE_ZERO, BASE_THREAD, BASE_UNKNOWN };

typedef struct {
    uint64_t start, end; /* of the code; everything, for a single expression */
    PlaceKind kind;
    uint32_t base;
    uint64_t offset;
    uint32_t piece_offset, piece_size;
} Location;

/* What all of a unit's locations are read with. */
typedef struct {
    DebugUnit *unit;
    Bytes lists, addresses;
    Dwarf_Addr lowest_address;
    uint64_t list_table; /* where DW_FORM_loclistx counts from */
    Dwarf_Half version;
    uint8_t address_size, offset_size;
    bool swapped;
} LocationReader;

LocationReader location_reader(DebugUnit *unit);

typedef struct {
    const LocationReader *reader;
    bool is_single; /* one expression, for the whole scope */
    Cursor list, expression;
    uint64_t base, start, end, piece_bits;
} LocationList;

/* False if the entry has no such attribute. */
bool location_list_open(LocationList *list, const LocationReader *reader, Dwarf_Die *entry, unsigned name);

/* Steps through each piece in each range of code. */
bool location_list_next(LocationList *list, Location *location);
