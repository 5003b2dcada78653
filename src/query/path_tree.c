#include "query/path_tree.h"

#include "query/children.h"

/* A node in the making, with the list of its paths. */
typedef struct {
    uint32_t name, first_path;
    Cost cost;
    uint64_t inferred_period;
} Bundle;

typedef struct {
    const CallStacks *stacks;
    const Cost *totals;
    uint32_t *first_callee, *sibling, *next_in_bundle; /* by path; the root comes after the last */
    uint32_t *bundle_of_name;                          /* plus one */
    GArray *bundles;
} Walk;

static void link_paths(const Walk *walk)
{
    const Chains *chains = walk->stacks->chains;
    memset(walk->first_callee, 0xff, (chains->path_count + 1) * sizeof(uint32_t));
    walk->next_in_bundle[chains->path_count] = NO_STACK;
    for (uint32_t path = 0; path < chains->path_count; path++) {
        if (!walk->totals[path].samples)
            continue;
        const uint32_t caller = MIN(chains->paths[path].caller, chains->path_count);
        walk->sibling[path] = walk->first_callee[caller];
        walk->first_callee[caller] = path;
    }
}

static void add_to_bundle(const Walk *walk, uint32_t path)
{
    const Chains *chains = walk->stacks->chains;
    const Label label = chains->labels[chains->paths[path].label];
    uint32_t *place = &walk->bundle_of_name[label.name];
    if (!*place)
        *place = g_array_append_vals(walk->bundles, &(Bundle){label.name, .first_path = NO_STACK}, 1)->len;
    Bundle *bundle = &g_array_index(walk->bundles, Bundle, *place - 1);
    walk->next_in_bundle[path] = bundle->first_path;
    bundle->first_path = path;
    cost_add(&bundle->cost, walk->totals[path]);
    bundle->inferred_period += label.is_inferred ? walk->totals[path].period : 0;
}

/* Sets what ends in the node, and leaves the bundles of its callees that have the least period. */
static void bundle_callees(const Walk *walk, GraphNode *node, uint32_t first_path, uint64_t least)
{
    GArray *bundles = g_array_set_size(walk->bundles, 0);
    for (uint32_t path = first_path; path != NO_STACK; path = walk->next_in_bundle[path])
        for (uint32_t callee = walk->first_callee[path]; callee != NO_STACK; callee = walk->sibling[callee])
            add_to_bundle(walk, callee);
    node->ending = node->cost;
    size_t kept = 0;
    for (size_t i = 0; i < bundles->len; i++) {
        const Bundle bundle = g_array_index(bundles, Bundle, i);
        walk->bundle_of_name[bundle.name] = 0;
        node->ending.samples -= bundle.cost.samples;
        node->ending.period -= bundle.cost.period;
        if (bundle.cost.period >= least)
            g_array_index(bundles, Bundle, kept++) = bundle;
    }
    g_array_set_size(bundles, kept);
}

/* Returns the first path of the focus. */
static uint32_t follow_focus(const Walk *walk, GraphNode *way, uint32_t depth)
{
    uint32_t first_path = walk->stacks->chains->path_count;
    way->cost = walk->totals[first_path];
    for (GraphNode *node = way; node < way + depth; node++) {
        bundle_callees(walk, node, first_path, 0);
        first_path = NO_STACK;
        for (size_t i = 0; i < walk->bundles->len; i++) {
            const Bundle bundle = g_array_index(walk->bundles, Bundle, i);
            if (bundle.name == node[1].name) {
                node[1].cost = bundle.cost;
                first_path = bundle.first_path;
            }
        }
    }
    return first_path;
}

static int compare_bundles(const void *left, const void *right, void *functions)
{
    const Bundle *a = left, *b = right;
    if (a->cost.period != b->cost.period)
        return a->cost.period > b->cost.period ? -1 : 1;
    return call_stacks_compare(functions, a->name, b->name);
}

void path_tree_grow(CallGraph *tree, const CallStacks *stacks, const TreeRequest *request)
{
    const size_t count = (size_t)stacks->chains->path_count + 1;
    g_autofree Cost *totals = chains_sum_paths(stacks->chains);
    g_autofree uint32_t *links = g_new0(uint32_t, 3 * count);
    g_autofree uint32_t *bundle_of_name = g_new0(uint32_t, stacks->functions->frame_classes.count);
    g_autoptr(GArray) bundles = g_array_new(FALSE, FALSE, sizeof(Bundle));
    const Walk walk = {stacks, totals, links, links + count, links + 2 * count, bundle_of_name, bundles};
    link_paths(&walk);

    /* Until its turn, a node has its first path in place of its first child. */
    GArray *nodes = tree->nodes;
    g_array_index(nodes, GraphNode, request->depth).first_child =
        follow_focus(&walk, &g_array_index(nodes, GraphNode, 0), request->depth);
    const uint64_t least = call_tree_least_period(tree, request);
    for (uint32_t index = request->depth; index < nodes->len; index++) {
        GraphNode *node = &g_array_index(nodes, GraphNode, index);
        bundle_callees(&walk, node, node->first_child, least);
        g_array_sort_with_data(bundles, compare_bundles, stacks->functions);
        node->first_child = nodes->len;
        node->child_count = bundles->len;
        for (size_t i = 0; i < bundles->len; i++) {
            const Bundle bundle = g_array_index(bundles, Bundle, i);
            const GraphNode child = {bundle.name, index, bundle.first_path, .cost = bundle.cost,
                                     .is_inferred = bundle.inferred_period > bundle.cost.period / 2};
            g_array_append_val(nodes, child);
        }
    }
}
