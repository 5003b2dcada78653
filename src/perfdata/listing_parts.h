/* What the files behind perfdata/listing.h share. */
#pragma once

#include "perfdata/header.h"

#define add_line(lines, ...) g_ptr_array_add(lines, g_strdup_printf(__VA_ARGS__))

/* Adds the lines of the feature at `cursor`. They are dropped again if the cursor overruns. */
typedef void FeatureLister(GPtrArray *lines, Cursor *cursor, const Header *header);

/* For a loop over `*count` items that the file claims to have. */
static inline bool has_more(uint64_t *count, const Cursor *cursor)
{
    return !cursor->overrun && (*count)-- > 0;
}

FeatureLister list_processors, list_topology, list_numa_nodes, list_caches, list_memory_nodes,
    list_hybrid_cpus;

/* A line for each event, and one for each group. */
void list_events(GPtrArray *lines, const EventList *list);
void list_groups(GPtrArray *lines, const EventList *list);
