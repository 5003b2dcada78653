#include "text/report.h"

#include "base/json.h"
#include "query/call_graph.h"
#include "query/graph_names.h"

typedef struct {
    Json json;
    const Table *table;
    NameStyle names;
    GString *scratch;
    char **column_names;
} Writer;

static void write_events(Writer *writer)
{
    const Table *table = writer->table;
    json_begin_array(&writer->json, "events");
    for (uint32_t member = 0; member < table->group->count; member++) {
        json_begin_object(&writer->json, NULL);
        json_string(&writer->json, "name",
                    table->report->selection->profile.events[table->group->events[member]].name);
        json_unsigned(&writer->json, "samples", table_base(table, member).samples);
        json_unsigned(&writer->json, "period", table_base(table, member).period);
        json_end_object(&writer->json);
    }
    json_end_array(&writer->json);
}

static void write_cell(Writer *writer, const TableRow *row, const ReportColumn *column, const char *name)
{
    const Table *table = writer->table;
    if (column->key) {
        const ValueSet *values = &table->report->rows->values[column->index];
        const char *text =
            value_as_data(writer->scratch, values, table_value(table, row, column->index), writer->names);
        guint64 number;
        gint64 negative;
        if (column->key->is_fraction && g_ascii_isdigit(*text))
            json_double(&writer->json, name, g_ascii_strtod(text, NULL));
        else if (column->key->is_fraction)
            json_string(&writer->json, name, NULL);
        else if (column->key->is_number &&
                 g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &number, NULL))
            json_unsigned(&writer->json, name, number);
        else if (value_is_negative(column->key, text, &negative))
            json_signed(&writer->json, name, negative);
        else
            json_string(&writer->json, name,
                        column->key->is_number && g_str_equal(text, "unknown") ? NULL : text);
        return;
    }
    json_begin_array(&writer->json, name);
    for (uint32_t member = 0; member < table->group->count; member++) {
        if (column->field->form == FIELD_TOTAL)
            json_unsigned(&writer->json, NULL, table_sum(table, row, member, column->index));
        else
            json_double(&writer->json, NULL, table_number(table, row, column, member));
    }
    json_end_array(&writer->json);
}

/* A flat list in which each node names its parent, since graphs nest deeper than JSON readers allow. */
static void write_graph(Writer *writer, Output *output, const CallGraph *graph)
{
    json_begin_array(&writer->json, "call_graph");
    for (uint32_t i = 1; i < graph->nodes->len; i++) {
        const GraphNode *node = graph_node(graph, i);
        json_begin_object(&writer->json, NULL);
        json_signed(&writer->json, "parent", (int64_t)node->parent - 1);
        graph_name_append(g_string_truncate(writer->scratch, 0), writer->table->report->names, node->name,
                          writer->names);
        json_string(&writer->json, "name", writer->scratch->str);
        json_unsigned(&writer->json, "samples", node->cost.samples);
        json_unsigned(&writer->json, "period", node->cost.period);
        if (node->is_inferred)
            json_bool(&writer->json, "inferred", true);
        json_end_object(&writer->json);
        output_drain(output);
    }
    json_end_array(&writer->json);
}

static void close_levels(Writer *writer, uint32_t from, uint32_t to)
{
    for (; from > to; from--) {
        json_end_array(&writer->json);
        json_end_object(&writer->json);
    }
}

static void write_rows(Writer *writer, Output *output, Table *table, unsigned jobs)
{
    const Query *query = table->report->query;
    g_auto(Outline) outline = outline_new(table, query->layout.order, query->options.percent_limit);
    g_autoptr(CallGraphs) graphs =
        call_graphs_new(table, outline.entries, outline.count, GRAPH_ABSOLUTE, jobs);
    uint32_t open_levels = 0;
    json_begin_array(&writer->json, "rows");
    for (uint32_t i = 0; i < outline.count; i++) {
        const TableRow *row = table_row(table, outline.entries[i].row);
        close_levels(writer, open_levels, row->level);
        json_begin_object(&writer->json, NULL);
        for (size_t j = 0; j < table->columns->len; j++) {
            const ReportColumn *column = table_column(table, j);
            if (!column->key || column->level == row->level)
                write_cell(writer, row, column, writer->column_names[j]);
        }
        g_autoptr(CallGraph) graph = call_graphs_take(graphs, i);
        if (graph)
            write_graph(writer, output, graph);
        open_levels = row->level + !table_is_leaf(table, row);
        if (table_is_leaf(table, row))
            json_end_object(&writer->json);
        else
            json_begin_array(&writer->json, "rows");
        output_drain(output);
    }
    close_levels(writer, open_levels, 0);
    json_end_array(&writer->json);
}

void report_write_json(Output *output, const Report *report, const ReportStyle *style)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    Writer writer = {{output->text, false}, NULL, style->names, scratch, NULL};
    json_begin_object(&writer.json, NULL);
    json_unsigned(&writer.json, "lost_samples", report->selection->profile.lost_samples);
    json_begin_array(&writer.json, "tables");
    for (size_t i = 0; i < report->groups->len; i++) {
        g_autoptr(Table) table = table_new(report, &g_array_index(report->groups, EventGroup, i));
        g_auto(GStrv) column_names = columns_unique_names(table->columns);
        writer.table = table;
        writer.column_names = column_names;
        json_begin_object(&writer.json, NULL);
        write_events(&writer);
        write_rows(&writer, output, table, style->jobs);
        json_end_object(&writer.json);
    }
    json_end_array(&writer.json);
    json_end_object(&writer.json);
    g_string_append_c(output->text, '\n');
}
