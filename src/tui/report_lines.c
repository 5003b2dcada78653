#include "tui/report_lines.h"

#include "query/graph_names.h"

static void free_graph(void *graph)
{
    if (graph)
        call_graph_free(graph);
}

ReportLines report_lines_new(unsigned jobs)
{
    return (ReportLines){.jobs = jobs,
                         .lines = g_array_new(FALSE, FALSE, sizeof(ReportLine)),
                         .graphs = g_hash_table_new_full(NULL, NULL, NULL, free_graph),
                         .states = g_hash_table_new(NULL, NULL)};
}

void report_lines_clear(ReportLines *lines)
{
    report_lines_set(lines, NULL, NULL, 0, GRAPH_NONE);
    g_array_unref(lines->lines);
    g_hash_table_unref(lines->graphs);
    g_hash_table_unref(lines->states);
}

static uint64_t mix(uint64_t hash, KeyValue value)
{
    const uint64_t words[] = {(uintptr_t)value.text, value.number, value.detail};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        hash = (hash + words[i] + 1) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}

uint64_t row_identity(const Table *table, const TableRow *row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = &g_array_index(table->columns, ReportColumn, i);
        if (column->key && column->level <= row->level)
            hash = mix(hash, value_set_get(&table->report->rows->values[column->index], table_value(table, row, column->index)));
    }
    return hash;
}

static uint64_t node_identity(const ReportLines *lines, uint64_t parent, const GraphNode *node)
{
    const Grouping *names = lines->table->report->names;
    for (size_t key = 0; key < names->key_count; key++)
        parent = mix(parent, value_set_get(&names->values[key], grouping_value(names, key, 0, node->name)));
    return parent;
}

/* Adds the line, and returns its state. */
static FoldState add_line(ReportLines *lines, ReportLine line, FoldState above)
{
    FoldState state = line.can_open ? GPOINTER_TO_INT(g_hash_table_lookup(lines->states, GSIZE_TO_POINTER(line.identity))) : FOLD_CLOSED;
    if (!state)
        state = above == FOLD_OPEN_BELOW ? FOLD_OPEN_BELOW : FOLD_CLOSED;
    line.is_open = state != FOLD_CLOSED;
    g_array_append_val(lines->lines, line);
    return state;
}

static ReportLine line_below(const ReportLines *lines, const ReportLine *above, LineKind kind, const GraphNode *node)
{
    return (ReportLine){node_identity(lines, above->identity, node), kind, above->row, above->indent + (above->kind != LINE_FRAME),
                        .graph = above->graph, .node = node, .share = graph_share(above->graph, node)};
}

/* A node whose children are being added. */
typedef struct {
    ReportLine line;
    FoldState state;
    uint32_t added;
} Level;

static void add_tree(ReportLines *lines, ReportLine top, FoldState state)
{
    const CallGraph *graph = top.graph;
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Level));
    top.node = graph_node(graph, 0);
    g_array_append_vals(levels, &(Level){top, state, 0}, 1);
    while (levels->len) {
        Level *level = &g_array_index(levels, Level, levels->len - 1);
        const GraphNode *parent = level->line.node;
        if (level->added == parent->child_count) {
            ReportLine rest = {level->line.identity + 1, LINE_REMAINDER, top.row, .indent = level->line.indent + (level->line.kind != LINE_FRAME)};
            if (graph_remainder(graph, parent, level->added, GRAPH_PERIOD, &rest.share))
                add_line(lines, rest, FOLD_CLOSED);
            g_array_set_size(levels, levels->len - 1);
            continue;
        }
        ReportLine line = line_below(lines, &level->line, LINE_BRANCH, graph_node(graph, parent->first_child + level->added++));
        line.can_open = line.node->child_count;
        state = add_line(lines, line, level->state);
        for (const GraphNode *only; state != FOLD_CLOSED && (only = graph_only_child(graph, line.node));) {
            line = line_below(lines, &line, LINE_FRAME, only);
            add_line(lines, line, state);
        }
        if (state != FOLD_CLOSED)
            g_array_append_vals(levels, &(Level){line, state, 0}, 1);
    }
}

static void add_stacks(ReportLines *lines, ReportLine top, FoldState state)
{
    const CallGraph *graph = top.graph;
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (size_t i = 0; i < graph->stacks->len; i++) {
        const GraphNode *last = graph_node(graph, g_array_index(graph->stacks, uint32_t, i));
        graph_path(graph, last, path);
        ReportLine line = line_below(lines, &top, graph->mode == GRAPH_FOLDED ? LINE_STACK : LINE_BRANCH, last);
        for (size_t level = 0; level < path->len; level++)
            line.identity = node_identity(lines, line.identity, g_ptr_array_index(path, level));
        line.node = line.kind == LINE_STACK ? last : g_ptr_array_index(path, 0);
        line.can_open = line.kind == LINE_BRANCH && path->len > 1;
        const bool is_open = add_line(lines, line, state) != FOLD_CLOSED;
        for (size_t level = 1; is_open && level < path->len; level++) {
            line = line_below(lines, &line, LINE_FRAME, g_ptr_array_index(path, level));
            add_line(lines, line, state);
        }
    }
}

static const CallGraph *graph_of(ReportLines *lines, uint32_t entry)
{
    void *row = GUINT_TO_POINTER(lines->outline.entries[entry].row);
    if (!g_hash_table_contains(lines->graphs, row)) {
        if (!lines->untaken)
            lines->untaken = call_graphs_new(lines->table, lines->outline.entries, lines->outline.count, lines->mode, lines->jobs);
        g_hash_table_insert(lines->graphs, row, call_graphs_take(lines->untaken, entry));
    }
    return g_hash_table_lookup(lines->graphs, row);
}

static void add_below_row(ReportLines *lines, uint32_t entry, ReportLine line, FoldState state)
{
    if (lines->outline.entries[entry].hides_all_children)
        add_line(lines, (ReportLine){line.identity + 1, LINE_NO_ENTRY, line.row, .indent = line.indent + 1}, state);
    if (table_is_leaf(lines->table, table_row(lines->table, line.row)) && (line.graph = graph_of(lines, entry)))
        (line.graph->stacks ? add_stacks : add_tree)(lines, line, state);
}

static void rebuild(ReportLines *lines)
{
    const Table *table = lines->table;
    g_array_set_size(lines->lines, 0);
    g_autofree FoldState *above = g_new0(FoldState, table->levels + 1);
    above[0] = lines->all_open ? FOLD_OPEN_BELOW : FOLD_OPEN;
    const double least = (double)table_base(table, table->lead).period * table->report->query->options.graphs.threshold / 100;
    for (uint32_t entry = 0; entry < lines->outline.count; entry++) {
        const TableRow *row = table_row(table, lines->outline.entries[entry].row);
        above[row->level + 1] = FOLD_CLOSED;
        if (above[row->level] == FOLD_CLOSED)
            continue;
        const bool has_graph = table->has_graphs && lines->mode != GRAPH_NONE && (double)table_cost(table, row).period >= least;
        const ReportLine line = {row_identity(table, row), LINE_ROW, lines->outline.entries[entry].row, row->level,
                                 .can_open = has_graph || !table_is_leaf(table, row)};
        above[row->level + 1] = add_line(lines, line, above[row->level]);
        if (above[row->level + 1] != FOLD_CLOSED)
            add_below_row(lines, entry, line, above[row->level + 1]);
    }
}

void report_lines_set(ReportLines *lines, Table *table, const GArray *order, double limit, GraphMode mode)
{
    if (table != lines->table || mode != lines->mode)
        g_hash_table_remove_all(lines->graphs);
    g_clear_pointer(&lines->untaken, call_graphs_free);
    outline_clear(&lines->outline);
    lines->table = table;
    lines->mode = mode;
    if (table) {
        lines->outline = outline_new(table, order, limit);
        rebuild(lines);
    }
}

void report_lines_fold(ReportLines *lines, uint64_t identity, FoldState state)
{
    g_hash_table_insert(lines->states, GSIZE_TO_POINTER(identity), GINT_TO_POINTER(state));
    rebuild(lines);
}

void report_lines_fold_all(ReportLines *lines, bool opens)
{
    g_hash_table_remove_all(lines->states);
    lines->all_open = opens;
    rebuild(lines);
}

size_t report_lines_find(const ReportLines *lines, uint64_t identity, size_t otherwise)
{
    for (size_t i = 0; i < lines->lines->len; i++)
        if (report_line(lines, i)->identity == identity)
            return i;
    return otherwise;
}
