/* One address space for all the processes of a recording, as pprof wants it.
 *
 * Go's build of pprof takes an address for the binary's own, and tells instructions apart by nothing else. So
 * a binary stays at its own addresses unless a more important one is there: programs come before libraries,
 * and else the one with more samples. */
#pragma once

#include "export/sites.h"

typedef struct {
    uint32_t first_site, site_count;
    uint64_t start, limit, offset;
    uint64_t shift; /* what is added to the binary's own addresses */
    uint64_t samples;
    bool is_program, has_lines;
} PprofMapping;

/* An array of PprofMapping, the most important first. Sites in no known object are in none. */
GArray *pprof_mappings(const Sites *sites);
