/* A table's rows in the order in which they are shown: sorted, each followed by those below it, and without
 * those under a limit. A view that sorts anew makes a new outline of the same table. */
#pragma once

#include "query/table.h"

typedef struct {
    uint32_t row;
    bool hides_all_children; /* it has some, and all are under the limit */
} OutlineEntry;

typedef struct {
    OutlineEntry *entries;
    uint32_t count;
} Outline;

/* `order` is an array of ReportColumn, of which the first decides first. `limit` is in percent. */
Outline outline_new(const Table *table, const GArray *order, double limit);

/* The same, with the rows of each level from last to first. */
Outline outline_new_reversed(const Table *table, const GArray *order, double limit);

void outline_clear(Outline *outline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outline, outline_clear)
