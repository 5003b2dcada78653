/* Moving among DWARF entries in ways that end, whatever the file says. */
#pragma once

#include <elfutils/libdw.h>

enum { MAX_ENTRY_DEPTH = 512 };

/* Returns whether to visit the entry's children. `depth` is 0 for those of the root. */
typedef bool EntryVisitor(void *context, Dwarf_Die *entry, unsigned depth);

/* Visits what is below `root`, in the order of the file and each entry once. False if it met damage. */
bool entry_walk(Dwarf_Die *root, EntryVisitor *visit, void *context);

/* Moves `entry` to what it is an instance or the definition of. `steps` starts at 0, and ends cycles. */
bool entry_to_origin(Dwarf_Die *entry, unsigned *steps);

/* Moves `entry` through its origins to the first that has the attribute, which may be itself. */
bool entry_to_owner(Dwarf_Die *entry, unsigned name);

bool entry_has_code(Dwarf_Die *entry);

/* That of the entry's unit, or 0. */
uint64_t entry_language(Dwarf_Die *entry);
bool language_is_c(uint64_t language);

/* Goes on from the hash of the text before, or from 0. */
uint64_t name_hash(uint64_t hash, const char *text);
uint64_t number_hash(uint64_t hash, uint64_t number);
