#include "text/report.h"

#include "base/text.h"
#include "text/call_graph.h"

typedef enum { CELL_CHILDREN, CELL_SELF, CELL_SAMPLES, CELL_KEY } CellKind;

typedef struct {
    CellKind kind;
    const char *title;
    size_t width;
    bool right_aligned;
    size_t key;
    ValueTexts texts;
} TextColumn;

typedef struct {
    const Table *table;
    const ReportStyle *style;
    GArray *columns;
    GString *scratch;
} Layout;

enum { PERCENT_WIDTH = 8, COUNT_WIDTH = 12, GRAPH_MARGIN = 12 };

static void add_cost_column(Layout *layout, CellKind kind, const char *title, size_t width)
{
    g_array_append_vals(layout->columns, &(TextColumn){kind, title, width, .right_aligned = true}, 1);
}

static void add_key_column(Layout *layout, size_t key)
{
    const Table *table = layout->table;
    const ValueSet *values = &table->grouping->values[key];
    TextColumn column = {CELL_KEY,
                         values->key->title,
                         strlen(values->key->title),
                         values->key->right_aligned,
                         key,
                         value_texts_new(values, layout->style->names, layout->style->separator, '.')};
    for (uint32_t id = 0; id < table->rows.count; id++) {
        const ValueText text = value_texts_get(&column.texts, table_value(table, table_row(table, id), key));
        column.width = MAX(column.width, text.width);
    }
    g_array_append_val(layout->columns, column);
}

static void clear_column(void *column)
{
    value_texts_clear(&((TextColumn *)column)->texts);
}

static void choose_columns(Layout *layout)
{
    g_array_set_clear_func(layout->columns, clear_column);
    if (layout->table->options.children)
        add_cost_column(layout, CELL_CHILDREN, "Children", PERCENT_WIDTH);
    add_cost_column(layout, CELL_SELF, layout->table->options.children ? "Self" : "Overhead", PERCENT_WIDTH);
    if (layout->style->sample_counts)
        add_cost_column(layout, CELL_SAMPLES, "Samples", COUNT_WIDTH);
    for (size_t key = 0; key < layout->table->grouping->key_count; key++)
        add_key_column(layout, key);
}

/* The first cell follows `lead`. The last is not padded. */
static void append_cell(GString *to, const Layout *layout, size_t index, const char *lead, ValueText cell)
{
    const TextColumn *column = &g_array_index(layout->columns, TextColumn, index);
    const char *separator = layout->style->separator;
    const bool is_last = index + 1 == layout->columns->len;
    const size_t padding = separator ? 0 : column->width - MIN(column->width, cell.width);
    g_string_append(to, index ? (separator ? separator : "  ") : lead);
    if (column->right_aligned)
        text_append_repeated(to, ' ', padding);
    g_string_append_len(to, cell.text, cell.length);
    if (is_last)
        g_string_append_c(to, '\n');
    else if (!column->right_aligned)
        text_append_repeated(to, ' ', padding);
}

static ValueText plain_cell(const char *text, size_t length)
{
    return (ValueText){text, length, length};
}

static void append_titles(GString *to, const Layout *layout)
{
    for (size_t i = 0; i < layout->columns->len; i++) {
        const char *title = g_array_index(layout->columns, TextColumn, i).title;
        append_cell(to, layout, i, "# ", plain_cell(title, strlen(title)));
    }
    if (layout->style->separator)
        return;
    for (size_t i = 0; i < layout->columns->len; i++) {
        text_append_repeated(g_string_truncate(layout->scratch, 0), '.',
                             g_array_index(layout->columns, TextColumn, i).width);
        append_cell(to, layout, i, "# ", plain_cell(layout->scratch->str, layout->scratch->len));
    }
    g_string_append(to, "#\n");
}

static ValueText cell_of(const Layout *layout, TextColumn *column, const TableRow *row)
{
    if (column->kind == CELL_KEY)
        return value_texts_get(&column->texts, table_value(layout->table, row, column->key));
    GString *text = g_string_truncate(layout->scratch, 0);
    if (column->kind == CELL_SAMPLES) {
        text_append_decimal(text, row->self.samples);
    } else {
        text_append_percent(text, (column->kind == CELL_SELF ? row->self : row->children).period,
                            layout->table->total.period);
        g_string_append_c(text, '%');
    }
    return plain_cell(text->str, text->len);
}

static void append_heading(GString *to, const Table *table)
{
    uint64_t count = table->total.samples;
    const char *unit = " KMG";
    for (; count > 1000 && unit[1]; count /= 1000)
        unit++;
    g_string_append_printf(to, "# Samples: %" G_GUINT64_FORMAT "%c of event '", count, *unit);
    text_append_printable(to, table->grouping->profile->events[table->options.event].name);
    g_string_append_printf(to, "'\n# Event count (approx.): %" G_GUINT64_FORMAT "\n#\n", table->total.period);
}

void report_write_preamble(Output *output, const Profile *profile, const ReportStyle *style)
{
    if (!style->quiet)
        g_string_append_printf(output->text, "# Total Lost Samples: %" G_GUINT64_FORMAT "\n#\n",
                               profile->lost_samples);
}

void report_write_table(Output *output, const Table *table, const CallGraphs *graphs,
                        const ReportStyle *style)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TextColumn));
    g_autoptr(GString) scratch = g_string_new(NULL);
    Layout layout = {table, style, columns, scratch};
    choose_columns(&layout);
    if (!style->quiet) {
        append_heading(output->text, table);
        append_titles(output->text, &layout);
    }

    const ValueSet *first_key = table->grouping->values;
    GraphStyle graph_style = {table, .margin = GRAPH_MARGIN};
    if (graphs->count)
        graph_style.names = value_texts_new(table->names->values, style->names, NULL, 0);
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const TableRow *row = table_row(table, table->order[i]);
        for (size_t column = 0; column < columns->len; column++)
            append_cell(output->text, &layout, column, style->separator ? "" : "  ",
                        cell_of(&layout, &g_array_index(columns, TextColumn, column), row));
        if (i < graphs->count && first_key->key == &symbol_key)
            graph_style.own_name = value_set_get(first_key, table_value(table, row, 0));
        if (i < graphs->count)
            call_graph_append(output->text, graphs->graphs[i], &graph_style);
        output_drain(output);
    }
    g_string_append(output->text, "\n\n");
    value_texts_clear(&graph_style.names);
}
