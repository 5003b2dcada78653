#include "export/call_costs.h"

#include "export/site_tree.h"

/* For each node, whether none of its callers is in its function. */
static bool *find_outermost(const SiteTree *tree, const uint32_t *function_of_site, uint32_t function_count)
{
    bool *is_outermost = g_new(bool, tree->count);
    g_autofree uint32_t *open = g_new0(uint32_t, function_count);
    for (uint32_t node = 0; node < tree->count; node++) {
        for (uint32_t done = node - 1; done != tree->nodes[node].caller; done = tree->nodes[done].caller)
            open[function_of_site[tree->nodes[done].location]]--;
        is_outermost[node] = !open[function_of_site[tree->nodes[node].location]]++;
    }
    return is_outermost;
}

/* For each node, the record of the call that leads to it, or NO_SITE. */
static uint32_t *find_calls(CallCosts *costs, const SiteTree *tree, const uint32_t *function_of_site,
                            uint32_t function_count)
{
    uint32_t *calls = g_new(uint32_t, tree->count);
    g_autofree bool *is_called = g_new0(bool, function_count);
    for (const StackNode *node = tree->nodes; node < tree->nodes + tree->count; node++)
        is_called[function_of_site[node->location]] |= node->caller != NO_STACK;
    for (uint32_t i = 0; i < tree->count; i++) {
        const StackNode node = tree->nodes[i];
        const uint32_t function = function_of_site[node.location];
        const uint32_t site = node.caller == NO_STACK ? NO_SITE : tree->nodes[node.caller].location;
        calls[i] = is_called[function] ? intern(&costs->call_costs, &(uint64_t){pack_pair(site, function)}, 1)
                                       : NO_SITE;
    }
    return calls;
}

CallCosts call_costs_new(const Sites *sites, const uint32_t *function_of_site, uint32_t function_count)
{
    const Profile *profile = sites->profile;
    const uint32_t width = sites->events->len;
    CallCosts costs = {width, g_new0(Cost, (size_t)sites->count * width),
                       .call_costs = interner_new(1, width * sizeof(Cost))};
    g_auto(SiteTree) tree = site_tree_new(sites);
    g_autofree bool *is_outermost = find_outermost(&tree, function_of_site, function_count);
    g_autofree uint32_t *calls = find_calls(&costs, &tree, function_of_site, function_count);
    for (uint32_t slot = 0; slot < width; slot++) {
        g_autofree Cost *totals = g_new0(Cost, tree.count);
        for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
            if (!row->cost.samples || sites_event_slot(sites, row->context) != slot)
                continue;
            const uint32_t node = tree.node_of_stack[row->stack];
            cost_add(&totals[node], row->cost);
            cost_add(&costs.self[(size_t)tree.nodes[node].location * width + slot], row->cost);
        }
        for (uint32_t node = tree.count; node-- > 0;) {
            if (is_outermost[node] && calls[node] != NO_SITE)
                cost_add(&call_costs_of(&costs, calls[node])[slot], totals[node]);
            if (tree.nodes[node].caller != NO_STACK)
                cost_add(&totals[tree.nodes[node].caller], totals[node]);
        }
    }
    costs.call_count = costs.call_costs.count;
    costs.calls = g_new(SortItem, costs.call_count);
    for (uint32_t i = 0; i < costs.call_count; i++)
        costs.calls[i] = (SortItem){*(const uint64_t *)interner_record(&costs.call_costs, i), i};
    sort_by_key(costs.calls, costs.call_count);
    return costs;
}

void call_costs_clear(CallCosts *costs)
{
    g_free(costs->self);
    g_free(costs->calls);
    interner_clear(&costs->call_costs);
}
