/* One compilation unit, for one thread, wherever its entries are: in the binary's own DWARF or, with split
 * DWARF, in a .dwo or .dwp file. */
#pragma once

#include "binary/debug_info.h"

typedef struct {
    DebugInfo *info;
    TextPool *texts;
    DebugSections *sections; /* the binary's */
    Dwarf_Die head;          /* in those sections: it has the line table and the folder of the compilation */
    Dwarf_Die root;          /* the parent of the entries; equals `head` unless a split unit was found */

    /* For a split unit only. */
    Dwarf *split;
    Bytes range_lists, location_lists;
    DebugSections *own_sections;
    ElfImage *own_image;
} DebugUnit;

/* `dwarf` is from `debug_info_open` with the same `end`. A missing split unit is only complained of. */
bool debug_unit_open(DebugUnit *unit, DebugInfo *info, Dwarf *dwarf, Dwarf_Off offset, DebugSection end);
void debug_unit_clear(DebugUnit *unit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DebugUnit, debug_unit_clear)

/* The unit's part of .debug_addr, and all that follows it. */
Bytes debug_unit_addresses(DebugUnit *unit);

/* Start with zeros. */
typedef struct {
    Dwarf_Addr start, end, base;
    ptrdiff_t next; /* negative after an error */
} EntryRange;

/* Steps through the addresses of an entry, leaving out those of discarded code. */
bool debug_unit_next_range(DebugUnit *unit, Dwarf_Die *entry, EntryRange *range);

/* An entry's own attribute; NULL or `otherwise` if it has none. */
const char *entry_string(Dwarf_Die *entry, unsigned name);
uint64_t entry_number(Dwarf_Die *entry, unsigned name, uint64_t otherwise);

/* `target` may be `entry`. */
bool entry_reference(Dwarf_Die *entry, unsigned name, Dwarf_Die *target);
