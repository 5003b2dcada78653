#include "binary/unit_ranges.h"

#include "base/sort.h"

#include <stdlib.h>

typedef struct {
    uint64_t start, end;
    Dwarf_Off unit;
} UnitRange;

/* Each unit is asked, since .debug_aranges leaves out those that clang made. */
static bool collect_ranges(Dwarf *dwarf, uint64_t code_start, GArray *ranges)
{
    bool is_sound = true;
    Dwarf_Off offset = 0, next;
    size_t header_size;
    int status;
    while ((status = dwarf_next_unit(dwarf, offset, &next, &header_size, NULL, NULL, NULL, NULL, NULL,
                                     NULL)) == 0) {
        UnitRange range = {.unit = offset + header_size};
        Dwarf_Die unit;
        Dwarf_Addr base;
        ptrdiff_t at = dwarf_offdie(dwarf, range.unit, &unit) && dwarf_tag(&unit) > 0 ? 0 : -1;
        while (at >= 0 && (at = dwarf_ranges(&unit, at, &base, &range.start, &range.end)) > 0)
            if (range.start >= code_start && range.start < range.end)
                g_array_append_val(ranges, range);
        is_sound &= at == 0;
        offset = next;
    }
    return is_sound && status > 0 && offset > 0;
}

GArray *unit_ranges_read(Dwarf *dwarf, uint64_t code_start, bool *is_sound)
{
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(UnitRange));
    *is_sound = collect_ranges(dwarf, code_start, ranges);

    g_autofree SortItem *order = g_new(SortItem, ranges->len);
    for (size_t i = 0; i < ranges->len; i++)
        order[i] = (SortItem){g_array_index(ranges, UnitRange, i).start, i};
    sort_by_key(order, ranges->len);
    /* Units that each had a copy of one function all claim the copy that was kept, which is the first. */
    GArray *apart = g_array_new(false, false, sizeof(UnitRange));
    uint64_t covered = 0;
    for (size_t i = 0; i < ranges->len; i++) {
        UnitRange range = g_array_index(ranges, UnitRange, order[i].value);
        range.start = MAX(range.start, covered);
        if (range.start < range.end) {
            g_array_append_val(apart, range);
            covered = range.end;
        }
    }
    return apart;
}

static int compare_with_range(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const UnitRange *range = item;
    return (address >= range->end) - (address < range->start);
}

bool unit_ranges_find(const GArray *ranges, uint64_t address, Dwarf_Off *unit)
{
    const UnitRange *range = ranges && ranges->len ? bsearch(&address, ranges->data, ranges->len,
                                                             sizeof *range, compare_with_range)
                                                   : NULL;
    if (range)
        *unit = range->unit;
    return range != NULL;
}
