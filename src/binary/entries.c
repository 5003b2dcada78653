#include "binary/entries.h"

#include "binary/debug_unit.h"

#include <dwarf.h>

enum { MAX_ORIGINS = 16, LANGUAGE_C17 = 0x2c };

bool entry_walk(Dwarf_Die *root, EntryVisitor *visit, void *context)
{
    Dwarf_Die path[MAX_ENTRY_DEPTH];
    const char *reached = root->addr;
    unsigned depth = 0;
    for (int status = dwarf_child(root, path); status >= 0;) {
        if (status > 0 && !depth--)
            return true;
        Dwarf_Die *entry = &path[depth];
        if (status == 0) {
            /* A damaged DW_AT_sibling can lead back into the children. */
            if ((const char *)entry->addr <= reached)
                return false;
            reached = entry->addr;
            if (visit(context, entry, depth) && depth + 1 < MAX_ENTRY_DEPTH &&
                dwarf_child(entry, entry + 1) == 0) {
                depth++;
                continue;
            }
        }
        status = dwarf_siblingof(entry, entry);
    }
    return false;
}

bool entry_to_origin(Dwarf_Die *entry, unsigned *steps)
{
    const unsigned name =
        dwarf_hasattr(entry, DW_AT_abstract_origin) ? DW_AT_abstract_origin : DW_AT_specification;
    Dwarf_Die origin;
    if (++*steps > MAX_ORIGINS || !entry_reference(entry, name, &origin))
        return false;
    *entry = origin;
    return true;
}

bool entry_to_owner(Dwarf_Die *entry, unsigned name)
{
    for (unsigned steps = 0; !dwarf_hasattr(entry, name);)
        if (!entry_to_origin(entry, &steps))
            return false;
    return true;
}

bool entry_has_code(Dwarf_Die *entry)
{
    return dwarf_hasattr(entry, DW_AT_low_pc) || dwarf_hasattr(entry, DW_AT_ranges);
}

uint64_t entry_language(Dwarf_Die *entry)
{
    Dwarf_Die root;
    return dwarf_diecu(entry, &root, NULL, NULL) ? entry_number(&root, DW_AT_language, 0) : 0;
}

bool language_is_c(uint64_t language)
{
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11 || language == LANGUAGE_C17;
}

uint64_t number_hash(uint64_t hash, uint64_t number)
{
    hash = ((hash ^ number) + 1) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

uint64_t name_hash(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = number_hash(hash, (uint8_t)*text);
    return hash;
}
