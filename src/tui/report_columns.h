/* What the report shows of its lines: the title, the columns and their cells. */
#pragma once

#include "tui/report_view.h"

void report_make_title(ReportView *view);
void report_make_columns(ReportView *view);

/* `source` is the view. */
void report_write_cell(void *source, size_t index, size_t column, Cell *cell);
