#include "text/call_graph.h"

#include "base/text.h"

#define OPEN_LEVEL "|          "
#define CLOSED_LEVEL "           "

enum { MARGIN = 12 };

/* A node whose children are being drawn. */
typedef struct {
    const GraphNode *node;
    uint32_t drawn;
    size_t indent;
} Level;

static void append_name(GString *to, const GraphNode *node, GraphStyle *style)
{
    const ValueText name =
        value_texts_get(&style->names, grouping_value(style->table->report->names, 0, 0, node->name));
    g_string_append_len(to, name.text, name.length);
    g_string_append(to, node->is_inferred ? " (inferred)\n" : "\n");
}

/* The child that all of a node's samples go on to, which is drawn below it without a percentage. */
static const GraphNode *only_child(const GraphNode *nodes, const GraphNode *node)
{
    const GraphNode *child = &nodes[node->first_child];
    return node->child_count && child->chains == node->chains ? child : NULL;
}

/* Draws the run of only children below `node`, and returns the last node. */
static const GraphNode *append_run(GString *to, const GraphNode *nodes, const GraphNode *node,
                                   const GString *indent, GraphStyle *style)
{
    for (const GraphNode *child; (child = only_child(nodes, node)); node = child) {
        g_string_append_len(to, indent->str, (gssize)indent->len);
        append_name(to, child, style);
    }
    return node;
}

static void append_branches(GString *to, const GraphNode *nodes, const GraphNode *top, GString *indent,
                            GraphStyle *style)
{
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Level));
    g_array_append_vals(levels, &(Level){top, 0, indent->len}, 1);
    while (levels->len) {
        Level *level = &g_array_index(levels, Level, levels->len - 1);
        if (level->drawn == level->node->child_count) {
            g_array_set_size(levels, levels->len - 1);
            continue;
        }
        const GraphNode *child = &nodes[level->node->first_child + level->drawn++];
        const bool is_last = level->drawn == level->node->child_count;
        g_string_truncate(indent, level->indent);
        g_string_append_printf(to, "%s" OPEN_LEVEL "\n%s%s--", indent->str, indent->str, is_last ? " " : "|");
        text_append_percent(to, child->period, table_base(style->table, style->table->lead).period);
        g_string_append(to, "%--");
        append_name(to, child, style);
        g_string_append(indent, is_last ? CLOSED_LEVEL : OPEN_LEVEL);
        g_array_append_vals(levels, &(Level){append_run(to, nodes, child, indent, style), 0, indent->len}, 1);
    }
}

GraphStyle graph_style_new(const Table *table, NameStyle names, bool colour)
{
    GraphStyle style = {table, .colour = colour};
    if (table->has_graphs)
        style.names = value_texts_new(table->report->names->values, names, NULL, 0);
    return style;
}

void graph_style_clear(GraphStyle *style)
{
    value_texts_clear(&style->names);
}

/* Under a row that starts with a function's name, a graph does not start with it again. */
static bool repeats_row(const Table *table, const TableRow *row, const GraphNode *node)
{
    const Grouping *rows = table->report->rows, *names = table->report->names;
    return rows->key_count && rows->values[0].key == symbol_key &&
           value_compare(value_set_get(rows->values, table_value(table, row, 0)),
                         value_set_get(names->values, grouping_value(names, 0, 0, node->name))) == 0;
}

void call_graph_append(GString *to, const GArray *graph, const TableRow *row, GraphStyle *style)
{
    const GraphNode *nodes = &g_array_index(graph, GraphNode, 0), *top = nodes;
    const size_t start = to->len;
    g_autoptr(GString) indent = g_string_new(NULL);
    text_append_repeated(indent, ' ', MARGIN);

    const GraphNode *first = only_child(nodes, top);
    if (first && repeats_row(style->table, row, first)) {
        top = first;
        first = only_child(nodes, top);
    }
    if (first) {
        g_string_append_printf(to, "%s|\n%s---", indent->str, indent->str);
        append_name(to, first, style);
        top = append_run(to, nodes, first, g_string_append(indent, "   "), style);
    }
    append_branches(to, nodes, top, indent, style);
    if (to->len > start)
        g_string_append_c(to, '\n');
}
