/* The syntax of a samples table: lines, cells, lists, numbers and escapes. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "perfdata/table_format.h"

/* Takes a line off `rest`, and returns it without its end or a byte order mark. */
Bytes take_line(Bytes *rest);

/* Whether it has only blanks, and empty cells. */
bool line_is_blank(Bytes line);

/* Sets `cells`, of Bytes, to the line's cells without blanks or quotes around them. Those that had to be
 * rewritten lie in `scratch`. */
void split_cells(Bytes line, char separator, GArray *cells, GString *scratch);

/* Sets `items`, of Bytes, to those of a list, without quotes but with their escapes. */
bool split_list(Bytes cell, bool has_texts, GArray *items, GError **error);

bool parse_number(Bytes text, uint64_t most, uint64_t *number, GError **error);

/* Sets `to` to what the text stands for. */
bool parse_text(Bytes text, GString *to, GError **error);

/* Fails with the text, cut short, and then what is wrong with it. */
bool fail_at_text(GError **error, Bytes text, const char *complaint);

#define NO_CELL UINT32_MAX

/* What the line of titles says. */
typedef struct {
    Bytes line, body;
    size_t line_number;
    char separator;
    uint32_t cell_count;
    uint32_t cells[TABLE_COLUMNS]; /* where each column is, or NO_CELL */
} TableLayout;

bool table_layout_read(TableLayout *layout, Bytes file, GError **error);
