#include "query/data_source.h"

#include <linux/perf_event.h>
#include <stdbool.h>

/* Unlike a branch's flags, the parts lie at the same bits of the number in either byte order. */
static unsigned part(uint64_t source, unsigned shift, unsigned width)
{
    return source >> shift & ((1U << width) - 1);
}

/* `names` has one for each bit, and ends with NULL. */
static void append_set(GString *to, unsigned bits, const char *const *names, const char *between)
{
    const size_t start = to->len;
    for (; *names; names++, bits >>= 1)
        if (bits & 1)
            g_string_append(to->len > start ? g_string_append(to, between) : to, *names);
    if (to->len == start)
        g_string_append(to, "N/A");
}

/* The level and the TLB both start with three bits: not available, hit and miss. */
enum { HIT = 1 << 1, MISS = 1 << 2, OUTCOME_BITS = 3 };

static void append_outcome(GString *to, unsigned bits)
{
    g_string_append(to, bits & HIT ? " hit" : bits & MISS ? " miss" : "");
}

static void append_numbered_level(GString *to, uint64_t source, unsigned number)
{
    static const char *const levels[PERF_MEM_LVLNUM_NA] = {
        NULL,  "L1",  "L2",        "L3",      "L4",  "L2 MHB", "Memory-side Cache", NULL, "Uncached",
        "CXL", "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM"};
    static const char *const distances[8] = {NULL, "core, same node", "node, same socket",
                                             "socket, same board", "board"};
    const char *distance = distances[part(source, PERF_MEM_HOPS_SHIFT, 3)];
    if (part(source, PERF_MEM_REMOTE_SHIFT, 1))
        g_string_append(to, "Remote ");
    if (distance)
        g_string_append_printf(to, "%s ", distance);
    if (levels[number])
        g_string_append(to, levels[number]);
    else
        g_string_append_printf(to, "Unknown level %u", number);
}

/* Older kernels give a set of levels. Newer ones add a number, which is more exact. */
void data_source_level(GString *to, uint64_t source)
{
    static const char *const levels[] = {"L1",
                                         "LFB/MAB",
                                         "L2",
                                         "L3",
                                         "Local RAM",
                                         "Remote RAM (1 hop)",
                                         "Remote RAM (2 hops)",
                                         "Remote Cache (1 hop)",
                                         "Remote Cache (2 hops)",
                                         "I/O",
                                         "Uncached",
                                         NULL};
    const unsigned bits = part(source, PERF_MEM_LVL_SHIFT, 14),
                   number = part(source, PERF_MEM_LVLNUM_SHIFT, 4);
    const bool is_numbered = number && number != PERF_MEM_LVLNUM_NA;
    if (is_numbered)
        append_numbered_level(to, source, number);
    else
        append_set(to, bits >> OUTCOME_BITS, levels, " or ");
    if (is_numbered || bits >> OUTCOME_BITS)
        append_outcome(to, bits);
}

void data_source_snoop(GString *to, uint64_t source)
{
    static const char *const results[] = {"None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL};
    append_set(to, part(source, PERF_MEM_SNOOP_SHIFT + 1, 4) | part(source, PERF_MEM_SNOOPX_SHIFT, 2) << 4,
               results, " or ");
}

void data_source_tlb(GString *to, uint64_t source)
{
    static const char *const levels[] = {"L1", "L2", "Walker", "Fault", NULL};
    const unsigned bits = part(source, PERF_MEM_TLB_SHIFT, 7);
    append_set(to, bits >> OUTCOME_BITS, levels, " or ");
    append_outcome(to, bits);
}

void data_source_lock(GString *to, uint64_t source)
{
    const unsigned bits = part(source, PERF_MEM_LOCK_SHIFT, 2);
    g_string_append(to, bits & PERF_MEM_LOCK_NA ? "N/A" : bits & PERF_MEM_LOCK_LOCKED ? "Yes" : "No");
}

void data_source_block(GString *to, uint64_t source)
{
    static const char *const causes[] = {"Data", "Addr", NULL};
    const unsigned bits = part(source, PERF_MEM_BLK_SHIFT, 3);
    append_set(to, bits & PERF_MEM_BLK_NA ? 0 : bits >> 1, causes, " ");
}
