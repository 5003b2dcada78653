#include "text/report.h"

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

static void write_table(Output *output, Table *table, const ReportStyle *style)
{
    const Query *query = table->report->query;
    g_auto(Outline) outline = outline_new(table, query->layout.order, query->options.percent_limit);
    g_autoptr(CallGraphs) graphs =
        call_graphs_new(table, outline.entries, outline.count, query->options.graphs.mode, style->jobs);
    g_auto(Grid) grid = grid_new(table, &outline, style);
    g_auto(GraphStyle) graph_style = graph_style_new(table, style);
    if (!style->quiet) {
        append_heading(output->text, table);
        grid_append_titles(output->text, &grid);
    }
    for (uint32_t i = 0; i < outline.count; i++) {
        const TableRow *row = table_row(table, outline.entries[i].row);
        grid_append_row(output->text, &grid, row);
        if (outline.entries[i].hides_all_children)
            g_string_append_printf(output->text, "%*sno entry >= %.2f%%\n",
                                   (int)grid_key_indent(&grid, row->level + 1), "",
                                   query->options.percent_limit);
        g_autoptr(CallGraph) graph = call_graphs_take(graphs, i);
        if (graph)
            call_graph_write(output, graph, row, &graph_style);
        output_drain(output);
    }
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
