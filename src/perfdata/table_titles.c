#include "perfdata/table.h"
#include "perfdata/table_cells.h"

/* The titles lie within this much of a file's start. */
enum { MOST_TITLE_BYTES = 1 << 16, TITLES_TO_RECOGNISE = 2 };

static TableColumn column_titled(Bytes cell)
{
    g_autofree char *title = g_strdelimit(g_strndup((const char *)cell.data, cell.size), " -", '_');
    unsigned column = 0;
    while (column < TABLE_COLUMNS && g_ascii_strcasecmp(title, table_title(column)) != 0)
        column++;
    return column;
}

/* Returns how many titles are known. `twice` becomes one that is repeated. */
static unsigned place_columns(TableLayout *layout, TableColumn *twice)
{
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Bytes));
    g_autoptr(GString) scratch = g_string_new(NULL);
    unsigned known = 0;
    split_cells(layout->line, layout->separator, cells, scratch);
    memset(layout->cells, 0xff, sizeof layout->cells);
    *twice = TABLE_COLUMNS;
    for (uint32_t i = 0; i < cells->len; i++) {
        const Bytes cell = g_array_index(cells, Bytes, i);
        const TableColumn column = column_titled(cell);
        if (cell.size)
            layout->cell_count = i + 1;
        if (column == TABLE_COLUMNS)
            continue;
        if (layout->cells[column] != NO_CELL)
            *twice = column;
        layout->cells[column] = i;
        known++;
    }
    return known;
}

static bool find_titles(TableLayout *layout, Bytes file, TableColumn *twice)
{
    Bytes rest = {file.data, MIN(file.size, MOST_TITLE_BYTES)};
    *layout = (TableLayout){0};
    while (rest.size && line_is_blank(layout->line)) {
        layout->line = take_line(&rest);
        layout->line_number++;
    }
    if (line_is_blank(layout->line))
        return false;
    layout->body = (Bytes){rest.data, file.data + file.size - rest.data};
    for (const char *separator = "\t,;"; *separator; separator++) {
        layout->separator = *separator;
        if (place_columns(layout, twice) >= TITLES_TO_RECOGNISE)
            return true;
    }
    return false;
}

static bool is_utf16(Bytes file)
{
    return file.size >= 2 && (memcmp(file.data, "\xff\xfe", 2) == 0 || memcmp(file.data, "\xfe\xff", 2) == 0);
}

bool table_is_recognised(Bytes start, bool is_whole)
{
    TableLayout layout;
    if (start.size >= 8 && (memcmp(start.data, "PERFILE2", 8) == 0 || memcmp(start.data, "2ELIFREP", 8) == 0))
        return false;
    if (is_utf16(start) || find_titles(&layout, start, &(TableColumn){0}))
        return true;
    return !is_whole && start.size && start.size < MOST_TITLE_BYTES && !layout.body.size &&
           !memchr(start.data, 0, start.size);
}

bool table_layout_read(TableLayout *layout, Bytes file, GError **error)
{
    TableColumn twice = TABLE_COLUMNS;
    if (is_utf16(file))
        return fail(error, "it is text in UTF-16; save a samples table as UTF-8");
    if (!find_titles(layout, file, &twice))
        return fail(error, "it has no line of titles");
    if (memchr(layout->line.data, '\r', layout->line.size))
        return fail(error,
                    "its lines end in a carriage return alone; save it with Unix or Windows line ends");
    if (twice != TABLE_COLUMNS)
        return fail(error, "line %zu: two columns are titled %s; remove one", layout->line_number,
                    table_title(twice));
    const TableColumn needed[] = {TABLE_EVENT, TABLE_COST,
                                  layout->cells[TABLE_OFFSETS] == NO_CELL ? TABLE_NAMES : TABLE_OFFSETS};
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (layout->cells[needed[i]] == NO_CELL)
            return fail(
                error,
                "line %zu: no column is titled %s; a samples table needs event, cost, and names or offsets",
                layout->line_number, table_title(needed[i]));
    return true;
}
