#include "text/report.h"

#include "base/pages.h"
#include "base/text.h"
#include "perfdata/recording.h"
#include "query/call_graph.h"
#include "text/call_graph.h"
#include "text/grid.h"
#include "text/waits.h"

static bool is_of_waits(const Table *table)
{
    return event_is_waiting(
        event_at(&table->report->selection->profile.recording->header.events, table->group->events[0]));
}

/* Waits without stacks can be told apart only by their threads. */
static bool has_nothing_to_list(const Table *table)
{
    return is_of_waits(table) &&
           !table->report->selection->profile.events[table->group->events[0]].has_stacks &&
           !(table->report->query->needs.columns & (COLUMN_BIT(COLUMN_PID) | COLUMN_BIT(COLUMN_TID)));
}

static void append_heading(GString *to, const Table *table)
{
    Cost total = {0};
    for (uint32_t member = 0; member < table->group->distinct; member++)
        cost_add(&total, table_base(table, member));
    const char *unit = " KMG";
    for (; total.samples > 1000 && unit[1]; total.samples /= 1000)
        unit++;
    g_string_append_printf(to, "# Samples: %" G_GUINT64_FORMAT "%c of event%s '", total.samples, *unit,
                           table->group->count > 1 ? "s" : "");
    text_append_printable(to, table->group->title);
    g_string_append_printf(to, "'\n# %s: %" G_GUINT64_FORMAT "\n",
                           table->report->query->needs.counting == COUNT_WEIGHTS ? "Total weight "
                                                                                 : "Event count (approx.)",
                           total.period);
    if (is_of_waits(table))
        waits_append_totals(to, table);
    g_string_append(to, "#\n");
}

typedef struct {
    const Grid *grid;
    const Outline *outline;
} Rows;

static void append_rows(void *context, GString *to, size_t first, size_t end, unsigned worker G_GNUC_UNUSED)
{
    const Rows *rows = context;
    const Table *table = rows->grid->table;
    const OutlineEntry *entries = rows->outline->entries;
    for (size_t i = first; i < end; i++)
        __builtin_prefetch(table_row(table, entries[i].row));
    for (size_t i = first; i < end; i++) {
        const TableRow *row = table_row(table, entries[i].row);
        grid_append_row(to, rows->grid, row);
        if (entries[i].hides_all_children)
            g_string_append_printf(to, "%*sno entry >= %.2f%%\n",
                                   (int)grid_key_indent(rows->grid, row->level + 1), "",
                                   table->report->query->options.percent_limit);
    }
}

/* Returns how many rows it wrote: all up to the last that has a graph. */
static uint32_t write_rows_with_graphs(Output *output, Table *table, Rows *rows)
{
    const Outline *outline = rows->outline;
    g_autoptr(CallGraphs) graphs =
        call_graphs_new(table, outline->entries, outline->count, table->report->query->options.graphs.mode,
                        rows->grid->style->jobs);
    g_auto(GraphStyle) style = graph_style_new(table, rows->grid->style);
    uint32_t written = 0;
    for (uint32_t i = 0; i < outline->count; i++) {
        g_autoptr(CallGraph) graph = call_graphs_take(graphs, i);
        for (; graph && written <= i; written++) {
            append_rows(rows, output->text, written, written + 1, 0);
            output_drain(output);
        }
        if (graph)
            call_graph_write(output, graph, table_row(table, outline->entries[i].row), &style);
    }
    return written;
}

static void write_table(Output *output, Table *table, const ReportStyle *style)
{
    const Query *query = table->report->query;
    g_auto(Outline) outline = outline_new(table, query->layout.order, query->options.percent_limit);
    g_auto(Grid) grid = grid_new(table, &outline, style);
    if (!style->quiet) {
        append_heading(output->text, table);
        grid_append_titles(output->text, &grid);
    }
    const uint32_t written = write_rows_with_graphs(output, table, &(Rows){&grid, &outline});
    const Outline rest = {outline.entries + written, outline.count - written};
    pages_write(output, style->jobs, rest.count, append_rows, &(Rows){&grid, &rest});
    g_string_append(output->text, "\n\n");
}

static void append_fixed_keys(GString *to, const Query *query)
{
    for (size_t i = 0; i < FIXABLE_KEYS; i++) {
        const FixedKey fixed = query_fixed_key(query, i);
        if (!fixed.value)
            continue;
        g_string_append_printf(to, "# %s: ", fixed.key->name);
        text_append_printable(to, fixed.value);
        g_string_append_c(to, '\n');
    }
}

void report_write_text(Output *output, const Report *report, const ReportStyle *style)
{
    if (!style->quiet)
        g_string_append_printf(output->text, "# Total Lost Samples: %" G_GUINT64_FORMAT "\n#\n",
                               report->selection->profile.lost_samples);
    if (!style->quiet)
        append_fixed_keys(output->text, report->query);
    for (size_t i = 0; i < report->groups->len; i++) {
        g_autoptr(Table) table = table_new(report, &g_array_index(report->groups, EventGroup, i));
        if (!has_nothing_to_list(table)) {
            write_table(output, table, style);
        } else if (!style->quiet) {
            waits_append_totals(output->text, table);
            g_string_append(output->text, "# Its stacks are unknown; `hotlens record --waits` records them, "
                                          "and -s pid lists the threads\n");
        }
    }
}
