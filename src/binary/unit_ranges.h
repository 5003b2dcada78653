/* Which DWARF unit describes the code at an address. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

/* A new array of the ranges from `code_start` on: ascending, and without overlaps. Where the file is damaged
 * it has those that could be read, and `is_sound` is false. */
GArray *unit_ranges_read(Dwarf *dwarf, uint64_t code_start, bool *is_sound);

/* `ranges` may be NULL. */
bool unit_ranges_find(const GArray *ranges, uint64_t address, Dwarf_Off *unit);
