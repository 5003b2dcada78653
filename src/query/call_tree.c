#include "query/call_tree.h"

#include "query/graph_growth.h"
#include "query/path_tree.h"

/* Adds the chain to the nodes that it shares with the way to the focus. Returns what it has below the focus.
 */
static Tail follow_focus(const CallStacks *stacks, const GrowthRules *rules, const Chain *chain, GArray *way)
{
    Tail tail = tail_of_chain(rules, chain);
    for (GraphNode *node = &g_array_index(way, GraphNode, 0);; node++) {
        cost_add(&node->cost, tail.cost);
        if (!tail.length)
            cost_add(&node->ending, tail.cost);
        if (!tail.length || !node->child_count)
            return tail;
        if (call_stacks_function_at(stacks, tail.next) != node[1].name)
            return (Tail){0};
        tail = tail_after(rules, tail, 1);
    }
}

CallGraph *call_tree_new(const CallStacks *stacks, const TreeRequest *request)
{
    GrowthRules rules = {stacks->chains, stacks->functions, call_stacks_compare, false,
                         .mode = GRAPH_ABSOLUTE};
    CallGraph *tree = g_new(CallGraph, 1);
    *tree =
        (CallGraph){rules.mode, stacks->base.period, .nodes = g_array_new(FALSE, FALSE, sizeof(GraphNode))};
    for (uint32_t level = 0; level <= request->depth; level++) {
        const GraphNode node = {level ? request->focus[level - 1] : NO_CLASS, level - !!level, level + 1,
                                .child_count = level < request->depth};
        g_array_append_val(tree->nodes, node);
    }
    if (!request->is_bottom_up) {
        path_tree_grow(tree, stacks, request);
        return tree;
    }
    g_autoptr(GArray) tails = g_array_new(FALSE, FALSE, sizeof(Tail));
    for (uint32_t i = 0; i < stacks->chains->count; i++) {
        const Tail tail = follow_focus(stacks, &rules, &stacks->chains->chains[i], tree->nodes);
        if (tail.length)
            g_array_append_val(tails, tail);
    }
    rules.least_period = call_tree_least_period(tree, request);
    g_autofree uint32_t *scratch = g_new0(uint32_t, stacks->functions->frame_classes.count);
    graph_grow(tree, request->depth, &rules, tails, scratch);
    return tree;
}

Cost call_tree_self(const CallGraph *tree, uint32_t node, bool is_bottom_up)
{
    if (!is_bottom_up)
        return graph_node(tree, node)->ending;
    return node && !graph_node(tree, node)->parent ? graph_node(tree, node)->cost : (Cost){0};
}
