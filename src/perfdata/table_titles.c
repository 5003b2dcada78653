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

static bool choose_separator(TableLayout *layout, TableColumn *twice)
{
    for (const char *separator = "\t,;"; *separator; separator++) {
        layout->separator = *separator;
        if (place_columns(layout, twice) >= TITLES_TO_RECOGNISE)
            return true;
    }
    return false;
}

/* Text may stand above the titles, so they are the first line that has both event and cost. Failing that,
 * they are the first that looks like titles, whose lack can then be named. */
static bool find_titles(TableLayout *layout, Bytes file, TableColumn *twice)
{
    TableLayout tried = {0};
    bool is_found = false;
    for (Bytes rest = {file.data, MIN(file.size, MOST_TITLE_BYTES)}; rest.size;) {
        TableColumn repeated = TABLE_COLUMNS;
        tried = (TableLayout){.line = take_line(&rest), .line_number = tried.line_number + 1};
        tried.body = (Bytes){rest.data, file.data + file.size - rest.data};
        if (memchr(tried.line.data, 0, tried.line.size))
            break;
        if (line_is_blank(tried.line) || !choose_separator(&tried, &repeated))
            continue;
        const bool is_complete = tried.cells[TABLE_EVENT] != NO_CELL && tried.cells[TABLE_COST] != NO_CELL;
        if (is_complete || !is_found) {
            *layout = tried;
            *twice = repeated;
            is_found = true;
        }
        if (is_complete)
            break;
    }
    return is_found;
}

/* Sorting a table moves its titles down, and the samples above them must not be skipped as text. */
static bool check_above(const TableLayout *layout, Bytes file, GError **error)
{
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Bytes));
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t number = 1; number < layout->line_number; number++) {
        split_cells(take_line(&file), layout->separator, cells, scratch);
        if (cells->len < layout->cell_count)
            continue;
        const Bytes cost = g_array_index(cells, Bytes, layout->cells[TABLE_COST]);
        if (cost.size && g_ascii_isdigit(*cost.data))
            return fail(error,
                        "line %zu: a sample stands above the titles, which are in line %zu; move them up",
                        number, layout->line_number);
    }
    return true;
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
    return !is_whole && start.size && start.size < MOST_TITLE_BYTES && !memchr(start.data, 0, start.size);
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
    return check_above(layout, file, error);
}
