/* A unit's line table. libdw would store and sort every row; here the program is run once against the sorted
 * addresses that are wanted, and no row is kept. */
#pragma once

#include "base/sort.h"
#include "binary/debug_unit.h"

typedef struct LineTable LineTable;

typedef struct {
    uint32_t file; /* for `line_table_file` */
    uint32_t line;
    bool is_found;
} LineRow;

/* A unit without a table gets an empty one. */
LineTable *line_table_open(DebugUnit *unit);
void line_table_free(LineTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineTable, line_table_free)

/* Fills in `rows`, which start as zeros, for the addresses that are the ascending keys of `wanted`. Returns
 * false if the table is damaged. */
bool line_table_find(const LineTable *table, const SortItem *wanted, size_t count, LineRow *rows);

/* The full path, interned. NULL if there is no such file. */
const char *line_table_file(LineTable *table, uint64_t file);
