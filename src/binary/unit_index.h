/* What one walk over a unit finds: its functions, its variables of fixed address, and names that other units
 * may know only by a declaration. An entry is given as its unit's number and its distance from the root. */
#pragma once

#include "binary/data_catalog.h"

enum { ENTRY_DISTANCE_BITS = 40, MAX_INDEXED_UNITS = 1 << (64 - ENTRY_DISTANCE_BITS) };

/* All zeros is an empty one. */
typedef struct {
    GArray *items[INDEX_KINDS]; /* of SortItem, in the order of the file; NULL for none */
    GArray *starts;             /* of SortItem: where a range of code starts, and its place in `ends` */
    GArray *ends;               /* of SortItem: where it ends, and the function's entry */
} UnitIndex;

/* Returns false if the unit is damaged; what came before the damage is kept. */
bool unit_index_read(UnitIndex *index, DebugUnit *unit, uint64_t number);
void unit_index_clear(UnitIndex *index);

bool unit_index_function_at(const UnitIndex *index, uint64_t address, uint64_t *entry);

/* The index of the first item with the greatest key that is not above `key`, or `count`. */
size_t first_of_nearest_key(const SortItem *items, size_t count, uint64_t key);
