#include "text/grid.h"

#include "base/text.h"
#include "text/colour.h"

#define GAP "  "

enum { LEVEL_INDENT = 3, SHARE_WIDTH = 8, TOTAL_WIDTH = 12, MEAN_WIDTH = 10, GAP_WIDTH = sizeof GAP - 1 };

static ValueText plain_text(const char *text)
{
    return (ValueText){text, strlen(text), text_width(text, strlen(text))};
}

static const char *title_of(const Grid *grid, const GridColumn *column)
{
    return column_title(&grid->table->report->query->layout, column->column);
}

static const char *member_name(const Grid *grid, uint32_t member)
{
    GString *name = g_string_truncate(grid->scratch, 0);
    text_append_printable(
        name, grid->table->report->selection->profile.events[grid->table->group->events[member]].name);
    return name->str;
}

static ValueText value_text(const Grid *grid, const GridColumn *column, uint32_t value)
{
    const ValueText text = column->texts.of_value[value];
    return grid->is_hierarchy ? value_text_trimmed(text) : text;
}

/* Only the values that are shown get a text. */
static ValueTexts shown_texts(const Grid *grid, const ReportColumn *column, const bool *is_shown)
{
    const Table *table = grid->table;
    const ValueSet *values = &table->report->rows->values[column->index];
    g_autofree bool *is_wanted = g_new0(bool, values->values.count + 1);
    /* In the table's own order, which reads memory from end to end. */
    for (uint32_t id = 0; id < table->rows.count; id++)
        if (is_shown[id] && table_row(table, id)->level == column->level)
            is_wanted[table_value(table, table_row(table, id), column->index)] = true;
    return value_texts_new(
        values, is_wanted,
        &(TextOptions){grid->style->names, grid->style->separator, '.', grid->style->jobs});
}

static size_t needed_width(const Grid *grid, const GridColumn *column)
{
    const Table *table = grid->table;
    size_t width = grid->is_hierarchy && column->column->key ? 0 : plain_text(title_of(grid, column)).width;
    if (!column->column->key) {
        const size_t least =
            (size_t[]){[FIELD_SHARE] = SHARE_WIDTH, [FIELD_TOTAL] = TOTAL_WIDTH, [FIELD_MEAN] = MEAN_WIDTH}
                [column->column->field->form];
        width = MAX(width, least);
        for (uint32_t member = 0; table->group->count > 1 && member < table->group->count; member++) {
            const size_t name_width = plain_text(member_name(grid, member)).width;
            width = MAX(width, name_width);
        }
        return width;
    }
    for (uint32_t value = 0; value < table->report->rows->values[column->column->index].values.count;
         value++) {
        const size_t needed = value_text(grid, column, value).width;
        width = MAX(width, needed);
    }
    return width;
}

Grid grid_new(const Table *table, const Outline *outline, const ReportStyle *style)
{
    Grid grid = {table,
                 style,
                 table->report->query->options.hierarchy,
                 g_new0(GridColumn, table->columns->len),
                 table->columns->len,
                 g_string_new(NULL)};
    g_autofree bool *is_shown = g_new0(bool, table->rows.count);
    for (uint32_t i = 0; i < outline->count; i++)
        is_shown[outline->entries[i].row] = true;
    for (size_t i = 0; i < grid.count; i++) {
        GridColumn *column = &grid.columns[i];
        column->column = table_column(table, i);
        if (column->column->key)
            column->texts = shown_texts(&grid, column->column, is_shown);
        column->width =
            style->widths && i < style->widths->len ? g_array_index(style->widths, unsigned, i) : 0;
        column->is_fixed = column->width && !style->separator;
        if (!column->is_fixed)
            column->width = style->separator ? 0 : needed_width(&grid, column);
    }
    return grid;
}

void grid_clear(Grid *grid)
{
    for (size_t i = 0; i < grid->count; i++)
        value_texts_clear(&grid->columns[i].texts);
    g_free(grid->columns);
    g_string_free(grid->scratch, TRUE);
}

/* A line is written cell by cell. Padding is owed until something follows it, so no line ends in blanks. */
typedef struct {
    GString *text;
    const char *separator;
    size_t owed, cells;
} Line;

static Line line_begin(GString *to, const Grid *grid, size_t indent)
{
    return (Line){to, grid->style->separator, indent, 0};
}

static void line_next_column(Line *line)
{
    if (line->cells++ && line->separator)
        g_string_append(line->text, line->separator);
    else if (line->cells > 1)
        line->owed += GAP_WIDTH;
}

static void line_put(Line *line, ValueText cell, size_t width, bool right_aligned)
{
    const size_t padding = width - MIN(width, cell.width);
    text_append_repeated(line->text, ' ', line->owed + (right_aligned ? padding : 0));
    text_append(line->text, cell.text, cell.length);
    line->owed = right_aligned ? 0 : padding;
}

/* Cuts a text to a column that --column-widths has fixed. Numbers are never cut. */
static ValueText fitted(const GridColumn *column, ValueText text)
{
    while (column->is_fixed && text.width > column->width) {
        const char *last = g_utf8_prev_char(text.text + text.length);
        text.width -= text_width(last, text.text + text.length - last);
        text.length = last - text.text;
    }
    return text;
}

static size_t span_of(const Grid *grid, const GridColumn *column)
{
    const size_t members = column->column->field && !grid->style->separator ? grid->table->group->count : 1;
    return members * (column->width + GAP_WIDTH) - GAP_WIDTH;
}

typedef enum { TITLES, MEMBER_NAMES, DOTS } TitleLine;

static void put_title(Line *line, const Grid *grid, TitleLine kind, ValueText title, size_t width,
                      bool right_aligned)
{
    line_next_column(line);
    if (kind == TITLES) {
        line_put(line, title, width, right_aligned);
    } else if (kind == DOTS) {
        text_append_repeated(g_string_truncate(grid->scratch, 0), '.', width);
        line_put(line, plain_text(grid->scratch->str), width, false);
    } else {
        line->owed += width;
    }
}

static void append_title_line(GString *to, const Grid *grid, TitleLine kind)
{
    const size_t indent = grid->style->separator ? 0 : (grid->table->levels - 1) * LEVEL_INDENT;
    Line line = line_begin(g_string_append_c(to, '#'), grid, 1 + (kind == DOTS ? 0 : indent));
    for (const GridColumn *column = grid->columns; column < grid->columns + grid->count; column++) {
        const Key *key = column->column->key;
        if (key && grid->is_hierarchy) {
            g_autofree char *title = table_hierarchy_title(grid->table);
            put_title(&line, grid, kind, plain_text(title), plain_text(title).width, false);
            break;
        }
        for (uint32_t member = 0; !key && kind == MEMBER_NAMES && member < grid->table->group->count;
             member++) {
            line_next_column(&line);
            line_put(&line, fitted(column, plain_text(member_name(grid, member))), column->width, true);
        }
        const size_t width = span_of(grid, column) + (kind == DOTS && column == grid->columns ? indent : 0);
        if (key || kind != MEMBER_NAMES)
            put_title(&line, grid, kind, fitted(column, plain_text(title_of(grid, column))), width,
                      !key || key->right_aligned);
    }
    g_string_append_c(to, '\n');
}

void grid_append_titles(GString *to, const Grid *grid)
{
    append_title_line(to, grid, TITLES);
    if (grid->style->separator)
        return;
    if (grid->table->group->count > 1)
        append_title_line(to, grid, MEMBER_NAMES);
    append_title_line(to, grid, DOTS);
    g_string_append(to, "#\n");
}

static void put_numbers(Line *line, const Grid *grid, const GridColumn *column, const TableRow *row)
{
    const bool is_share = column->column->field->form == FIELD_SHARE;
    for (uint32_t member = 0; member < grid->table->group->count; member++) {
        if (member)
            line->owed += line->separator ? 1 : GAP_WIDTH;
        const char *colour = is_share && grid->style->colour
                                 ? colour_of_percent(table_number(grid->table, row, column->column, member))
                                 : NULL;
        text_append_repeated(line->text, ' ', line->owed);
        line->owed = 0;
        const size_t start = line->text->len;
        table_append_number(line->text, grid->table, row, column->column, member);
        if (is_share)
            g_string_append_c(line->text, '%');
        const size_t length = line->text->len - start;
        text_align(line->text, start, column->width);
        if (colour)
            g_string_append(g_string_insert(line->text, (gssize)(line->text->len - length), colour),
                            COLOUR_END);
    }
}

void grid_append_row(GString *to, const Grid *grid, const TableRow *row)
{
    Line line = line_begin(to, grid, (grid->style->separator ? 0 : GAP_WIDTH) + row->level * LEVEL_INDENT);
    /* The names of a hierarchy start below their title, and are indented like the numbers. */
    size_t before_keys = grid->style->separator ? 0 : (grid->table->levels - 1) * LEVEL_INDENT;
    for (const GridColumn *column = grid->columns; column < grid->columns + grid->count; column++) {
        const Key *key = column->column->key;
        if (key && column->column->level != row->level)
            continue;
        line_next_column(&line);
        if (key) {
            line.owed += before_keys;
            before_keys = 0;
            const ValueText text =
                value_text(grid, column, table_value(grid->table, row, column->column->index));
            line_put(&line, fitted(column, text), column->width, key->right_aligned && !grid->is_hierarchy);
        } else {
            put_numbers(&line, grid, column, row);
        }
    }
    g_string_append_c(to, '\n');
}

size_t grid_key_indent(const Grid *grid, uint32_t level)
{
    if (grid->style->separator)
        return (size_t)level * LEVEL_INDENT;
    size_t indent = GAP_WIDTH + (level + grid->table->levels - 1) * LEVEL_INDENT;
    for (size_t i = 0; i < grid->count && grid->columns[i].column->field; i++)
        indent += span_of(grid, &grid->columns[i]) + GAP_WIDTH;
    return indent;
}
