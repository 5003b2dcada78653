#include "binary/variables.h"

#include "binary/binary_internal.h"
#include "binary/entries.h"
#include "binary/locations.h"
#include "binary/type_reader.h"
#include "binary/unit_index.h"

#include <dwarf.h>

const char *variables_remedy(Binary *binary)
{
    if (debug_info_sections(binary_debug_info(binary)))
        return NULL;
    switch (binary_identity(binary)->kind) {
    case BINARY_KERNEL:
    case BINARY_MODULE:
    case BINARY_VDSO:
        return "install the kernel's debug package, or give -k a vmlinux built with CONFIG_DEBUG_INFO";
    case BINARY_ELF:
        return binary_image(binary, ELF_CODE) ? "build it with -g, install its debug package (-dbgsym, "
                                                "-debuginfo), or set DEBUGINFOD_URLS"
                                              : binary_status_remedy(binary_status(binary));
    default:
        return "code that is generated at run time has none";
    }
}

typedef struct {
    Binary *const *all;
    size_t count;
} Binaries;

static void inflate_section(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Binaries *binaries = context;
    /* Binaries alternate, so that the largest section of each is started early. */
    DebugSections *sections = debug_info_sections(binary_debug_info(binaries->all[index % binaries->count]));
    if (sections)
        debug_section(sections, (DebugSection)(index / binaries->count));
}

void variables_prepare(Binary *const *binaries, size_t count, unsigned jobs)
{
    parallel_for(MIN(jobs, MAX_JOBS), count * DATA_SECTIONS, inflate_section, &(Binaries){binaries, count});
}

static const char *name_of(Dwarf_Die entry)
{
    return entry_to_owner(&entry, DW_AT_name) ? entry_string(&entry, DW_AT_name) : NULL;
}

/* A block or an inlined call. Its ranges are read when a variable first needs them. */
typedef struct {
    Dwarf_Die entry;
    uint16_t calls;
} Block;

typedef struct {
    DataReader *reader;
    LocationReader locations;
    uint64_t shift;
    GArray *frame_bases; /* of Location */
    GArray *places;
    GArray *ranges; /* of CodeRange: those of the entry at `ranges_of` */
    const void *ranges_of;
    uint32_t variable_count;
    uint64_t steps; /* lists may be shared and multiplied, so their size is no bound */
    Block blocks[MAX_ENTRY_DEPTH + 1];
} Collector;

enum { MAX_STEPS = 64 * MAX_VARIABLE_PLACES };

static bool may_go_on(Collector *collector)
{
    return collector->places->len < MAX_VARIABLE_PLACES && ++collector->steps < MAX_STEPS;
}

static const GArray *ranges_of(Collector *collector, Dwarf_Die *entry)
{
    if (collector->ranges_of != entry->addr) {
        collector->ranges_of = entry->addr;
        g_array_set_size(collector->ranges, 0);
        for (EntryRange range = {0};
             may_go_on(collector) && debug_unit_next_range(collector->locations.unit, entry, &range);)
            if (range.start < range.end)
                g_array_append_vals(
                    collector->ranges,
                    &(CodeRange){range.start + collector->shift, range.end + collector->shift}, 1);
    }
    return collector->ranges;
}

static void add_place(Collector *collector, VariablePlace place, const Location *location)
{
    place.kind = location->kind;
    place.piece_offset = location->piece_offset;
    place.piece_size = location->piece_size;
    if (location->base != BASE_FRAME) {
        place.base = (uint16_t)location->base;
        place.offset = (int64_t)location->offset;
        g_array_append_val(collector->places, place);
        return;
    }
    for (size_t i = 0; i < collector->frame_bases->len && may_go_on(collector); i++) {
        const Location *frame = &g_array_index(collector->frame_bases, Location, i);
        VariablePlace part = place;
        part.start = MAX(place.start, frame->start);
        part.end = MIN(place.end, frame->end);
        part.base = (uint16_t)frame->base;
        part.offset = (int64_t)(frame->offset + location->offset);
        if (part.start < part.end)
            g_array_append_val(collector->places, part);
    }
}

static bool next_location(Collector *collector, LocationList *list, Location *location)
{
    if (!may_go_on(collector) || !location_list_next(list, location))
        return false;
    if (!list->is_single) {
        location->start += collector->shift;
        location->end += collector->shift;
    }
    return true;
}

static void add_variable(Collector *collector, Dwarf_Die *entry, Block *block)
{
    LocationList list;
    if (!location_list_open(&list, &collector->locations, entry, DW_AT_location))
        return;
    VariablePlace place = {.depth = block->calls, .is_for_scope = list.is_single};
    for (Location location; next_location(collector, &list, &location);) {
        if (location.base > BASE_FRAME)
            continue;
        if (!place.type) {
            Dwarf_Die origin = *entry;
            if (!dwarf_hasattr(entry, DW_AT_type))
                entry_to_origin(&origin, &(unsigned){0});
            place.type = type_of_entry(collector->reader, &origin);
            place.name = name_of(origin);
            place.variable = collector->variable_count++;
            place.is_parameter = dwarf_tag(entry) == DW_TAG_formal_parameter;
        }
        const GArray *scope = list.is_single ? ranges_of(collector, &block->entry) : NULL;
        for (size_t i = 0; i < (scope ? scope->len : 1) && may_go_on(collector); i++) {
            place.start = scope ? g_array_index(scope, CodeRange, i).start : location.start;
            place.end = scope ? g_array_index(scope, CodeRange, i).end : location.end;
            add_place(collector, place, &location);
        }
    }
}

static bool visit(void *context, Dwarf_Die *entry, unsigned depth)
{
    Collector *collector = context;
    Block *block = &collector->blocks[depth];
    switch (dwarf_tag(entry)) {
    case DW_TAG_variable:
    case DW_TAG_formal_parameter:
        add_variable(collector, entry, block);
        return false;
    case DW_TAG_inlined_subroutine:
        block[1] = (Block){*entry, block->calls + 1};
        return true;
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
        block[1] = (Block){*entry, block->calls};
        return true;
    case DW_TAG_GNU_formal_parameter_pack:
        block[1] = *block;
        return true;
    default:
        return false;
    }
}

static void read_frame_bases(Collector *collector, Dwarf_Die *function)
{
    LocationList list;
    if (!location_list_open(&list, &collector->locations, function, DW_AT_frame_base))
        return;
    for (Location location; next_location(collector, &list, &location);)
        if (location.base <= BASE_CFA && location.kind != PLACE_INDIRECT)
            g_array_append_val(collector->frame_bases, location);
}

FunctionVariables *variables_of_function(Binary *binary, uint64_t address)
{
    g_autoptr(DataReader) reader = data_reader_take(binary);
    const uint64_t shift = reader ? binary_debug_shift(binary) : 0;
    Dwarf_Die entry;
    DebugUnit *unit = reader ? data_reader_function_at(reader, address - shift, &entry) : NULL;
    if (!unit)
        return NULL;
    g_autoptr(GArray) frame_bases = g_array_new(false, false, sizeof(Location));
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(VariablePlace));
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(CodeRange));
    Collector collector = {reader, location_reader(unit),       shift, frame_bases, places,
                           ranges, .blocks = {{.entry = entry}}};
    FunctionVariables *function = g_new(FunctionVariables, 1);
    function->type = type_of_function(reader, &entry);
    function->range_count = ranges_of(&collector, &entry)->len;
    function->ranges = g_memdup2(ranges->data, ranges->len * sizeof(CodeRange));
    read_frame_bases(&collector, &entry);
    if (!entry_walk(&entry, visit, &collector))
        debug_info_complain_of_damage(reader->info);
    function->places = g_array_steal(places, &function->place_count);
    return function;
}

void function_variables_free(FunctionVariables *function)
{
    if (!function)
        return;
    g_free(function->ranges);
    g_free(function->places);
    g_free(function);
}

const DataType *variables_function_type(Binary *binary, uint64_t address)
{
    g_autoptr(DataReader) reader = data_reader_take(binary);
    Dwarf_Die entry;
    return reader && data_reader_function_at(reader, address - binary_debug_shift(binary), &entry)
               ? type_of_function(reader, &entry)
               : NULL;
}

const DataType *variables_function_type_by_name(Binary *binary, const char *name)
{
    g_autoptr(DataReader) reader = data_reader_take(binary);
    size_t count;
    const SortItem *items = data_reader_named(reader, INDEX_PROTOTYPES, name, &count);
    const DataType *type = NULL;
    /* Some declarations give nothing but the name. */
    for (size_t i = 0; i < count; i++) {
        Dwarf_Die entry;
        type = data_reader_entry(reader, items[i].value, &entry) ? type_of_function(reader, &entry) : NULL;
        if (type && (type->member_count || type->element->kind != TYPE_VOID))
            break;
    }
    return type;
}

/* Only its symbol tells how far a flexible array was filled. */
static bool is_in_tail(Binary *binary, const GlobalVariable *variable, uint64_t address)
{
    const Symbol *symbol = variable->type->is_open_ended ? binary_symbol_at(binary, address) : NULL;
    return symbol && symbol->start == variable->start;
}

static bool find_fixed(Binary *binary, IndexKind kind, uint64_t address, GlobalVariable *found)
{
    g_autoptr(DataReader) reader = data_reader_take(binary);
    if (!reader)
        return false;
    const uint64_t shift = kind == INDEX_GLOBALS ? binary_debug_shift(binary) : 0;
    size_t count;
    const SortItem *items = data_reader_index(reader, kind, &count);
    const size_t first = first_of_nearest_key(items, count, address - shift);
    for (size_t i = first; i < count && items[i].key == items[first].key; i++) {
        Dwarf_Die entry;
        if (!data_reader_entry(reader, items[i].value, &entry))
            continue;
        const GlobalVariable variable = {name_of(entry), type_of_entry(reader, &entry), items[i].key + shift};
        if (address - variable.start < variable.type->size ||
            (kind == INDEX_GLOBALS && is_in_tail(binary, &variable, address))) {
            *found = variable;
            return true;
        }
    }
    return false;
}

bool variables_global_at(Binary *binary, uint64_t address, GlobalVariable *found)
{
    return find_fixed(binary, INDEX_GLOBALS, address, found);
}

bool variables_thread_local_at(Binary *binary, uint64_t offset, GlobalVariable *found)
{
    return find_fixed(binary, INDEX_THREAD_LOCALS, offset, found);
}

const DataType *variables_unplaced_type(Binary *binary, const char *name)
{
    g_autoptr(DataReader) reader = data_reader_take(binary);
    size_t count;
    const SortItem *items = data_reader_named(reader, INDEX_UNPLACED, name, &count);
    const DataType *type = NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Die entry;
        if (!data_reader_entry(reader, items[i].value, &entry))
            continue;
        const DataType *other = type_of_entry(reader, &entry);
        if (type && !data_type_equal(type, other))
            return NULL;
        type = other;
        if (dwarf_hasattr(&entry, DW_AT_external)) /* a program has only one of that name */
            break;
    }
    return type;
}

typedef struct {
    DataReader *reader;
    const char *name;
    GPtrArray *types;
} AliasSearch;

static bool collect_alias(void *context, Dwarf_Die *entry, unsigned depth G_GNUC_UNUSED)
{
    AliasSearch *search = context;
    const int tag = dwarf_tag(entry);
    if (tag == DW_TAG_typedef && !g_strcmp0(entry_string(entry, DW_AT_name), search->name))
        g_ptr_array_add(search->types, (void *)type_of_entry(search->reader, entry));
    return tag == DW_TAG_namespace;
}

GPtrArray *variables_types_aliased(Binary *binary, const char *name)
{
    g_autoptr(DataReader) reader = data_reader_take(binary);
    AliasSearch search = {reader, name, g_ptr_array_new()};
    Dwarf_Die root;
    for (size_t unit = 0; reader && unit < data_reader_unit_count(reader); unit++)
        if (data_reader_root(reader, unit, &root))
            entry_walk(&root, collect_alias, &search);
    return search.types;
}
