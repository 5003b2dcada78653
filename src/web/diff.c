/* The routes of a session that compares two profiles.
 *
 * api/diff: a page of the table (`first`, `count`).
 *
 *     keys=A,B         as for -s                  symbol=NAME      that function's source lines instead
 *     sort=ID          a column                   reverse=1
 *     search=TEXT      within the keys            significant=1    no other rows
 *     find=KEY         gives "found", that row's place
 *
 *     {"columns": [{id, title, measure, index}...], "keys", "offers", "totals": figures, "count",
 *      "significant", "all", "rows": [{key, texts, symbol, dso, changes}...]}
 *
 * "changes" has "self" and "inclusive", each {costs: [before, after], trend: -1, 0 or 1, growth, figures}.
 * "figures" are texts in the order of Figure, and "growth" is null for what is new.
 *
 * api/diff-flame is api/flame with `widths=before`, and with "changes" as each box's last member.
 * api/diff-matches?search=TEXT gives {"figures"} for the samples with such a name in their stack. */
#include "query/diff_outline.h"
#include "query/diff_tree.h"
#include "query/matching.h"
#include "web/flame.h"
#include "web/routes.h"

#include <math.h>

/* What the page's filters and event mean for both sides. */
typedef struct {
    Explorer *explorers[SIDES];
    DiffOptions options;
    QueryOptions asked;
    Question question;
} Sides;

static bool refuse(const Request *request, const Zoom *zoom, const char *reason, GError **error)
{
    g_autoptr(GString) label = g_string_new(NULL);
    zoom_append_label(label, zoom, request->session->names);
    return fail(error, "the filter '%s' %s; remove it to compare the two", label->str, reason);
}

static bool find_sides(const Request *request, Sides *sides, GError **error)
{
    Session *session = request->session;
    *sides = (Sides){
        {session->before, &session->explorer}, session->diff_options, .question = session->diff_question};
    if (request->event != session->first_event)
        sides->options.event = session->whole->selection->profile.events[request->event].name;
    if (!session->before)
        return fail(error, "there is nothing to compare with; run `hotlens diff --web BEFORE AFTER`");
    sides->asked = *session->diff_question.options;
    sides->question.options = &sides->asked;
    sides->question.zooms = request->zooms;
    for (size_t i = 0; i < request->zooms->len; i++) {
        const Zoom *zoom = &g_array_index(request->zooms, Zoom, i);
        if (zoom->kind == ZOOM_TIME || zoom->kind == ZOOM_THREADS || zoom->kind == ZOOM_PROCESSES)
            return refuse(request, zoom, "was chosen in AFTER and means nothing in BEFORE", error);
    }
    return true;
}

/* Such a filter would act on one side alone, and make the library seem to come or go. */
static bool check_renames(const Request *request, const Diff *diff, GError **error)
{
    for (size_t i = 0; i < request->zooms->len; i++) {
        const Zoom *zoom = &g_array_index(request->zooms, Zoom, i);
        if (zoom->kind != ZOOM_LIBRARY && zoom->kind != ZOOM_NO_LIBRARY && zoom->kind != ZOOM_HIDE_LIBRARY)
            continue;
        GHashTableIter renames;
        g_hash_table_iter_init(&renames, matching_renames(diff->matching));
        for (void *earlier, *later; g_hash_table_iter_next(&renames, &earlier, &later);)
            if (g_str_equal(zoom->text, earlier) || g_str_equal(zoom->text, later))
                return refuse(request, zoom, "names a file that has another name on the other side", error);
    }
    return true;
}

static const Diff *request_diff(Request *request, GError **error)
{
    Sides sides;
    if (!find_sides(request, &sides, error))
        return NULL;
    const char *symbol = request_text(request, "symbol"), *keys = request_text(request, "keys");
    sides.asked.sort = keys ? keys : sides.asked.sort;
    g_autofree char *key =
        g_strconcat(symbol ? "diff of " : "diff by ", symbol ? symbol : sides.asked.sort, NULL);
    Diff *diff = request_recall(request, key);
    if (!diff) {
        diff = request_keep(
            request, key,
            symbol ? diff_ask_lines(sides.explorers, &sides.question, &sides.options, symbol, error)
                   : diff_ask(sides.explorers, &sides.question, &sides.options, error),
            (GDestroyNotify)diff_free);
    }
    return diff && check_renames(request, diff, error) ? diff : NULL;
}

static const DiffStacks *request_diff_stacks(Request *request, GError **error)
{
    Sides sides;
    if (!find_sides(request, &sides, error))
        return NULL;
    DiffStacks *stacks = request_recall(request, "diff stacks");
    if (!stacks)
        stacks = request_keep(request, "diff stacks",
                              diff_stacks_new(sides.explorers, &sides.question, &sides.options, error),
                              (GDestroyNotify)diff_stacks_free);
    return stacks && check_renames(request, stacks->diff, error) ? stacks : NULL;
}

static const char *measure_name(Measure measure)
{
    return measure == DIFF_SELF ? "self" : "inclusive";
}

static void write_figures(Json *json, const char *key, const Diff *diff, const Cost costs[SIDES])
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_begin_array(json, key);
    for (Figure figure = 0; figure < FIGURES; figure++) {
        diff_append_figure(g_string_truncate(text, 0), diff, costs, figure);
        json_string(json, NULL, text->str);
    }
    json_end_array(json);
}

static void write_changes(Json *json, const char *key, const Diff *diff, const Change changes[MEASURES])
{
    json_begin_object(json, key);
    for (Measure measure = 0; measure < MEASURES; measure++) {
        const Change *change = &changes[measure];
        json_begin_object(json, measure_name(measure));
        json_begin_array(json, "costs");
        for (Side side = 0; side < SIDES; side++)
            json_cost(json, NULL, change->costs[side]);
        json_end_array(json);
        json_signed(json, "trend", diff_trend(diff, change));
        const double growth = diff_growth(diff, change->costs);
        if (isfinite(growth))
            json_double(json, "growth", growth);
        else
            json_string(json, "growth", NULL);
        write_figures(json, "figures", diff, change->costs);
        json_end_object(json);
    }
    json_end_object(json);
}

/* Sorts by the column that the request names, if there is one. */
static void write_columns(Json *json, const Request *request, const Diff *diff, DiffOrder *order)
{
    json_begin_array(json, "columns");
    for (size_t i = 0; i < diff_column_count(diff); i++) {
        const DiffColumn column = diff_column(diff, i);
        const char *measure = column.key ? NULL : measure_name(column.measure);
        g_autofree char *id = g_strjoin("-", column.name, measure, NULL);
        if (g_strcmp0(id, request_text(request, "sort")) == 0)
            order->column = i;
        json_begin_object(json, NULL);
        json_string(json, "id", id);
        json_string(json, "title", column.title);
        json_string(json, "measure", measure);
        json_unsigned(json, "index", column.key ? column.key_index : column.figure);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_key(Json *json, Catalog *catalog, const Key *key)
{
    g_autofree char *name = catalog_spell(catalog, (CatalogEntry){.key = key});
    json_begin_object(json, NULL);
    json_string(json, "name", name);
    json_string(json, "title", key->title);
    json_string(json, "kind", key->applies_to ? "field" : "key");
    json_end_object(json);
}

static void write_choices(Json *json, const Diff *diff)
{
    Catalog *catalog = diff->sides[AFTER].answer->query->catalog;
    json_begin_array(json, "keys");
    for (size_t i = 0; i < diff->keys.count; i++)
        write_key(json, catalog, diff->keys.keys[i]);
    json_end_array(json);
    g_autoptr(GArray) offers = catalog_offers(catalog, diff->sides[AFTER].event);
    json_begin_array(json, "offers");
    for (size_t i = 0; i < offers->len; i++)
        if (g_array_index(offers, CatalogEntry, i).key)
            write_key(json, catalog, g_array_index(offers, CatalogEntry, i).key);
    json_end_array(json);
}

/* It holds under other filters and orders. To be freed. */
static char *key_of_row(const Diff *diff, const DiffRow *row)
{
    PathKey path = {0};
    for (size_t i = 0; i < diff->keys.count; i++)
        path = path_key_extend_by(path, path_key_digest(row->texts[i], NULL));
    GString *key = g_string_new(NULL);
    path_key_append(key, path);
    return g_string_free(key, FALSE);
}

static void write_row(Json *json, const Diff *diff, const DiffRow *row)
{
    g_autofree char *key = key_of_row(diff, row), *function = diff_row_function(diff, row);
    json_begin_object(json, NULL);
    json_string(json, "key", key);
    json_begin_array(json, "texts");
    for (size_t i = 0; i < diff->keys.count; i++)
        json_string(json, NULL, row->texts[i]);
    json_end_array(json);
    json_string(json, "symbol", function);
    json_string(json, "dso", diff_row_text(diff, row, object_key));
    write_changes(json, "changes", diff, row->changes);
    json_end_object(json);
}

bool route_diff(Request *request, Json *json, GError **error)
{
    uint64_t first, count;
    const Diff *diff = request_page(request, &first, &count, error) ? request_diff(request, error) : NULL;
    if (!diff)
        return false;
    DiffOrder order = {BY_LARGEST_CHANGE, request_flag(request, "reverse"),
                       request_flag(request, "significant"), request_text(request, "search"),
                       request->session->diff_order.percent_limit};
    write_columns(json, request, diff, &order);
    write_choices(json, diff);
    write_figures(json, "totals", diff, (Cost[]){diff->sides[BEFORE].base, diff->sides[AFTER].base});
    g_autoptr(GPtrArray) rows = diff_outline(diff, &order),
                         significant =
                             diff_outline(diff, &(DiffOrder){BY_LARGEST_CHANGE, .only_significant = true});
    json_unsigned(json, "count", rows->len);
    json_unsigned(json, "significant", significant->len);
    json_unsigned(json, "all", diff->row_count);
    const char *wanted = request_text(request, "find");
    for (size_t i = 0; wanted && i < rows->len; i++) {
        g_autofree char *key = key_of_row(diff, rows->pdata[i]);
        if (g_str_equal(key, wanted)) {
            json_unsigned(json, "found", i);
            break;
        }
    }
    json_begin_array(json, "rows");
    for (size_t i = first; i < MIN(first + count, rows->len); i++)
        write_row(json, diff, rows->pdata[i]);
    json_end_array(json);
    return true;
}

static void write_boxes(Json *json, const DiffStacks *stacks, const TreeRequest *request, Side widths,
                        NameStyle names)
{
    g_autoptr(GArray) changes = NULL;
    CallGraph *tree = diff_tree_new(stacks, request, widths, &changes);
    g_auto(Interner) places = interner_new(1, 0);
    g_autofree PathKey *keys = g_new0(PathKey, tree->nodes->len);
    json_begin_array(json, "boxes");
    for (uint32_t i = 0; i < tree->nodes->len; i++) {
        const GraphNode *node = graph_node(tree, i);
        if (i)
            keys[i] = path_key_extend_by(keys[node->parent], diff_function(stacks, node->name)->digest);
        flame_begin_box(json, tree, request, i, i ? intern(&places, (uint64_t[]){node->name}, 1) : 0,
                        keys[i]);
        write_changes(json, NULL, stacks->diff, g_array_index(changes, NodeChanges, i).changes);
        json_end_array(json);
    }
    json_end_array(json);
    json_begin_array(json, "functions");
    for (uint32_t i = 0; i < places.count; i++) {
        const DiffFunction *function = diff_function(stacks, (uint32_t)places.records[i]);
        json_function(json, NULL, function->stacks, function->function, names);
    }
    json_end_array(json);
    call_graph_free(tree);
}

bool route_diff_flame(Request *request, Json *json, GError **error)
{
    TreeRequest tree;
    PathKey key;
    const DiffStacks *stacks =
        flame_parse(request, &tree, &key, error) ? request_diff_stacks(request, error) : NULL;
    if (!stacks)
        return false;
    const Side widths = g_strcmp0(request_text(request, "widths"), "before") == 0 ? BEFORE : AFTER;
    g_autoptr(GArray) focus = diff_stacks_find_path(stacks, key, tree.is_bottom_up);
    flame_focus(json, &tree, key, focus);
    json_cost(json, "base", stacks->sides[widths]->base);
    write_boxes(json, stacks, &tree, widths, request->session->names);
    return true;
}

bool route_diff_matches(Request *request, Json *json, GError **error)
{
    const char *text = flame_search_text(request, error);
    const DiffStacks *stacks = text ? request_diff_stacks(request, error) : NULL;
    if (!stacks)
        return false;
    Cost costs[SIDES];
    g_free(diff_stacks_search(stacks, text, request->session->names, costs));
    write_figures(json, "figures", stacks->diff, costs);
    return true;
}
