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

uint64_t line_table_file_count(const LineTable *table);

/* The name as it is stored, which costs nothing; "" if there is none. */
const char *line_table_file_name(const LineTable *table, uint64_t file);

/* The path if `line_table_file` has given it out, or else NULL. `md5` becomes NULL if there is none. */
const char *line_table_used_file(const LineTable *table, uint64_t file, const uint8_t **md5);

/* Visits the rows that begin a statement, in the table's order. */
typedef void RowVisitor(void *context, LineRow row);
void line_table_visit_statements(const LineTable *table, RowVisitor *visit, void *context);
