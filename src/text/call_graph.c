#include "text/call_graph.h"

#include "base/text.h"
#include "query/graph_names.h"
#include "text/colour.h"

#define OPEN_LEVEL "|          "
#define CLOSED_LEVEL "           "
#define FLAT_FRAME "\n                "

enum { MARGIN = 12 };

typedef struct {
    Output *output;
    GString *text; /* the output's */
    const CallGraph *graph;
    GraphStyle *style;
    GString *indent;
} Drawing;

/* A node whose children are being drawn. */
typedef struct {
    const GraphNode *node;
    uint32_t drawn;
    size_t indent;
} Level;

GraphStyle graph_style_new(const Table *table, const ReportStyle *report)
{
    const uint32_t count = table->has_graphs ? table->report->names->frame_classes.count : 0;
    return (GraphStyle){table, &table->report->query->options.graphs, report, g_new0(GString *, count),
                        count};
}

void graph_style_clear(GraphStyle *style)
{
    for (uint32_t i = 0; i < style->name_count; i++)
        if (style->names[i])
            g_string_free(style->names[i], TRUE);
    g_free(style->names);
}

static uint32_t within_limit(const Drawing *drawing, uint32_t count)
{
    const unsigned limit = drawing->style->options->print_limit;
    return limit ? MIN(count, limit) : count;
}

static void append_name(const Drawing *drawing, const GraphNode *node)
{
    const GraphStyle *style = drawing->style;
    GString **name = &style->names[node->name];
    if (!*name) {
        *name = g_string_new(NULL);
        graph_name_append(*name, style->table->report->names, node->name, style->report->names);
        text_make_printable(*name, 0);
    }
    g_string_append_len(drawing->text, (*name)->str, (gssize)(*name)->len);
    if (node->is_inferred)
        g_string_append(drawing->text, " (inferred)");
}

static void append_share(const Drawing *drawing, GraphShare share)
{
    const GraphValue value = drawing->style->options->value;
    const char *colour = drawing->style->report->colour && value == GRAPH_PERCENT && share.whole
                             ? colour_of_percent(100 * (double)share.cost.period / (double)share.whole)
                             : NULL;
    if (colour)
        g_string_append(drawing->text, colour);
    graph_share_append(drawing->text, share, value);
    if (colour)
        g_string_append(drawing->text, COLOUR_END);
}

static GString *begin_line(const Drawing *drawing, const char *start)
{
    g_string_append_len(drawing->text, drawing->indent->str, (gssize)drawing->indent->len);
    return g_string_append(drawing->text, start);
}

static void end_line(const Drawing *drawing, const GraphNode *node)
{
    append_name(drawing, node);
    graph_append_branch_notes(drawing->text, drawing->graph, node);
    g_string_append_c(drawing->text, '\n');
}

/* Draws up to `most` of the run of only children below `node`, and returns the run's last node. */
static const GraphNode *draw_run(const Drawing *drawing, const GraphNode *node, uint32_t most)
{
    uint32_t drawn = 0;
    for (const GraphNode *child; (child = graph_only_child(drawing->graph, node)); node = child) {
        if (drawn++ < most) {
            begin_line(drawing, "");
            end_line(drawing, child);
        }
    }
    return node;
}

static void begin_branch(const Drawing *drawing, GraphShare share, bool is_last)
{
    begin_line(drawing, is_last ? " --" : "|--");
    append_share(drawing, share);
    g_string_append(drawing->text, "--");
}

static void draw_branches(const Drawing *drawing, const GraphNode *top)
{
    const CallGraph *graph = drawing->graph;
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Level));
    g_array_append_vals(levels, &(Level){top, 0, drawing->indent->len}, 1);
    for (GraphShare rest; levels->len; output_drain(drawing->output)) {
        Level *level = &g_array_index(levels, Level, levels->len - 1);
        const GraphNode *parent = level->node;
        g_string_truncate(drawing->indent, level->indent);
        if (level->drawn == within_limit(drawing, parent->child_count)) {
            if (graph_remainder(graph, parent, level->drawn, drawing->style->options->value, &rest)) {
                begin_branch(drawing, rest, true);
                g_string_append(drawing->text, "[...]\n");
            }
            g_array_set_size(levels, levels->len - 1);
            continue;
        }
        const GraphNode *child = graph_node(graph, parent->first_child + level->drawn++);
        const bool is_last = level->drawn == parent->child_count &&
                             !graph_remainder(graph, parent, level->drawn, GRAPH_PERIOD, &rest);
        begin_line(drawing, OPEN_LEVEL "\n");
        begin_branch(drawing, graph_share(graph, child), is_last);
        end_line(drawing, child);
        g_string_append(drawing->indent, is_last ? CLOSED_LEVEL : OPEN_LEVEL);
        g_array_append_vals(levels, &(Level){draw_run(drawing, child, UINT32_MAX), 0, drawing->indent->len},
                            1);
    }
}

/* Under a row that starts with a function's name, a graph does not start with it again. */
static bool repeats_row(const Table *table, const TableRow *row, const GraphNode *node)
{
    const Grouping *rows = table->report->rows;
    return rows->key_count && rows->values[0].key == symbol_key &&
           value_compare(value_set_get(rows->values, table_value(table, row, 0)),
                         graph_name_function(table->report->names, node->name)) == 0;
}

static void draw_tree(const Drawing *drawing, const TableRow *row)
{
    const GraphNode *top = graph_node(drawing->graph, 0), *first = graph_only_child(drawing->graph, top);
    if (first && repeats_row(drawing->style->table, row, first)) {
        top = first;
        first = graph_only_child(drawing->graph, top);
    }
    if (!top->child_count)
        return;
    text_append_repeated(drawing->indent, ' ', MARGIN);
    if (first) {
        begin_line(drawing, "|\n");
        begin_line(drawing, "---");
        end_line(drawing, first);
        g_string_append(drawing->indent, "   ");
        top = draw_run(drawing, first, within_limit(drawing, UINT32_MAX) - 1);
    }
    draw_branches(drawing, top);
    g_string_append_c(drawing->text, '\n');
}

static void draw_stacks(const Drawing *drawing)
{
    const CallGraph *graph = drawing->graph;
    const bool is_flat = graph->mode == GRAPH_FLAT;
    const char *separator = drawing->style->report->separator;
    const char *first = is_flat ? FLAT_FRAME : " ", *between = is_flat     ? FLAT_FRAME
                                                               : separator ? separator
                                                                           : ";";
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (uint32_t i = 0; i < within_limit(drawing, graph->stacks->len); i++) {
        const GraphNode *last = graph_node(graph, g_array_index(graph->stacks, uint32_t, i));
        g_string_append(drawing->text, is_flat ? CLOSED_LEVEL : "");
        append_share(drawing, graph_share(graph, last));
        graph_path(graph, last, path);
        for (size_t level = 0; level < path->len; level++) {
            g_string_append(drawing->text, level ? between : first);
            append_name(drawing, g_ptr_array_index(path, level));
        }
        g_string_append(drawing->text, is_flat ? "\n\n" : "\n");
        output_drain(drawing->output);
    }
}

void call_graph_write(Output *output, const CallGraph *graph, const TableRow *row, GraphStyle *style)
{
    g_autoptr(GString) indent = g_string_new(NULL);
    const Drawing drawing = {output, output->text, graph, style, indent};
    if (graph->stacks)
        draw_stacks(&drawing);
    else
        draw_tree(&drawing, row);
}
