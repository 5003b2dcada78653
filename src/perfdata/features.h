/* The optional parts of a header. Those that name events and binaries are applied as they arrive; the rest
 * are read on request. A damaged one counts as absent. */
#pragma once

#include "perfdata/header.h"

void feature_apply(Header *header, unsigned feature, Cursor contents);
void feature_add_build_id(Header *header, const Record *record);

static inline Cursor feature_open(const Header *header, unsigned feature)
{
    return cursor_over(header->features[feature], header->swapped);
}

/* Takes a string that follows its padded length. */
const char *feature_take_string(Cursor *cursor);

/* For a feature that is one string; "" if it is absent. */
const char *feature_string(const Header *header, unsigned feature);

/* What to add to a sample's time to get nanoseconds since 1970; 0 unless `perf record -k` noted it. */
uint64_t feature_wall_clock_shift(const Header *header);

typedef struct {
    uint32_t available, online; /* 0 if they were not recorded */
} Processors;

Processors feature_take_processors(Cursor *cursor);
Processors feature_processors(const Header *header);
