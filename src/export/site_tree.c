#include "export/site_tree.h"

#include "base/sort.h"

/* Returns the distinct nodes, each as its site and the pair of its caller and its own number. */
static SortItem *merge_nodes(const Sites *sites, SiteTree *tree)
{
    const Profile *profile = sites->profile;
    g_auto(Interner) distinct = interner_sized(1, 0, profile->node_count);
    for (uint32_t first = 0, count; first < profile->node_count; first += count) {
        uint64_t keys[INTERNED_AT_ONCE];
        uint32_t stacks[INTERNED_AT_ONCE], ids[INTERNED_AT_ONCE], used = 0;
        count = independent_nodes(profile, first, INTERNED_AT_ONCE);
        for (uint32_t stack = first; stack < first + count; stack++) {
            const StackNode node = profile->nodes[stack];
            if (!sites->is_node_used[stack])
                continue;
            stacks[used] = stack;
            keys[used++] = pack_pair(node.caller == NO_STACK ? NO_STACK : tree->node_of_stack[node.caller],
                                     sites->site_of_location[node.location]);
        }
        intern_many(&distinct, keys, 1, used, ids);
        for (uint32_t i = 0; i < used; i++)
            tree->node_of_stack[stacks[i]] = ids[i];
    }
    tree->count = distinct.count;
    SortItem *items = g_new(SortItem, tree->count);
    for (uint32_t id = 0; id < tree->count; id++) {
        const uint64_t key = *(const uint64_t *)interner_record(&distinct, id);
        items[id] = (SortItem){(uint32_t)key, pack_pair(key >> 32, id)};
    }
    return items;
}

/* A node's place is its caller's, plus one, plus the sizes of the siblings before it. */
SiteTree site_tree_new(const Sites *sites)
{
    const Profile *profile = sites->profile;
    SiteTree tree = {.node_of_stack = g_new0(uint32_t, profile->node_count)};
    g_autofree SortItem *items = merge_nodes(sites, &tree);
    const uint32_t count = tree.count, root = count;
    g_autofree StackNode *merged = g_new(StackNode, count);
    g_autofree uint32_t *places = g_new0(uint32_t, count + 1), *filled = g_new0(uint32_t, count + 1);
    for (uint32_t id = count; id-- > 0;) {
        merged[id] = (StackNode){items[id].value >> 32, items[id].key};
        places[MIN(merged[id].caller, root)] += ++places[id]; /* its size, for now */
    }
    sort_by_key(items, count);
    for (const SortItem *item = items; item < items + count; item++) {
        const uint32_t id = item->value, caller = MIN(item->value >> 32, root), size = places[id];
        places[id] = filled[caller];
        filled[caller] += size;
    }
    tree.nodes = g_new(StackNode, count);
    for (uint32_t id = 0; id < count; id++) {
        const uint32_t caller = merged[id].caller == NO_STACK ? NO_STACK : places[merged[id].caller];
        places[id] += caller + 1; /* one more than NO_STACK is 0 */
        tree.nodes[places[id]] = (StackNode){caller, merged[id].location};
    }
    for (uint32_t stack = 0; stack < profile->node_count; stack++)
        tree.node_of_stack[stack] = places[tree.node_of_stack[stack]];
    return tree;
}

void site_tree_clear(SiteTree *tree)
{
    g_free(tree->nodes);
    g_free(tree->node_of_stack);
}
