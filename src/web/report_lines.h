/* The lines of a report's table that the page can scroll to: sorted, searched and folded.
 *
 * A table is counted once and sorted once for each order, however many pages of it are fetched. */
#pragma once

#include "query/explorer.h"
#include "query/outline.h"

typedef enum { LINE_LEAF, LINE_CLOSED, LINE_OPEN } LineFold;

typedef struct {
    uint32_t row;
    LineFold fold;
} TableLine;

typedef struct {
    const ReportColumn *column; /* one of the table's; NULL for the query's own order */
    uint32_t member;            /* of the group */
    bool is_reversed;
} TableOrder;

typedef struct {
    TableOrder order;
    const char *search; /* may be empty. Rows above a match start open, and those below one stay */
    NameStyle names;
    bool opens_all;
    const GPtrArray *toggled; /* the keys, in hexadecimal, of rows that are folded the other way */
} LineChoice;

typedef struct {
    Answer *answer;
    Table *table;
    GArray *lines; /* of TableLine */

    TableOrder order;
    Outline outline;
    char *choice; /* what `lines` were made for */
} TableLines;

/* The table that has the event, without lines as yet. It takes over the answer, which keeps empty events. */
TableLines *table_lines_new(Answer *answer, uint32_t event);
void table_lines_free(TableLines *lines);

void table_lines_choose(TableLines *lines, const LineChoice *choice);

/* Tells a row from the others by its values, so it is the same under any filter or order. */
uint64_t table_row_key(const Table *table, const TableRow *row);
