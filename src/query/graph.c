#include "query/graph.h"

#include "base/text.h"

void call_graph_free(CallGraph *graph)
{
    if (!graph)
        return;
    g_array_unref(graph->nodes);
    g_clear_pointer(&graph->stacks, g_array_unref);
    g_clear_pointer(&graph->branches, g_array_unref);
    g_free(graph);
}

const GraphNode *graph_only_child(const CallGraph *graph, const GraphNode *node)
{
    const GraphNode *child = node->child_count ? graph_node(graph, node->first_child) : NULL;
    return child && child->cost.samples == node->cost.samples ? child : NULL;
}

static int compare_stacks(const void *left, const void *right, void *graph)
{
    const uint64_t a = graph_node(graph, *(const uint32_t *)left)->ending.period,
                   b = graph_node(graph, *(const uint32_t *)right)->ending.period;
    return a > b ? -1 : a < b;
}

static uint32_t first_leaf(const CallGraph *graph, uint32_t index)
{
    while (graph_node(graph, index)->child_count)
        index = graph_node(graph, index)->first_child;
    return index;
}

/* The sort is stable, so stacks of one cost stay in the order of the walk: children before their parent. */
void graph_list_stacks(CallGraph *graph, uint64_t least_period)
{
    if (!graph_mode_lists_stacks(graph->mode))
        return;
    graph->stacks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t index = first_leaf(graph, 0); index;) {
        const GraphNode *node = graph_node(graph, index), *parent = graph_node(graph, node->parent);
        if (node->ending.period && node->ending.period >= least_period)
            g_array_append_val(graph->stacks, index);
        const bool has_next = index + 1 < parent->first_child + parent->child_count;
        index = has_next ? first_leaf(graph, index + 1) : node->parent;
    }
    g_array_sort_with_data(graph->stacks, compare_stacks, graph);
}

void graph_path(const CallGraph *graph, const GraphNode *last, GPtrArray *path)
{
    int depth = 0;
    for (const GraphNode *node = last; node != graph_node(graph, 0); node = graph_node(graph, node->parent))
        depth++;
    g_ptr_array_set_size(path, depth);
    for (const GraphNode *node = last; depth-- > 0; node = graph_node(graph, node->parent))
        path->pdata[depth] = (void *)node;
}

/* As in perf, a fractal graph's first branches are shares of the row. Deeper ones are shares of the stacks
 * that go on past their parent. */
static uint64_t period_to_divide(const CallGraph *graph, const GraphNode *parent)
{
    const bool is_first = parent->cost.samples == graph_node(graph, 0)->cost.samples;
    return parent->cost.period - (is_first ? 0 : parent->ending.period);
}

GraphShare graph_share(const CallGraph *graph, const GraphNode *node)
{
    if (graph->mode == GRAPH_FRACTAL)
        return (GraphShare){node->cost, period_to_divide(graph, graph_node(graph, node->parent))};
    return (GraphShare){graph->mode == GRAPH_FOLDED ? node->ending : node->cost, graph->event_period};
}

bool graph_remainder(const CallGraph *graph, const GraphNode *parent, uint32_t shown, GraphValue value,
                     GraphShare *remainder)
{
    if (graph->mode != GRAPH_FRACTAL || !shown)
        return false;
    const uint64_t whole = period_to_divide(graph, parent);
    *remainder = (GraphShare){{parent->cost.samples - parent->ending.samples, whole}, whole};
    for (uint32_t i = 0; i < shown; i++) {
        remainder->cost.samples -= graph_node(graph, parent->first_child + i)->cost.samples;
        remainder->cost.period -= graph_node(graph, parent->first_child + i)->cost.period;
    }
    return value == GRAPH_COUNT ? remainder->cost.samples : remainder->cost.period;
}

void graph_share_append(GString *to, GraphShare share, GraphValue value)
{
    if (value == GRAPH_PERCENT) {
        text_append_percent(to, share.cost.period, share.whole);
        g_string_append_c(to, '%');
    } else {
        text_append_decimal(to, value == GRAPH_COUNT ? share.cost.samples : share.cost.period);
    }
}

static GString *begin_note(GString *to, size_t start, const char *name)
{
    g_string_append_printf(to, "%s%s:", to->len == start ? " (" : " ", name);
    return to;
}

void graph_append_branch_notes(GString *to, const CallGraph *graph, const GraphNode *node)
{
    if (!graph->branches)
        return;
    const BranchSums sums = g_array_index(graph->branches, BranchSums, node - graph_node(graph, 0));
    const size_t start = to->len;
    if (sums.predicted < sums.targets)
        g_string_append_printf(begin_note(to, start, "predicted"), "%.1f%%",
                               100.0 * (double)sums.predicted / (double)sums.targets);
    if (sums.aborted)
        g_string_append_printf(begin_note(to, start, "abort"), "%.1f%%",
                               100.0 * (double)sums.aborted / (double)sums.targets);
    if (sums.sources && sums.cycles >= sums.sources)
        text_append_decimal(begin_note(to, start, "cycles"), sums.cycles / sums.sources);
    if (sums.sources && sums.iterations / sums.sources > 1)
        text_append_decimal(begin_note(to, start, "iter"), sums.iterations / sums.sources);
    if (to->len > start)
        g_string_append_c(to, ')');
    else if (!sums.sources && !sums.targets)
        g_string_append(to, " (calltrace)");
}
