#include "perfdata/features.h"
#include "perfdata/listing_parts.h"

#include <inttypes.h>

void list_processors(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    const Processors processors = feature_take_processors(cursor);
    add_line(lines, "nrcpus online : %u", processors.online);
    add_line(lines, "nrcpus avail : %u", processors.available);
}

static void list_siblings(GPtrArray *lines, Cursor *cursor, const char *kind)
{
    for (uint64_t count = cursor_u32(cursor); has_more(&count, cursor);)
        add_line(lines, "sibling %-7s : %s", kind, feature_take_string(cursor));
}

/* The feature grew twice: by each CPU's core and socket, and then by dies. */
void list_topology(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    const uint32_t cpus = feature_processors(header).available;
    list_siblings(lines, cursor, "sockets");
    list_siblings(lines, cursor, "threads");
    Cursor rest = *cursor;
    Cursor places = cursor_over(cursor_array(&rest, cpus, 2 * sizeof(uint32_t)), rest.swapped);
    if (cursor_left(&rest))
        list_siblings(lines, &rest, "dies");
    for (uint32_t cpu = 0; cursor_left(&places); cpu++) {
        const int core = (int)cursor_u32(&places), socket = (int)cursor_u32(&places);
        const int die = (int)cursor_u32(&rest);
        if (rest.overrun)
            add_line(lines, "CPU %u: Core ID %d, Socket ID %d", cpu, core, socket);
        else
            add_line(lines, "CPU %u: Core ID %d, Die ID %d, Socket ID %d", cpu, core, die, socket);
    }
}

void list_numa_nodes(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    for (uint64_t count = cursor_u32(cursor); has_more(&count, cursor);) {
        const uint32_t node = cursor_u32(cursor);
        const uint64_t total = cursor_u64(cursor), unused = cursor_u64(cursor);
        add_line(lines, "node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB", node, total,
                 unused);
        add_line(lines, "node%u cpu list : %s", node, feature_take_string(cursor));
    }
}

void list_caches(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    cursor_u32(cursor); /* version */
    add_line(lines, "CPU cache info:");
    for (uint64_t count = cursor_u32(cursor); has_more(&count, cursor);) {
        const uint32_t level = cursor_u32(cursor);
        cursor_array(cursor, 3, sizeof(uint32_t)); /* line size, sets, ways */
        const char *kind = feature_take_string(cursor), *size = feature_take_string(cursor);
        add_line(lines, " L%u %-15s %8s [%s]", level, kind, size, feature_take_string(cursor));
    }
}

/* Appends the set bits as ranges, and returns how many there are. */
static uint64_t append_bitmap(GString *to, Cursor *cursor)
{
    const uint64_t size = cursor_u64(cursor);
    uint64_t word = 0, run = 0, count = 0;
    for (uint64_t bit = 0; bit <= size && !cursor->overrun; bit++) {
        if (bit < size && bit % 64 == 0)
            word = cursor_u64(cursor);
        if (bit < size && word >> bit % 64 & 1) {
            if (!run++)
                g_string_append_printf(to, "%s%" PRIu64, count ? "," : "", bit);
            count++;
            continue;
        }
        if (run > 1)
            g_string_append_printf(to, "-%" PRIu64, bit - 1);
        run = 0;
    }
    return count;
}

void list_memory_nodes(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    cursor_u64(cursor); /* version */
    const uint64_t block_size = cursor_u64(cursor);
    uint64_t count = cursor_u64(cursor);
    add_line(lines, "memory nodes (nr %" PRIu64 ", block size 0x%" PRIx64 "):", count, block_size);
    while (has_more(&count, cursor)) {
        const uint64_t node = cursor_u64(cursor);
        cursor_u64(cursor); /* the bitmap's size, which it repeats */
        g_autoptr(GString) blocks = g_string_new(NULL);
        uint64_t size = append_bitmap(blocks, cursor) * block_size;
        const char *unit = "BKMG";
        for (; size >= 1024 && unit[1]; size /= 1024)
            unit++;
        add_line(lines, " %3" PRIu64 " [%" PRIu64 "%c]: %s", node, size, *unit, blocks->str);
    }
}

void list_hybrid_cpus(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    add_line(lines, "hybrid cpu system:");
    for (uint64_t count = cursor_u32(cursor); has_more(&count, cursor);) {
        const char *name = feature_take_string(cursor);
        add_line(lines, "%s cpu list : %s", name, feature_take_string(cursor));
    }
}
