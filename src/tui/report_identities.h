/* Hashes by which a line of the report is known again in another answer, so that it keeps its fold and the
 * selection. */
#pragma once

#include "tui/report_lines.h"

/* Drops the hashes of the last table's values, and makes room for those of `table`, which may be NULL. */
void identities_forget(ReportLines *lines, const Table *table);

uint64_t row_identity(const ReportLines *lines, const TableRow *row);
uint64_t node_identity(const ReportLines *lines, uint64_t parent, const GraphNode *node);

/* The row that shares the most keys with the bookmark's, and differs in none; or NO_ROW. */
uint32_t bookmark_nearest_row(const ReportLines *lines, const Bookmark *bookmark);
