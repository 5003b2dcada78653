/* The columns of one table as text: their widths, their titles, and a row's cells. */
#pragma once

#include "query/outline.h"
#include "query/texts.h"
#include "text/report.h"

typedef struct {
    const ReportColumn *column;
    size_t width; /* for a field, that of one member of the group */
    bool is_fixed;
    ValueTexts texts;
} GridColumn;

typedef struct {
    const Table *table;
    const ReportStyle *style;
    bool is_hierarchy;
    GridColumn *columns;
    size_t count;
    GString *scratch;
} Grid;

/* Columns are as wide as the outline's rows need. */
Grid grid_new(const Table *table, const Outline *outline, const ReportStyle *style);
void grid_clear(Grid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)

void grid_append_titles(GString *to, const Grid *grid);
/* Any thread may call this. */
void grid_append_row(GString *to, const Grid *grid, const TableRow *row);

/* Where the names on one level of a hierarchy start. */
size_t grid_key_indent(const Grid *grid, uint32_t level);
