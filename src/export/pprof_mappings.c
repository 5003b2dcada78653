#include "export/pprof_mappings.h"

#include "base/sort.h"

#include <gelf.h>

/* Far from where binaries are linked to lie. */
#define FIRST_FREE_ADDRESS ((uint64_t)0x7000 << 32)
#define SPACING ((uint64_t)1 << 32)

enum { PAGE = 4096 };

/* pprof finds a binary's segment by its mapping, and expects that to start with the segment's first page. */
static void fit_to_segment(PprofMapping *mapping, const Location *first)
{
    Elf *elf = first->is_in_binary && first->object->binary ? binary_open_elf(first->object->binary, ELF_CODE)
                                                            : NULL;
    GElf_Phdr segment;
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD || first->address - segment.p_vaddr >= segment.p_memsz)
            continue;
        const uint64_t slack = MIN(segment.p_vaddr % PAGE, segment.p_offset);
        mapping->start = segment.p_vaddr - slack;
        mapping->limit = MAX(mapping->limit, segment.p_vaddr + segment.p_memsz);
        mapping->offset = segment.p_offset - slack;
        break;
    }
    elf_end(elf);
}

static bool is_same_segment(const Site *a, const Site *b)
{
    return a->object == b->object &&
           a->location->address - a->location->offset == b->location->address - b->location->offset;
}

static PprofMapping mapping_from(const Sites *sites, uint32_t first, const uint64_t *samples)
{
    const Location *location = sites->sites[first].location;
    const SharedObject *object = location->object;
    PprofMapping mapping = {first, .start = location->address, .offset = location->offset,
                            .is_program = object->mode == MODE_USER && !object->is_jit &&
                                          object->name[0] != '[' && !strstr(object->name, ".so")};
    for (uint32_t i = first; i < sites->count && is_same_segment(&sites->sites[first], &sites->sites[i]);
         i++) {
        mapping.site_count++;
        mapping.samples += samples[i];
        mapping.limit = sites->sites[i].location->address + 1;
        mapping.has_lines |= sites->sites[i].frames->file != NULL;
    }
    fit_to_segment(&mapping, location);
    return mapping;
}

static int compare_importance(const void *left, const void *right)
{
    const PprofMapping *a = left, *b = right;
    return a->is_program != b->is_program ? b->is_program - a->is_program
                                          : compare_numbers(b->samples, a->samples);
}

static void move_apart(PprofMapping *mappings, size_t count)
{
    uint64_t free_address = FIRST_FREE_ADDRESS;
    for (PprofMapping *mapping = mappings; mapping < mappings + count; mapping++) {
        const PprofMapping *other = mappings;
        while (other < mapping && (other->limit <= mapping->start || mapping->limit <= other->start))
            other++;
        if (other == mapping)
            continue;
        mapping->shift = free_address - mapping->start / SPACING * SPACING;
        mapping->start += mapping->shift;
        mapping->limit += mapping->shift;
        free_address = (mapping->limit / SPACING + 1) * SPACING;
    }
}

GArray *pprof_mappings(const Sites *sites)
{
    const Profile *profile = sites->profile;
    g_autofree uint64_t *samples = g_new0(uint64_t, sites->count);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        samples[sites->site_of_location[profile->nodes[row->stack].location]] += row->cost.samples;
    GArray *mappings = g_array_new(FALSE, FALSE, sizeof(PprofMapping));
    for (uint32_t first = 0; first < sites->count;) {
        const PprofMapping mapping = mapping_from(sites, first, samples);
        if (sites->sites[first].location->object->is_mapped)
            g_array_append_val(mappings, mapping);
        first += mapping.site_count;
    }
    g_array_sort(mappings, compare_importance);
    move_apart((PprofMapping *)mappings->data, mappings->len);
    return mappings;
}
