#include "binary/debug_unit.h"

#include <dwarf.h>

const char *entry_string(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(entry, name, &attribute));
}

uint64_t entry_number(Dwarf_Die *entry, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : otherwise;
}

bool entry_reference(Dwarf_Die *entry, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(entry, name, &attribute))
        return false;
    /* libdw 0.188 looks for the standard form's target in the wrong file. GNU's form is laid out alike. */
    if (attribute.form == DW_FORM_ref_sup4)
        attribute.form = DW_FORM_GNU_ref_alt;
    return dwarf_formref_die(&attribute, target) != NULL;
}

static Bytes part_of(Bytes bytes, uint64_t offset, uint64_t size)
{
    const Cursor part = cursor_within(bytes, offset, size, false);
    return (Bytes){part.at, cursor_left(&part)};
}

static Bytes rest_of(Bytes bytes, uint64_t offset)
{
    return part_of(bytes, offset, bytes.size - offset);
}

Bytes debug_unit_addresses(DebugUnit *unit)
{
    const uint64_t start =
        entry_number(&unit->head, DW_AT_addr_base, entry_number(&unit->head, DW_AT_GNU_addr_base, 0));
    return rest_of(debug_section(unit->sections, DEBUG_ADDR), start);
}

static uint32_t cell(Bytes table, uint64_t index, bool swapped)
{
    Cursor cursor = cursor_within(table, 4 * index, 4, swapped);
    return cursor_u32(&cursor);
}

/* The section that a column of a package's index stands for, or NULL. */
static Bytes *column_section(DebugView *view, uint32_t column, bool is_gnu)
{
    switch (column) {
    case DW_SECT_INFO:
        return &view->of[DEBUG_INFO];
    case DW_SECT_ABBREV:
        return &view->of[DEBUG_ABBREV];
    case DW_SECT_LINE:
        return &view->of[DEBUG_LINE];
    case DW_SECT_LOCLISTS:
        return &view->of[is_gnu ? DEBUG_LOC : DEBUG_LOCLISTS];
    case DW_SECT_STR_OFFSETS:
        return &view->of[DEBUG_STR_OFFSETS];
    case DW_SECT_RNGLISTS:
        return is_gnu ? NULL : &view->of[DEBUG_RNGLISTS];
    default:
        return NULL;
    }
}

/* Cuts a package's sections down to one unit's parts, which then look like a .dwo file. */
static bool narrow_to_unit(DebugSections *package, uint64_t id, DebugView *view)
{
    const bool swapped = debug_sections_swapped(package);
    Cursor index = cursor_over(debug_section(package, DEBUG_CU_INDEX), swapped);
    const bool is_gnu = cursor_u32(&index) == 2;
    const uint64_t columns = cursor_u32(&index), units = cursor_u32(&index), slots = cursor_u32(&index);
    const Bytes ids = cursor_array(&index, slots, 8), rows = cursor_array(&index, slots, 4);
    const Bytes offsets = cursor_array(&index, units + 1, 4 * columns),
                sizes = cursor_array(&index, units, 4 * columns);
    uint64_t row = 0;
    for (uint64_t tries = 0, slot = id; !index.overrun && !row && tries < slots;
         tries++, slot += id >> 32 | 1)
        if (load_u64(ids.data + 8 * (slot % slots), swapped) == id)
            row = cell(rows, slot % slots, swapped);
    for (uint64_t i = 0; row && i < columns; i++) {
        Bytes *section = column_section(view, cell(offsets, i, swapped), is_gnu);
        if (section)
            *section = part_of(*section, cell(offsets, row * columns + i, swapped),
                               cell(sizes, (row - 1) * columns + i, swapped));
    }
    return row != 0;
}

/* libdw joins a split unit to its skeleton only if it opens the file itself, which it does in one place
 * alone, and not for a package. So the skeleton's addresses and ranges are handed over as if they were the
 * unit's. */
static bool open_split(DebugUnit *unit, DebugSections *file, DebugView *view, uint64_t id)
{
    view->of[DEBUG_ADDR] = debug_unit_addresses(unit);
    view->of[DEBUG_RANGES] = rest_of(debug_section(unit->sections, DEBUG_RANGES),
                                     entry_number(&unit->head, DW_AT_GNU_ranges_base, 0));
    Dwarf *split = dwarf_handle_open(file, view);
    Dwarf_Die root;
    uint8_t type;
    for (Dwarf_CU *each = NULL; dwarf_get_units(split, each, &each, NULL, &type, &root, NULL) == 0;) {
        uint64_t own_id;
        if (type == DW_UT_split_compile &&
            dwarf_cu_info(each, NULL, NULL, NULL, NULL, &own_id, NULL, NULL) == 0 && own_id == id) {
            unit->split = split;
            unit->root = root;
            unit->range_lists = view->of[DEBUG_RNGLISTS];
            unit->location_lists = view->of[view->of[DEBUG_LOCLISTS].size ? DEBUG_LOCLISTS : DEBUG_LOC];
            return true;
        }
    }
    dwarf_handle_close(split);
    return false;
}

static bool open_in_package(DebugUnit *unit, DebugSections *package, uint64_t id, DebugSection end)
{
    DebugView view = debug_sections_view(package, end);
    return narrow_to_unit(package, id, &view) && open_split(unit, package, &view, id);
}

static bool open_in_file(DebugUnit *unit, const char *path, uint64_t id, DebugSection end)
{
    unit->own_image = elf_image_open(path, NULL);
    if (!unit->own_image)
        return false;
    unit->own_sections = debug_sections_new(unit->own_image, true);
    DebugView view = debug_sections_view(unit->own_sections, end);
    if (open_split(unit, unit->own_sections, &view, id))
        return true;
    debug_unit_clear(unit);
    return false;
}

static void find_split(DebugUnit *unit, DebugInfo *info, const char *name, DebugSection end)
{
    uint64_t id;
    if (dwarf_cu_info(unit->head.cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) != 0)
        return;
    id = entry_number(&unit->head, DW_AT_GNU_dwo_id, id);
    DebugSections *package = debug_info_package(info);
    if (package && open_in_package(unit, package, id, end)) {
        debug_info_note_package(info);
        return;
    }
    g_autoptr(GPtrArray) places = debug_info_places(info, entry_string(&unit->head, DW_AT_comp_dir), name);
    g_autofree char *place = debug_info_add_split_place(info, places, id);
    for (size_t i = 0; i < places->len; i++) {
        if (open_in_file(unit, places->pdata[i], id, end)) {
            debug_info_note_file(info, place, places->pdata[i]);
            return;
        }
    }
    debug_info_complain(
        info,
        "%s is missing, damaged or of another build, so its inlined functions are not shown; put "
        "it or a .dwp file beside the binary",
        name);
}

bool debug_unit_open(DebugUnit *unit, DebugInfo *info, Dwarf *dwarf, Dwarf_Off offset, DebugSection end)
{
    *unit = (DebugUnit){.info = info, .texts = debug_info_texts(info), .sections = debug_info_sections(info)};
    if (!dwarf_offdie(dwarf, offset, &unit->head))
        return false;
    unit->root = unit->head;
    const char *name = entry_string(&unit->head, DW_AT_dwo_name);
    if (name || (name = entry_string(&unit->head, DW_AT_GNU_dwo_name)))
        find_split(unit, info, name, end);
    return true;
}

void debug_unit_clear(DebugUnit *unit)
{
    g_clear_pointer(&unit->split, dwarf_handle_close);
    g_clear_pointer(&unit->own_sections, debug_sections_free);
    g_clear_pointer(&unit->own_image, elf_image_free);
}

/* Where the list that DW_FORM_rnglistx names starts. A table of offsets follows the section's header. */
static ptrdiff_t range_list_offset(const DebugUnit *unit, uint64_t index)
{
    Cursor lists = cursor_over(unit->range_lists, debug_sections_swapped(unit->sections));
    const size_t width = cursor_u32(&lists) == DWARF3_LENGTH_64_BIT ? 8 : 4,
                 header_size = width == 8 ? 20 : 12;
    cursor_take(&lists, header_size - 4);
    cursor_array(&lists, index, width);
    const uint64_t offset = cursor_unsigned(&lists, width);
    return lists.overrun || offset > unit->range_lists.size ? -1 : (ptrdiff_t)(header_size + offset);
}

/* A split unit's lists count from the skeleton's lowest address, which libdw takes to be 0. */
static ptrdiff_t first_split_range(DebugUnit *unit, Dwarf_Die *entry, EntryRange *range)
{
    Dwarf_Addr base = 0;
    dwarf_lowpc(&unit->head, &base);
    if (unit->range_lists.size) {
        Dwarf_Attribute attribute;
        const uint64_t number = entry_number(entry, DW_AT_ranges, 0);
        const bool is_index = dwarf_whatform(dwarf_attr(entry, DW_AT_ranges, &attribute)) == DW_FORM_rnglistx;
        const ptrdiff_t offset = is_index ? range_list_offset(unit, number) : (ptrdiff_t)number;
        range->base = base;
        return offset > 0 ? dwarf_ranges(entry, offset, &range->base, &range->start, &range->end) : -1;
    }
    const ptrdiff_t next = dwarf_ranges(entry, 0, &range->base, &range->start, &range->end);
    if (!range->base)
        *range = (EntryRange){range->start + base, range->end + base, base, 0};
    return next;
}

bool debug_unit_next_range(DebugUnit *unit, Dwarf_Die *entry, EntryRange *range)
{
    do {
        range->next = !range->next && unit->split && dwarf_hasattr(entry, DW_AT_ranges)
                          ? first_split_range(unit, entry, range)
                          : dwarf_ranges(entry, range->next, &range->base, &range->start, &range->end);
    } while (range->next > 0 && range->start < debug_sections_code_start(unit->sections));
    return range->next > 0;
}
