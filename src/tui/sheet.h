/* The one table widget. A view supplies its columns and says what is in a cell; the sheet scrolls, searches,
 * hides columns, and asks only for the rows that it shows. */
#pragma once

#include "base/output.h"
#include "tui/screen.h"

#define NO_COLUMN SIZE_MAX

typedef struct {
    char *title, *caption; /* the caption, such as an event's name, stands above the title; it may be NULL */
    bool right_aligned, is_hidden;
    size_t widest; /* of the cells that have been shown, so that columns do not jump while scrolling */
    size_t width;  /* as last drawn */
} SheetColumn;

typedef struct {
    GString *text; /* empty at first; to be filled with printable text */
    Style style;
    bool spans; /* it runs on over the later columns, which the row then does not have */
} Cell;

typedef void CellWriter(void *source, size_t row, size_t column, Cell *cell);

typedef struct {
    CellWriter *write_cell;
    void *source;
    GArray *columns; /* of SheetColumn */
    size_t row_count, selected;
    size_t sort_column; /* which is marked; NO_COLUMN for none */
    bool hides_titles;
    bool hides_selection; /* then every move scrolls */

    size_t top, left;
    Area area; /* as last drawn */
    bool has_more_at_right;
    size_t followed;    /* the selected row, as last drawn */
    bool follows;       /* `left` is where the selection took it */
    GHashTable *hidden; /* titles, so that a column stays hidden when the columns are made anew */
} Sheet;

Sheet sheet_new(CellWriter *write_cell, void *source);
void sheet_clear(Sheet *sheet);

void sheet_remove_columns(Sheet *sheet);
void sheet_add_column(Sheet *sheet, const char *title, const char *caption, bool right_aligned);
void sheet_hide_column(Sheet *sheet, size_t column, bool hides);

static inline SheetColumn *sheet_column(const Sheet *sheet, size_t column)
{
    return &g_array_index(sheet->columns, SheetColumn, column);
}

/* After the rows have changed: selects one, at the height on the screen that the selected row had. */
void sheet_set_rows(Sheet *sheet, size_t count, size_t selected);

/* Selects a row, and puts it in the middle if it was out of sight. */
void sheet_jump(Sheet *sheet, size_t row);

void sheet_draw(Sheet *sheet, Screen *screen, Area area);

/* Writes the titles and every row, as they would be drawn on a screen without edges. */
void sheet_write(Sheet *sheet, Output *output);

/* Returns whether the key was one that moves or scrolls. */
bool sheet_move(Sheet *sheet, int key);

/* The row or the title at a place on the screen; each false or NO_COLUMN if it is none. */
bool sheet_row_at(const Sheet *sheet, Press click, size_t *row);
size_t sheet_title_at(const Sheet *sheet, Press click);

/* Selects the next row that has the text, in any letter case, going round the end. */
bool sheet_search(Sheet *sheet, const char *text, bool backwards);
