#include "binary/unit_index.h"

#include "binary/entries.h"
#include "binary/locations.h"

#include <dwarf.h>

typedef struct {
    UnitIndex *index;
    LocationReader locations;
    uint64_t number;
    bool is_c;
    Dwarf_Die definition, declaration;    /* of a type unit's type, if GCC wrote it outside its scopes */
    uint64_t scopes[MAX_ENTRY_DEPTH + 1]; /* by depth, the hash of a prefix such as "std::" */
} Walk;

static void append(GArray **items, uint64_t key, uint64_t value)
{
    if (!*items)
        *items = g_array_new(false, false, sizeof(SortItem));
    g_array_append_vals(*items, &(SortItem){key, value}, 1);
}

static void add_entry(const Walk *walk, GArray **items, uint64_t key, const Dwarf_Die *entry)
{
    const uint64_t distance = (uint64_t)((char *)entry->addr - (char *)walk->locations.unit->root.addr);
    append(items, key, walk->number << ENTRY_DISTANCE_BITS | distance);
}

static void add_prototype(Walk *walk, Dwarf_Die *entry)
{
    const char *name = entry_string(entry, DW_AT_name), *symbol = entry_string(entry, DW_AT_linkage_name);
    /* GCC declares its built-in functions without their types. */
    if (name && !g_str_has_prefix(name, "__builtin_"))
        add_entry(walk, &walk->index->items[INDEX_PROTOTYPES], name_hash(0, symbol ? symbol : name), entry);
}

static void add_function(Walk *walk, Dwarf_Die *entry)
{
    UnitIndex *index = walk->index;
    if (dwarf_hasattr(entry, DW_AT_external))
        add_prototype(walk, entry);
    if (!entry_has_code(entry))
        return;
    for (EntryRange range = {0}; debug_unit_next_range(walk->locations.unit, entry, &range);) {
        if (range.start >= range.end)
            continue;
        add_entry(walk, &index->ends, range.end, entry);
        append(&index->starts, range.start, index->ends->len - 1);
    }
}

/* With split DWARF, GCC gives a thread-local's address where its offset belongs. */
static uint64_t thread_offset(DebugUnit *unit, uint64_t given)
{
    const uint64_t block = debug_sections_image(unit->sections)->thread_block_address;
    const char *producer = unit->split ? entry_string(&unit->root, DW_AT_producer) : NULL;
    return producer && g_str_has_prefix(producer, "GNU ") && given >= block ? given - block : given;
}

static void add_unplaced(Walk *walk, Dwarf_Die *entry)
{
    const char *symbol = entry_string(entry, DW_AT_linkage_name);
    symbol = symbol ? symbol : entry_string(entry, DW_AT_name);
    if (symbol)
        add_entry(walk, &walk->index->items[INDEX_UNPLACED], name_hash(0, symbol), entry);
}

static void add_variable(Walk *walk, Dwarf_Die *entry)
{
    LocationList list;
    Location location;
    if (!location_list_open(&list, &walk->locations, entry, DW_AT_location) || !list.is_single ||
        !location_list_next(&list, &location) || location.kind != PLACE_MEMORY || location.piece_size)
        return;
    /* Linkers leave 0 for what they discard. */
    if (location.base == BASE_ZERO && location.offset)
        add_entry(walk, &walk->index->items[INDEX_GLOBALS], location.offset, entry);
    else if (location.base == BASE_THREAD)
        add_entry(walk, &walk->index->items[INDEX_THREAD_LOCALS],
                  thread_offset(walk->locations.unit, location.offset), entry);
}

static void add_aggregate(Walk *walk, Dwarf_Die *entry, unsigned depth)
{
    const char *name = entry_string(entry, DW_AT_name);
    const uint64_t hash = name_hash(walk->scopes[depth], name ? name : "{unnamed type}");
    if (name && dwarf_hasattr(entry, DW_AT_byte_size) && !dwarf_hasattr(entry, DW_AT_declaration) &&
        !dwarf_hasattr(entry, DW_AT_specification))
        add_entry(walk, &walk->index->items[INDEX_DEFINITIONS], hash, entry);
    else if (entry->addr == walk->declaration.addr)
        add_entry(walk, &walk->index->items[INDEX_DEFINITIONS], hash, &walk->definition);
    walk->scopes[depth + 1] = name_hash(hash, "::");
}

static bool visit(void *context, Dwarf_Die *entry, unsigned depth)
{
    Walk *walk = context;
    switch (dwarf_tag(entry)) {
    case DW_TAG_variable:
        if (dwarf_hasattr(entry, DW_AT_location))
            add_variable(walk, entry);
        else if (!depth || dwarf_hasattr(entry, DW_AT_external))
            add_unplaced(walk, entry);
        return false;
    case DW_TAG_subprogram:
        add_function(walk, entry);
        /* What a function defines completes no declaration outside it. */
        walk->scopes[depth + 1] = name_hash(0, "()");
        return true;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        add_aggregate(walk, entry, depth);
        return !walk->is_c;
    case DW_TAG_namespace: {
        const char *name = entry_string(entry, DW_AT_name);
        walk->scopes[depth + 1] =
            name_hash(name_hash(walk->scopes[depth], name ? name : "(anonymous namespace)"), "::");
        return true;
    }
    case DW_TAG_lexical_block:
    case DW_TAG_module:
        walk->scopes[depth + 1] = walk->scopes[depth];
        return true;
    default:
        return false;
    }
}

bool unit_index_read(UnitIndex *index, DebugUnit *unit, uint64_t number)
{
    Walk walk = {index, location_reader(unit), number, .is_c = language_is_c(entry_language(&unit->root))};
    if (dwarf_tag(&unit->root) == DW_TAG_type_unit &&
        dwarf_cu_info(unit->root.cu, NULL, NULL, NULL, &walk.definition, NULL, NULL, NULL) == 0)
        entry_reference(&walk.definition, DW_AT_specification, &walk.declaration);
    const bool is_sound = entry_walk(&unit->root, visit, &walk);
    if (index->starts)
        sort_by_key((void *)index->starts->data, index->starts->len);
    return is_sound;
}

void unit_index_clear(UnitIndex *index)
{
    for (IndexKind kind = 0; kind < INDEX_KINDS; kind++)
        g_clear_pointer(&index->items[kind], g_array_unref);
    g_clear_pointer(&index->starts, g_array_unref);
    g_clear_pointer(&index->ends, g_array_unref);
}

size_t first_of_nearest_key(const SortItem *items, size_t count, uint64_t key)
{
    const size_t at = first_key_from(items, count, key);
    if (at < count && items[at].key == key)
        return at;
    return at ? first_key_from(items, at, items[at - 1].key) : count;
}

bool unit_index_function_at(const UnitIndex *index, uint64_t address, uint64_t *entry)
{
    if (!index->starts)
        return false;
    const SortItem *starts = (void *)index->starts->data;
    const size_t at = first_of_nearest_key(starts, index->starts->len, address);
    if (at == index->starts->len)
        return false;
    const SortItem end = g_array_index(index->ends, SortItem, starts[at].value);
    *entry = end.value;
    return address < end.key;
}
