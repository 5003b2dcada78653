#include "tui/report_lines.h"

#include "query/call_graph.h"
#include "tui/report_identities.h"

static void free_graph(void *graph)
{
    if (graph)
        call_graph_free(graph);
}

ReportLines report_lines_new(void)
{
    return (ReportLines){.lines = g_array_new(FALSE, FALSE, sizeof(ReportLine)),
                         .graphs = g_hash_table_new_full(NULL, NULL, NULL, free_graph),
                         .hashes = g_ptr_array_new_with_free_func(g_free),
                         .states = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void report_lines_clear(ReportLines *lines)
{
    report_lines_set(lines, NULL, NULL, 0, GRAPH_NONE);
    g_array_unref(lines->lines);
    g_hash_table_unref(lines->graphs);
    g_ptr_array_unref(lines->hashes);
    g_hash_table_unref(lines->states);
}

typedef struct {
    FoldState state;
    uint32_t date;
} Fold;

static void set_state(ReportLines *lines, uint64_t identity, FoldState state)
{
    g_hash_table_insert(lines->states, GSIZE_TO_POINTER(identity),
                        g_memdup2(&(Fold){state, ++lines->folds}, sizeof(Fold)));
}

/* Adds the line, and returns what holds for those below it. */
static Fold add_line(ReportLines *lines, ReportLine line, Fold above)
{
    const Fold *own = g_hash_table_lookup(lines->states, GSIZE_TO_POINTER(line.identity));
    Fold fold = above.state == FOLD_OPEN_BELOW && line.can_open ? above : (Fold){FOLD_CLOSED, 0};
    if (line.can_open && own && own->date > fold.date)
        fold = *own;
    line.is_open = fold.state != FOLD_CLOSED;
    g_array_append_val(lines->lines, line);
    return fold;
}

static ReportLine line_below(const ReportLines *lines, const ReportLine *above, LineKind kind,
                             const GraphNode *node)
{
    return (ReportLine){node_identity(lines, above->identity, node),
                        kind,
                        above->row,
                        above->indent + (above->kind != LINE_FRAME),
                        .graph = above->graph,
                        .node = node,
                        .share = graph_share(above->graph, node)};
}

/* A node whose children are being added. */
typedef struct {
    ReportLine line;
    Fold fold;
    uint32_t added;
} Level;

static void add_tree(ReportLines *lines, ReportLine top, Fold fold)
{
    const CallGraph *graph = top.graph;
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Level));
    top.node = graph_node(graph, 0);
    g_array_append_vals(levels, &(Level){top, fold, 0}, 1);
    while (levels->len) {
        Level *level = &g_array_index(levels, Level, levels->len - 1);
        const GraphNode *parent = level->line.node;
        if (level->added == parent->child_count) {
            ReportLine rest = {level->line.identity + 1, LINE_REMAINDER, top.row,
                               .indent = level->line.indent + (level->line.kind != LINE_FRAME)};
            if (graph_remainder(graph, parent, level->added, GRAPH_PERIOD, &rest.share))
                add_line(lines, rest, fold);
            g_array_set_size(levels, levels->len - 1);
            continue;
        }
        ReportLine line = line_below(lines, &level->line, LINE_BRANCH,
                                     graph_node(graph, parent->first_child + level->added++));
        line.can_open = line.node->child_count;
        fold = add_line(lines, line, level->fold);
        for (const GraphNode *only;
             fold.state != FOLD_CLOSED && (only = graph_only_child(graph, line.node));) {
            line = line_below(lines, &line, LINE_FRAME, only);
            add_line(lines, line, fold);
        }
        if (fold.state != FOLD_CLOSED)
            g_array_append_vals(levels, &(Level){line, fold, 0}, 1);
    }
}

static void add_stacks(ReportLines *lines, ReportLine top, Fold fold)
{
    const CallGraph *graph = top.graph;
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (size_t i = 0; i < graph->stacks->len; i++) {
        const GraphNode *last = graph_node(graph, g_array_index(graph->stacks, uint32_t, i));
        graph_path(graph, last, path);
        ReportLine line =
            line_below(lines, &top, graph->mode == GRAPH_FOLDED ? LINE_STACK : LINE_BRANCH, last);
        for (size_t level = 0; level < path->len; level++)
            line.identity = node_identity(lines, line.identity, g_ptr_array_index(path, level));
        line.node = line.kind == LINE_STACK ? last : g_ptr_array_index(path, 0);
        line.can_open = line.kind == LINE_BRANCH && path->len > 1;
        const bool is_open = add_line(lines, line, fold).state != FOLD_CLOSED;
        for (size_t level = 1; is_open && level < path->len; level++) {
            line = line_below(lines, &line, LINE_FRAME, g_ptr_array_index(path, level));
            add_line(lines, line, fold);
        }
    }
}

static const CallGraph *graph_of(ReportLines *lines, uint32_t entry)
{
    void *row = GUINT_TO_POINTER(lines->outline.entries[entry].row);
    if (!g_hash_table_contains(lines->graphs, row)) {
        g_autoptr(CallGraphs) one =
            call_graphs_new(lines->table, &lines->outline.entries[entry], 1, lines->mode, 1);
        g_hash_table_insert(lines->graphs, row, call_graphs_take(one, 0));
    }
    return g_hash_table_lookup(lines->graphs, row);
}

void report_lines_prepare(ReportLines *lines, size_t index)
{
    const double least_threshold = 0.1; /* below it a graph can be huge, and is built only on demand */
    const Table *table = lines->table;
    if (!table || !table->has_graphs || index >= lines->lines->len || lines->mode == GRAPH_NONE)
        return;
    const ReportLine *line = report_line(lines, index);
    if (line->kind != LINE_ROW || !line->can_open || !table_is_leaf(table, table_row(table, line->row)) ||
        lines->mode == GRAPH_FRACTAL || table->report->query->options.graphs.threshold < least_threshold)
        return;
    uint32_t entry = 0;
    while (lines->outline.entries[entry].row != line->row)
        entry++;
    graph_of(lines, entry);
}

static void add_below_row(ReportLines *lines, uint32_t entry, ReportLine line, Fold fold)
{
    if (lines->outline.entries[entry].hides_all_children)
        add_line(lines, (ReportLine){line.identity + 1, LINE_NO_ENTRY, line.row, .indent = line.indent + 1},
                 fold);
    if (table_is_leaf(lines->table, table_row(lines->table, line.row)) &&
        (line.graph = graph_of(lines, entry)))
        (line.graph->stacks ? add_stacks : add_tree)(lines, line, fold);
}

static void rebuild(ReportLines *lines)
{
    const Table *table = lines->table;
    g_array_set_size(lines->lines, 0);
    g_autofree Fold *above = g_new0(Fold, table->levels + 1);
    above[0].state = lines->all_open ? FOLD_OPEN_BELOW : FOLD_OPEN;
    const double least =
        (double)table_base(table, table->lead).period * table->report->query->options.graphs.threshold / 100;
    for (uint32_t entry = 0; entry < lines->outline.count; entry++) {
        const TableRow *row = table_row(table, lines->outline.entries[entry].row);
        above[row->level + 1].state = FOLD_CLOSED;
        if (above[row->level].state == FOLD_CLOSED)
            continue;
        const bool has_graph =
            table->has_graphs && lines->mode != GRAPH_NONE && (double)table_cost(table, row).period >= least;
        if (!lines->identities[entry])
            lines->identities[entry] = row_identity(lines, row);
        const ReportLine line = {lines->identities[entry], LINE_ROW, lines->outline.entries[entry].row,
                                 row->level, .can_open = has_graph || !table_is_leaf(table, row)};
        above[row->level + 1] = add_line(lines, line, above[row->level]);
        if (above[row->level + 1].state != FOLD_CLOSED)
            add_below_row(lines, entry, line, above[row->level + 1]);
    }
}

void report_lines_set(ReportLines *lines, Table *table, const GArray *order, double limit, GraphMode mode)
{
    if (table != lines->table || mode != lines->mode)
        g_hash_table_remove_all(lines->graphs);

    outline_clear(&lines->outline);
    g_clear_pointer(&lines->identities, g_free);
    if (table != lines->table)
        identities_forget(lines, table);
    lines->table = table;
    lines->mode = mode;
    if (table) {
        lines->outline = outline_new(table, order, limit);
        lines->identities = g_new0(uint64_t, lines->outline.count);
        rebuild(lines);
    }
}

void report_lines_fold(ReportLines *lines, uint64_t identity, FoldState state)
{
    set_state(lines, identity, state);
    rebuild(lines);
}

void report_lines_fold_all(ReportLines *lines, bool opens)
{
    g_hash_table_remove_all(lines->states);
    lines->all_open = opens;
    rebuild(lines);
}

static bool find_line(const ReportLines *lines, uint64_t identity, size_t *index)
{
    for (*index = 0; *index < lines->lines->len; ++*index)
        if (report_line(lines, *index)->identity == identity)
            return true;
    return false;
}

size_t report_lines_find(ReportLines *lines, const Bookmark *bookmark, bool unfolds)
{
    const Table *table = lines->table;
    size_t index;
    if (find_line(lines, bookmark->line, &index))
        return index;
    for (uint32_t id = bookmark_nearest_row(lines, bookmark); id != NO_ROW;
         id = table_row(table, id)->parent) {
        const uint64_t identity = row_identity(lines, table_row(table, id));
        if (unfolds && !find_line(lines, identity, &index)) {
            for (uint32_t above = id; (above = table_row(table, above)->parent) != NO_ROW;)
                set_state(lines, row_identity(lines, table_row(table, above)), FOLD_OPEN);
            rebuild(lines);
        }
        if (find_line(lines, identity, &index))
            return index;
    }
    return 0;
}
