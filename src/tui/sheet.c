#include "tui/sheet.h"

#include "base/text.h"

/* Where the screen is too narrow, wide columns are cut, so that one long name cannot push the rest out. A
 * number is never cut, and the last column keeps more room than the others. Scrolling to the right shows them
 * whole. */
enum { GAP = 2, NARROWEST_CUT = 12, WIDEST_NUMBER = 20, SCROLL_STEP = 16, WHEEL_STEP = 3 };

static void column_clear(void *pointer)
{
    SheetColumn *column = pointer;
    g_free(column->title);
    g_free(column->caption);
}

Sheet sheet_new(CellWriter *write_cell, void *source)
{
    Sheet sheet = {write_cell, source, g_array_new(FALSE, FALSE, sizeof(SheetColumn)),
                   .sort_column = NO_COLUMN,
                   .hidden = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(sheet.columns, column_clear);
    return sheet;
}

void sheet_clear(Sheet *sheet)
{
    g_array_unref(sheet->columns);
    g_hash_table_unref(sheet->hidden);
}

void sheet_remove_columns(Sheet *sheet)
{
    g_array_set_size(sheet->columns, 0);
    sheet->sort_column = NO_COLUMN;
}

static char *identity_of(const SheetColumn *column)
{
    return g_strjoin("\n", column->title, column->caption, NULL);
}

static char *printable_copy(const char *text)
{
    GString *copy = g_string_new(NULL);
    text_append_printable(copy, text);
    return g_string_free(copy, FALSE);
}

void sheet_add_column(Sheet *sheet, const char *title, const char *caption, bool right_aligned)
{
    SheetColumn column = {printable_copy(title), caption ? printable_copy(caption) : NULL,
                          .right_aligned = right_aligned};
    g_autofree char *identity = identity_of(&column);
    column.is_hidden = g_hash_table_contains(sheet->hidden, identity);
    column.width = column.widest = MAX(text_width(column.title, strlen(column.title)),
                                       caption ? text_width(column.caption, strlen(column.caption)) : 0);
    g_array_append_val(sheet->columns, column);
}

void sheet_hide_column(Sheet *sheet, size_t column, bool hides)
{
    g_autofree char *identity = identity_of(sheet_column(sheet, column));
    sheet_column(sheet, column)->is_hidden = hides;
    if (hides)
        g_hash_table_add(sheet->hidden, g_steal_pointer(&identity));
    else
        g_hash_table_remove(sheet->hidden, identity);
}

static size_t title_lines(const Sheet *sheet)
{
    size_t lines = 0;
    for (size_t i = 0; !sheet->hides_titles && i < sheet->columns->len; i++) {
        const SheetColumn *column = sheet_column(sheet, i);
        lines = MAX(lines, column->is_hidden ? 0 : column->caption ? 2U : *column->title != '\0');
    }
    return lines;
}

static size_t page_size(const Sheet *sheet)
{
    return MAX(sheet->area.height - (int)title_lines(sheet), 1);
}

void sheet_set_rows(Sheet *sheet, size_t count, size_t selected)
{
    const size_t height = sheet->selected - MIN(sheet->top, sheet->selected);
    sheet->row_count = count;
    sheet->selected = count ? MIN(selected, count - 1) : 0;
    sheet->top = sheet->selected - MIN(height, sheet->selected);
}

void sheet_jump(Sheet *sheet, size_t row)
{
    sheet->selected = row;
    if (row < sheet->top || row >= sheet->top + page_size(sheet) || !sheet->area.height)
        sheet->top = row - MIN(row, MAX(page_size(sheet) / 2, 5));
}

static Cell cell_at(const Sheet *sheet, size_t row, size_t column, GString *text)
{
    Cell cell = {g_string_truncate(text, 0), STYLE_PLAIN, false};
    sheet->write_cell(sheet->source, row, column, &cell);
    return cell;
}

static void measure(Sheet *sheet, size_t first, size_t end)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = first; row < end; row++) {
        for (size_t i = 0; i < sheet->columns->len; i++) {
            SheetColumn *column = sheet_column(sheet, i);
            if (cell_at(sheet, row, i, text).spans)
                break;
            column->widest = MAX(column->widest, text_width(text->str, text->len));
        }
    }
}

static bool is_last_shown(const Sheet *sheet, size_t column)
{
    while (++column < sheet->columns->len)
        if (!sheet_column(sheet, column)->is_hidden)
            return false;
    return true;
}

static size_t column_advance(const SheetColumn *column)
{
    return column->width && !column->is_hidden ? column->width + (*column->title ? GAP : 1) : 0;
}

/* Returns the width of them all. */
static size_t cut_columns(Sheet *sheet, size_t limit)
{
    size_t total = 0;
    for (size_t i = 0; i < sheet->columns->len; i++) {
        SheetColumn *column = sheet_column(sheet, i);
        const bool needs_room = column->right_aligned || is_last_shown(sheet, i);
        column->width = MIN(column->widest, MAX(limit, needs_room ? WIDEST_NUMBER : 0));
        total += column_advance(column);
    }
    return total - MIN(total, GAP);
}

/* Returns whether anything is cut, or beyond the right edge. */
static bool fit_columns(Sheet *sheet, size_t room)
{
    const bool overflows = cut_columns(sheet, SIZE_MAX) > sheet->left + room;
    for (size_t limit = room; overflows && !sheet->left &&
                              cut_columns(sheet, MAX(limit, NARROWEST_CUT)) > room && limit > NARROWEST_CUT;)
        limit--;
    return overflows;
}

/* `edge` is where the column starts, and moves on to the next. */
static void add_cell(StyledLine *line, const Sheet *sheet, size_t index, Cell cell, size_t *edge)
{
    const SheetColumn *column = sheet_column(sheet, index);
    size_t width = text_width(cell.text->str, cell.text->len);
    if (width > column->width && !cell.spans && !is_last_shown(sheet, index)) {
        g_string_append_c(g_string_truncate(cell.text, text_fit(cell.text->str, column->width - 1)), '~');
        width = text_width(cell.text->str, cell.text->len);
    }
    if (cell.text->len) {
        styled_line_pad(
            line,
            *edge + (column->right_aligned && !cell.spans ? column->width - MIN(width, column->width) : 0),
            STYLE_PLAIN);
        styled_line_add(line, cell.text->str, cell.style);
    }
    *edge += column_advance(column);
}

static void compose_row(const Sheet *sheet, size_t row, StyledLine *line)
{
    g_autoptr(GString) text = g_string_new(NULL);
    styled_line_empty(line);
    size_t edge = 0;
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const Cell cell = cell_at(sheet, row, i, text);
        if (cell.spans || !sheet_column(sheet, i)->is_hidden)
            add_cell(line, sheet, i, cell, &edge);
        if (cell.spans)
            return;
    }
}

/* The column that the rows are sorted by has a star after its title. */
static void compose_titles(const Sheet *sheet, bool captions, StyledLine *line)
{
    g_autoptr(GString) text = g_string_new(NULL);
    styled_line_empty(line);
    size_t edge = 0;
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const SheetColumn *column = sheet_column(sheet, i);
        const char *caption = column->caption ? column->caption : "";
        if (column->is_hidden)
            continue;
        add_cell(line, sheet, i,
                 (Cell){g_string_assign(text, captions ? caption : column->title),
                        captions ? STYLE_FAINT : STYLE_TITLE, false},
                 &edge);
        if (i == sheet->sort_column && !captions)
            styled_line_add(line, "*", STYLE_TITLE);
    }
}

/* A line of a deep tree may start beyond the right edge. */
static void follow_indent(Sheet *sheet)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const size_t indent = cell_at(sheet, sheet->selected, 0, text).spans ? strspn(text->str, " ") : 0;
    const size_t half = (size_t)sheet->area.width / 2;
    if (indent > sheet->left + half || (sheet->follows && indent < sheet->left)) {
        sheet->left = indent > half ? indent - half / 2 : 0;
        sheet->follows = true;
    }
    sheet->followed = sheet->selected;
}

void sheet_draw(Sheet *sheet, Screen *screen, Area area)
{
    sheet->area = area;
    const size_t page = page_size(sheet), titles = title_lines(sheet);
    sheet->top = CLAMP(sheet->top, sheet->selected - MIN(sheet->selected, page - 1), sheet->selected);
    sheet->top = MIN(sheet->top, sheet->row_count - MIN(sheet->row_count, page));
    sheet->selected = sheet->hides_selection ? sheet->top : sheet->selected;
    const size_t end = MIN(sheet->top + page, sheet->row_count);
    if (sheet->row_count && sheet->columns->len && sheet->selected != sheet->followed &&
        !sheet->hides_selection)
        follow_indent(sheet);
    measure(sheet, sheet->top, end);
    sheet->has_more_at_right = fit_columns(sheet, area.width);

    g_auto(StyledLine) line = styled_line_new();
    int y = area.y;
    for (size_t i = titles; i > 0; i--) {
        compose_titles(sheet, i == 2, &line);
        screen_put(screen, area.x, y++, area.width, &line, sheet->left, STYLE_PLAIN);
    }
    for (size_t row = sheet->top; row < end; row++) {
        compose_row(sheet, row, &line);
        sheet->has_more_at_right |= line.width > sheet->left + area.width;
        screen_put(screen, area.x, y++, area.width, &line, sheet->left,
                   row == sheet->selected && !sheet->hides_selection ? STYLE_SELECTED : STYLE_PLAIN);
    }
}

void sheet_write(Sheet *sheet, Output *output)
{
    g_autofree SheetColumn *as_drawn =
        g_memdup2(sheet->columns->data, sheet->columns->len * sizeof(SheetColumn));
    measure(sheet, 0, sheet->row_count);
    cut_columns(sheet, SIZE_MAX);
    g_auto(StyledLine) line = styled_line_new();
    const size_t titles = title_lines(sheet);
    for (size_t i = 0; i < titles + sheet->row_count; i++) {
        if (i < titles)
            compose_titles(sheet, titles - i == 2, &line);
        else
            compose_row(sheet, i - titles, &line);
        g_string_append_c(g_string_append(output->text, line.text->str), '\n');
        output_drain(output);
    }
    for (size_t i = 0; i < sheet->columns->len; i++)
        *sheet_column(sheet, i) = as_drawn[i];
}

static void scroll_by(Sheet *sheet, long rows, bool moves_page)
{
    const long last = (long)MAX(sheet->row_count, 1) - 1;
    sheet->selected = CLAMP((long)sheet->selected + rows, 0, last);
    if (moves_page)
        sheet->top = CLAMP((long)sheet->top + rows, 0, last);
}

bool sheet_move(Sheet *sheet, int key)
{
    const long page = (long)page_size(sheet), all = (long)sheet->row_count;
    const struct {
        int key;
        long rows;
    } moves[] = {{PRESS_UP, -1},
                 {PRESS_DOWN, 1},
                 {PRESS_PAGE_UP, -page},
                 {PRESS_PAGE_DOWN, page},
                 {' ', page},
                 {PRESS_HOME, -all},
                 {PRESS_END, all},
                 {PRESS_WHEEL_UP, -WHEEL_STEP},
                 {PRESS_WHEEL_DOWN, WHEEL_STEP}};
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        if (moves[i].key == key) {
            scroll_by(sheet, moves[i].rows, sheet->hides_selection || (key != PRESS_UP && key != PRESS_DOWN));
            return true;
        }
    }
    sheet->follows &= key != PRESS_LEFT && key != PRESS_RIGHT;
    if (key == PRESS_LEFT)
        sheet->left -= MIN(sheet->left, SCROLL_STEP);
    else if (key == PRESS_RIGHT && sheet->has_more_at_right)
        sheet->left += SCROLL_STEP;
    return key == PRESS_LEFT || key == PRESS_RIGHT;
}

bool sheet_row_at(const Sheet *sheet, Press click, size_t *row)
{
    const int line = click.y - sheet->area.y - (int)title_lines(sheet);
    *row = sheet->top + line;
    return click.x >= sheet->area.x && click.x < sheet->area.x + sheet->area.width && line >= 0 &&
           (size_t)line < page_size(sheet) && *row < sheet->row_count;
}

size_t sheet_title_at(const Sheet *sheet, Press click)
{
    if (click.y < sheet->area.y || click.y >= sheet->area.y + (int)title_lines(sheet))
        return NO_COLUMN;
    size_t edge = 0;
    for (size_t i = 0; i < sheet->columns->len; i++) {
        edge += column_advance(sheet_column(sheet, i));
        if (click.x - sheet->area.x + sheet->left < edge)
            return i;
    }
    return NO_COLUMN;
}

static bool has_text(const char *cell, const char *folded)
{
    g_autofree char *other = g_str_is_ascii(cell) ? NULL : g_utf8_casefold(cell, -1);
    return strcasestr(other ? other : cell, folded);
}

bool sheet_search(Sheet *sheet, const char *text, bool backwards)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    g_autofree char *folded = g_utf8_casefold(text, -1);
    for (size_t step = 1; step <= sheet->row_count; step++) {
        const size_t row =
            (sheet->selected + (backwards ? sheet->row_count - step : step)) % sheet->row_count;
        for (size_t i = 0, ends = false; !ends && i < sheet->columns->len; i++) {
            ends = cell_at(sheet, row, i, cell).spans;
            if ((ends || !sheet_column(sheet, i)->is_hidden) && has_text(cell->str, folded)) {
                sheet_jump(sheet, row);
                return true;
            }
        }
    }
    return false;
}
