/* api/tree gives a node of the call tree and what lies below it, with the costs of every event.
 *
 *   bottom-up=1  the root's children are the sampled functions
 *   path=MARKS   the way to the node, as 8 hexadecimal digits for each step; by default, the root
 *   least=N      in millionths of the node: smaller ones are pooled, and all others come unfolded
 *   most=N       a node's children beyond the N largest are pooled. Default: 500, or all with `least`
 *
 * Without `least`, the nodes that come unfolded are those that a hot path could pass through. `nodes` are in
 * depth-first order, each [level, mark, function, fold, then the total and the self cost of each event]. A
 * pool has no mark, and the number of its nodes, negated, for a function.
 *
 * api/tree-search gives the ways to the costliest nodes whose name has `text`. */
#include "web/routes.h"

#include "base/sort_ties.h"
#include "query/joined_tree.h"
#include "web/function_list.h"

enum { MARK_DIGITS = 8, MILLION = 1000000, MOST_WAYS = 200, USUAL_CHILDREN = 500 };
enum { LEAF, FOLDED, UNFOLDED };

static const double hot_share = 0.05;

static JoinedTree *request_tree(Request *request, GError **error)
{
    const bool is_bottom_up = request_flag(request, "bottom-up");
    const char *key = is_bottom_up ? "bottom-up tree" : "top-down tree";
    JoinedTree *tree = request_recall(request, key);
    if (tree)
        return tree;
    const CallStacks *stacks = request_stacks(request, false, error);
    return stacks ? request_keep(request, key, joined_tree_new(stacks, is_bottom_up),
                                 (GDestroyNotify)joined_tree_free)
                  : NULL;
}

static bool follow_path(JoinedTree *tree, const char *path, uint32_t *node, GError **error)
{
    for (; path && *path; path += MARK_DIGITS) {
        g_autofree char *digits = g_strndup(path, MARK_DIGITS);
        if (strspn(digits, "0123456789abcdef") != MARK_DIGITS)
            return fail_usage(error, "path needs %d hexadecimal digits for each step", MARK_DIGITS);
        *node = joined_tree_child(tree, *node, g_ascii_strtoull(digits, NULL, 16));
        if (*node == NO_CLASS)
            return fail(error, "no sample has this call path");
    }
    return true;
}

typedef struct {
    JoinedTree *tree;
    Json *json;
    uint32_t top;
    double least_share, unfolded_share;
    uint64_t most_children;
    FunctionList functions;
    GArray *pending; /* of nodes; the last is next */
} Writing;

static void end_row(const Writing *writing, int64_t function, unsigned fold, const JoinedCost *costs)
{
    json_signed(writing->json, NULL, function);
    json_unsigned(writing->json, NULL, fold);
    for (uint32_t i = 0; i < writing->tree->column_count; i++) {
        json_cost(writing->json, NULL, costs[i].total);
        json_cost(writing->json, NULL, costs[i].self);
    }
    json_end_array(writing->json);
}

static void begin_row(const Writing *writing, uint32_t depth, const char *mark)
{
    json_begin_array(writing->json, NULL);
    json_unsigned(writing->json, NULL, depth - joined_tree_node(writing->tree, writing->top).depth);
    json_string(writing->json, NULL, mark);
}

static int compare_names(const void *left, const void *right, void *context)
{
    const JoinedTree *tree = context;
    return call_stacks_compare(tree->stacks->functions,
                               joined_tree_node(tree, ((const SortItem *)left)->value).function,
                               joined_tree_node(tree, ((const SortItem *)right)->value).function);
}

/* Puts first the children that are to be shown, the largest first, and returns their number. */
static uint32_t rank_children(const Writing *writing, JoinedNode node, SortItem *children)
{
    uint32_t large = 0, end = node.child_count;
    for (uint32_t child = node.first_child; large < end; child++) {
        const double share = joined_tree_share(writing->tree, child, writing->top);
        uint64_t bits; /* numbers that are not negative sort as these do */
        memcpy(&bits, &share, sizeof bits);
        children[share >= writing->least_share ? large++ : --end] = (SortItem){~bits, child};
    }
    sort_by_key(children, large);
    const uint32_t shown = MIN(large, writing->most_children);
    uint32_t tied = shown;
    while (tied && tied < large && children[tied].key == children[tied - 1].key)
        tied++;
    sort_ties(children, tied, compare_names, writing->tree);
    return shown;
}

/* Queues the children that are large enough, and writes the pool of the others. */
static void list_children(Writing *writing, uint32_t index)
{
    JoinedTree *tree = writing->tree;
    const JoinedNode node = joined_tree_unfold(tree, index);
    g_autofree SortItem *children = g_new0(SortItem, node.child_count);
    const uint32_t shown = rank_children(writing, node, children);

    g_autofree JoinedCost *pool = g_new0(JoinedCost, tree->column_count);
    int64_t pooled = 0;
    for (uint32_t place = node.child_count; place-- > 0;) {
        const uint32_t child = children[place].value;
        if (place < shown) {
            g_array_append_val(writing->pending, child);
            continue;
        }
        pooled++;
        const JoinedCost *costs = joined_tree_costs(tree, child);
        for (uint32_t i = 0; i < tree->column_count; i++) {
            cost_add(&pool[i].total, costs[i].total);
            cost_add(&pool[i].self, costs[i].self);
        }
    }
    if (pooled) {
        begin_row(writing, node.depth + 1, "");
        end_row(writing, -pooled, LEAF, pool);
    }
}

static void write_node(Writing *writing, uint32_t index)
{
    const JoinedNode node = joined_tree_node(writing->tree, index);
    const bool unfolds = index == writing->top ||
                         joined_tree_share(writing->tree, index, writing->top) >= writing->unfolded_share;
    const unsigned fold = !node.strand_count ? LEAF : unfolds ? UNFOLDED : FOLDED;
    char mark[MARK_DIGITS + 1];
    g_snprintf(mark, sizeof mark, "%08x", node.mark);
    begin_row(writing, node.depth, mark);
    end_row(writing, index ? function_list_place(&writing->functions, node.function) : 0, fold,
            joined_tree_costs(writing->tree, index));
    if (fold == UNFOLDED)
        list_children(writing, index);
}

static void write_columns(Json *json, const JoinedTree *tree)
{
    json_begin_array(json, "columns");
    for (uint32_t i = 0; i < tree->column_count; i++) {
        json_begin_object(json, NULL);
        json_unsigned(json, "event", tree->events[i]);
        json_cost(json, "base", tree->stacks->answer->selection->bases[tree->events[i]]);
        json_end_object(json);
    }
    json_end_array(json);
}

bool route_tree(Request *request, Json *json, GError **error)
{
    uint64_t least = 0;
    if (!request_number(request, "least", MILLION, &least, error))
        return false;
    uint64_t most = least ? UINT32_MAX : USUAL_CHILDREN;
    if (!request_number(request, "most", UINT32_MAX, &most, error))
        return false;
    Writing writing = {request_tree(request, error), json, .least_share = (double)least / MILLION,
                       .most_children = most};
    if (!writing.tree || !follow_path(writing.tree, request_text(request, "path"), &writing.top, error))
        return false;
    writing.unfolded_share = least ? writing.least_share : hot_share;
    writing.functions = function_list_new(writing.tree->stacks);
    g_autoptr(GArray) pending = writing.pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    write_columns(json, writing.tree);
    json_double(json, "least", writing.least_share);
    json_begin_array(json, "nodes");
    for (g_array_append_val(pending, writing.top); pending->len;) {
        const uint32_t node = g_array_index(pending, uint32_t, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        write_node(&writing, node);
    }
    json_end_array(json);
    function_list_finish(&writing.functions, json, request->session->names);
    return true;
}

bool route_tree_search(Request *request, Json *json, GError **error)
{
    const char *text = request_text(request, "text");
    if (!text || !*text)
        return fail_usage(error, "a search needs a text");
    JoinedTree *tree = request_tree(request, error);
    if (!tree)
        return false;
    const JoinedSearch search =
        joined_tree_search(tree, text, request->session->names, request->event, MOST_WAYS);
    json_cost(json, "cost", search.cost);
    json_unsigned(json, "count", search.count);
    json_begin_array(json, "paths");
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = 0; i < search.ways->len; i++) {
        const GArray *marks = search.ways->pdata[i];
        g_string_truncate(path, 0);
        for (size_t step = 0; step < marks->len; step++)
            g_string_append_printf(path, "%08x", g_array_index(marks, uint32_t, step));
        json_string(json, NULL, path->str);
    }
    json_end_array(json);
    g_ptr_array_unref(search.ways);
    return true;
}
