/* api/flame: the boxes of a flame graph.
 *
 *     up=1        bottom-up
 *     focus=KEY   the box that gets the whole width; see query/path_keys.h. Default: the root
 *     width=N     leave out what is less than 1/N of the focus. Default: 2000
 *
 *     {"base": cost, "depth": of the focus, "isFocusLost": no stack has it, so the root stands in,
 *      "boxes": [[parent, function, cost, self, narrow, key]...], "functions": [Function...]}
 *
 * The root is box 0, with -1 for its parent and function. Boxes 1 to `depth` lead to the focus. A parent
 * comes before its children, and those come from left to right. `narrow` is the period of the children left
 * out. A reply without a focus is all that the page needs offline: it zooms and searches within that.
 *
 * api/matches?search=TEXT gives {"cost", "base"}: the samples with such a name in their stack, each once. */
#include "web/flame.h"

#include "web/function_list.h"
#include "web/routes.h"

enum { USUAL_WIDTH = 2000, MOST_WIDTH = 100000 };

static uint64_t narrow_period(const CallGraph *tree, const GraphNode *node)
{
    uint64_t period = node->cost.period - node->ending.period;
    for (uint32_t i = 0; i < node->child_count; i++)
        period -= graph_node(tree, node->first_child + i)->cost.period;
    return period;
}

void flame_begin_box(Json *json, const CallGraph *tree, const TreeRequest *request, uint32_t index,
                     uint32_t function, PathKey key)
{
    const GraphNode *node = graph_node(tree, index);
    g_autoptr(GString) text = g_string_new(NULL);
    path_key_append(text, key);
    json_begin_array(json, NULL);
    json_signed(json, NULL, index ? (int64_t)node->parent : -1);
    json_signed(json, NULL, index ? (int64_t)function : -1);
    json_cost(json, NULL, node->cost);
    json_cost(json, NULL, call_tree_self(tree, index, request->is_bottom_up));
    json_unsigned(json, NULL, index < request->depth ? 0 : narrow_period(tree, node));
    json_string(json, NULL, text->str);
}

static void write_boxes(Json *json, const CallStacks *stacks, const TreeRequest *request, NameStyle names)
{
    CallGraph *tree = call_tree_new(stacks, request);
    FunctionList functions = function_list_new(stacks);
    g_autofree PathKey *keys = g_new0(PathKey, tree->nodes->len);
    json_begin_array(json, "boxes");
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        const GraphNode *node = graph_node(tree, i);
        if (i)
            keys[i] = path_key_extend(keys[node->parent], stacks, node->name);
        flame_begin_box(json, tree, request, i, i ? function_list_place(&functions, node->name) : 0, keys[i]);
        json_end_array(json);
    }
    json_end_array(json);
    function_list_finish(&functions, json, names);
    call_graph_free(tree);
}

bool flame_parse(const Request *request, TreeRequest *tree, PathKey *key, GError **error)
{
    const char *text = request_text(request, "focus");
    uint64_t width = USUAL_WIDTH;
    if (!request_number(request, "width", MOST_WIDTH, &width, error))
        return false;
    *tree = (TreeRequest){request_flag(request, "up"), .least_share = 1.0 / (double)MAX(width, 1)};
    return path_key_parse(text ? text : "", key, error);
}

void flame_focus(Json *json, TreeRequest *tree, PathKey key, const GArray *path)
{
    tree->focus = (const void *)path->data;
    tree->depth = path->len;
    json_unsigned(json, "depth", path->len);
    json_bool(json, "isFocusLost", path->len != key.depth);
}

bool route_flame(Request *request, Json *json, GError **error)
{
    TreeRequest tree;
    PathKey key;
    const CallStacks *stacks =
        flame_parse(request, &tree, &key, error) ? request_stacks(request, false, error) : NULL;
    if (!stacks)
        return false;
    g_autoptr(GArray) focus = path_key_find(key, stacks, tree.is_bottom_up);
    json_cost(json, "base", stacks->base);
    flame_focus(json, &tree, key, focus);
    write_boxes(json, stacks, &tree, request->session->names);
    return true;
}

const char *flame_search_text(const Request *request, GError **error)
{
    const char *text = request_text(request, "search");
    if (!text)
        fail_usage(error, "say what to look for, as in search=main");
    return text;
}

bool route_matches(Request *request, Json *json, GError **error)
{
    const char *text = flame_search_text(request, error);
    const CallStacks *stacks = text ? request_stacks(request, false, error) : NULL;
    if (!stacks)
        return false;
    const StackSearch search = call_stacks_search(stacks, text, request->session->names);
    json_cost(json, "cost", search.cost);
    json_cost(json, "base", stacks->base);
    g_free(search.matches);
    return true;
}
