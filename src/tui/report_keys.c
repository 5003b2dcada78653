/* What the keys of the report do. The menu is made of the same bindings, so the two offer the same. */
#include "tui/report_view.h"

#include "query/call_stacks.h"
#include "query/frame_test.h"
#include "tui/annotate_open.h"
#include "tui/dialogs.h"
#include "tui/stack_views.h"
#include "tui/type_view.h"

static ReportView *report(const View *view)
{
    return (ReportView *)view;
}

static void ask_with_zooms(View *view, const GArray *zooms)
{
    report_view_ask(report(view), &report(view)->answer->options, zooms);
}

static void ask_with_options(View *view, const QueryOptions *options)
{
    report_view_ask(report(view), options, report(view)->answer->zooms);
}

static bool zoom_for_key(const View *view, int key, Zoom *zoom)
{
    const ZoomKind kinds[] = {['t'] = ZOOM_THREAD, ['d'] = ZOOM_OBJECT, ['S'] = ZOOM_SOCKET};
    const ReportLine *line = report_view_selected(report(view));
    const Table *table = report(view)->table;
    if (key == 'z') {
        const Frame *frame = report_view_frame(report(view));
        *zoom = (Zoom){ZOOM_FUNCTION, frame ? (char *)frame_function(frame) : NULL, 0};
        return frame;
    }
    if (key == 'k') {
        *zoom = (Zoom){.kind = ZOOM_KERNEL};
        return true;
    }
    return line && zoom_of_row(table, table_row(table, line->row), kinds[key], zoom);
}

static bool can_zoom(const View *view, int key)
{
    return zoom_for_key(view, key, &(Zoom){0});
}

/* Returns the zoom's place on the stack, or -1. */
static int find_zoom(const GArray *zooms, const Zoom *wanted, bool by_kind)
{
    for (size_t i = 0; i < zooms->len; i++) {
        const Zoom *zoom = &g_array_index(zooms, Zoom, i);
        if (zoom->kind == wanted->kind && (by_kind || g_strcmp0(zoom->text, wanted->text) == 0))
            return (int)i;
    }
    return -1;
}

/* As in perf, the key that zoomed in zooms out again. */
static void toggle_zoom(View *view, int key)
{
    Zoom zoom;
    if (!zoom_for_key(view, key, &zoom))
        return;
    g_autoptr(GArray) zooms = zooms_copy(report(view)->answer->zooms);
    const int place = find_zoom(zooms, &zoom, false);
    if (place >= 0) {
        ask_with_zooms(view, g_array_remove_index(zooms, place));
    } else {
        zooms_push(zooms, zoom.kind, zoom.text, zoom.number);
        report_view_zoom(report(view), zooms);
    }
}

bool report_view_back(View *view)
{
    g_autoptr(GArray) zooms = zooms_copy(report(view)->answer->zooms);
    const bool is_zoomed = zooms->len;
    if (is_zoomed)
        ask_with_zooms(view, g_array_set_size(zooms, zooms->len - 1));
    return is_zoomed;
}

static void filter_by_name(View *view, int key)
{
    g_autoptr(GArray) zooms = zooms_copy(report(view)->answer->zooms);
    const int place = find_zoom(zooms, &(Zoom){.kind = ZOOM_NAME_PART}, true);
    g_autofree char *text = dialog_prompt(view->tui, "Show functions whose name has (nothing for all)",
                                          place >= 0 ? g_array_index(zooms, Zoom, place).text : NULL);
    if (!text)
        return;
    if (place >= 0)
        g_array_remove_index(zooms, place);
    if (*text) {
        zooms_push(zooms, ZOOM_NAME_PART, text, 0);
        report_view_zoom(report(view), zooms);
    } else {
        ask_with_zooms(view, zooms);
    }
}

static bool can_fold(const View *view, int key)
{
    return report_view_selected(report(view)) && report_view_selected(report(view))->can_open;
}

static void fold(View *view, int key)
{
    const FoldState opened = key == 'e' ? FOLD_OPEN_BELOW : FOLD_OPEN;
    report_view_fold(report(view), report_view_selected(report(view))->is_open ? FOLD_CLOSED : opened, false);
}

static void fold_all(View *view, int key)
{
    report_view_fold(report(view), key == 'E' ? FOLD_OPEN_BELOW : FOLD_CLOSED, true);
}

static bool has_other_events(const View *view, int key)
{
    return report(view)->answer->report->groups->len > 1;
}

static void next_event(View *view, int key)
{
    const size_t count = report(view)->answer->report->groups->len;
    report_view_show_group(report(view), (report(view)->group + (key == PRESS_TAB ? 1 : count - 1)) % count);
}

void report_view_choose_event(ReportView *view)
{
    const GArray *groups = view->answer->report->groups;
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < groups->len; i++) {
        const EventGroup *group = &g_array_index(groups, EventGroup, i);
        uint64_t samples = 0;
        for (uint32_t member = 0; member < group->distinct; member++)
            samples += view->answer->selection->profile.events[group->events[member]].total.samples;
        g_ptr_array_add(items, g_strdup_printf("%10" G_GUINT64_FORMAT "  %s", samples, group->title));
    }
    const int chosen = dialog_menu(view->view.tui, "Events, with their samples", items, view->group);
    if (chosen >= 0 && (size_t)chosen != view->group)
        report_view_show_group(view, chosen);
}

static void choose_event(View *view, int key)
{
    report_view_choose_event(report(view));
}

static bool has_member(const View *view, int key)
{
    return report(view)->table->group->count > MAX((uint32_t)(key - '0'), 1);
}

static void toggle_option(View *view, int key)
{
    QueryOptions options = report(view)->answer->options;
    if (key == 'F')
        options.filter.is_relative = !options.filter.is_relative;
    else if (key == 'Y')
        options.hierarchy = !options.hierarchy;
    else if (key == 'K')
        options.children = report(view)->answer->query->layout.has_children ? SWITCH_OFF : SWITCH_ON;
    else
        options.group = report(view)->table->group->count > 1 ? SWITCH_OFF : SWITCH_ON;
    ask_with_options(view, &options);
    if (key == 'F')
        tui_notice(view->tui, "Percentages are of %s",
                   report(view)->answer->options.filter.is_relative ? "the zoom" : "everything");
}

static void sort_by_member(View *view, int key)
{
    QueryOptions options = report(view)->answer->options;
    options.group_sort_index = key - '0';
    report(view)->sorted_by = NULL;
    ask_with_options(view, &options);
}

static void change_keys(View *view, int key)
{
    QueryOptions options = report(view)->answer->options;
    const GPtrArray *keys = report(view)->answer->query->layout.keys;
    g_autoptr(GString) now = g_string_new(options.sort);
    for (size_t i = 0; !options.sort && i < keys->len; i++)
        g_string_append_printf(now, "%s%s", i ? "," : "", ((const Key *)g_ptr_array_index(keys, i))->name);
    g_autofree char *text = dialog_prompt(view->tui, "Sort keys, as for -s", now->str);
    options.sort = text && *text ? text : NULL;
    if (text)
        ask_with_options(view, &options);
}

static void change_limit(View *view, int key)
{
    QueryOptions options = report(view)->answer->options;
    g_autofree char *text = dialog_prompt(view->tui, "Leave out what is below this percentage", NULL);
    if (!text || !*text)
        return;
    char *end;
    options.percent_limit = options.graphs.threshold = g_ascii_strtod(g_strdelimit(text, ",", '.'), &end);
    if (end == text || end[strspn(end, " %")] ||
        !(options.percent_limit >= 0 && options.percent_limit <= 100))
        dialog_message(view->tui, "Error", "The limit is a number from 0 to 100.");
    else
        ask_with_options(view, &options);
}

static bool has_graphs(const View *view, int key)
{
    return report(view)->table->has_graphs;
}

static void next_graph_mode(View *view, int key)
{
    static const struct {
        GraphMode next;
        const char *name;
    } after[] = {[GRAPH_ABSOLUTE] = {GRAPH_FRACTAL, "fractal"},
                 [GRAPH_FRACTAL] = {GRAPH_FLAT, "flat"},
                 [GRAPH_FLAT] = {GRAPH_FOLDED, "folded"},
                 [GRAPH_FOLDED] = {GRAPH_ABSOLUTE, "graph"},
                 [GRAPH_NONE] = {GRAPH_ABSOLUTE, "graph"}};
    tui_notice(view->tui, "Call chains: %s", after[report(view)->mode].name);
    report(view)->mode = after[report(view)->mode].next;
    report_view_arrange(report(view));
}

static void toggle_titles(View *view, int key)
{
    view->sheet.hides_titles = !view->sheet.hides_titles;
}

static void toggle_names(View *view, int key)
{
    NameStyle *names = &view->tui->options.names;
    if (*names != NAMES_RAW)
        *names = *names == NAMES_WITH_PARAMETERS ? NAMES_COLLAPSED : NAMES_WITH_PARAMETERS;
    report_view_arrange(report(view));
}

static uint32_t lead_event(const View *view)
{
    return report(view)->table->group->events[report(view)->table->lead];
}

static bool can_show_stacks(const View *view, int key)
{
    return call_stacks_exist(report(view)->answer, lead_event(view)) &&
           (key == 'f' || report_view_frame(report(view)));
}

static void show_stacks(View *view, int key)
{
    if (key == 'f')
        flame_view_open(view->tui, report(view)->answer, lead_event(view));
    else
        calls_view_open(view->tui, report(view)->answer, lead_event(view), report_view_frame(report(view)));
}

static bool is_always_offered(const View *view, int key)
{
    return true;
}

static void show_info(View *view, int key)
{
    info_view_open(view->tui);
}

static bool can_annotate(const View *view, int key)
{
    return report_view_frame(report(view));
}

static void annotate_row(View *view, int key)
{
    annotate_open_frame(view->tui, report(view)->answer, report_view_frame(report(view)));
}

static void show_types(View *view, int key)
{
    type_view_open_from(view->tui, report(view)->answer, NULL);
}

static char *menu_item(const View *view, const Binding *binding)
{
    GString *item = g_string_new(NULL);
    g_string_printf(item, "%-4.*s", (int)strcspn(binding->label, " "), binding->label);
    Zoom zoom;
    if (binding->run == toggle_zoom && zoom_for_key(view, binding->keys[0], &zoom)) {
        g_string_append(item, find_zoom(report(view)->answer->zooms, &zoom, false) >= 0 ? "zoom out of "
                                                                                        : "zoom into ");
        zoom_append_label(item, &zoom, view->tui->options.names);
    } else {
        g_string_append(item, binding->help);
    }
    return g_string_free(item, FALSE);
}

/* The menu has the bindings that depend on the row. Within a call chain, Enter folds. */
static void show_menu(View *view, int key)
{
    if (key == PRESS_ENTER && can_fold(view, key) && report_view_selected(report(view))->node) {
        fold(view, '+');
        return;
    }
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free), offered = g_ptr_array_new();
    for (const Binding *binding = report_bindings; binding->label; binding++) {
        if (binding->is_offered && binding->run != sort_by_member &&
            binding->is_offered(view, binding->keys[0])) {
            g_ptr_array_add(items, menu_item(view, binding));
            g_ptr_array_add(offered, (void *)binding);
        }
    }
    const int chosen = dialog_menu_of_keys(view->tui, "Menu", items);
    const Binding *binding = chosen >= 0 ? g_ptr_array_index(offered, chosen) : NULL;
    if (binding)
        binding->run(view, binding->keys[0]);
}

/* The footer has as many hints as fit, from the first on. */
const Binding report_bindings[] = {
    {{PRESS_ENTER, 'm'}, "Enter m", "what can be done with this row", "menu", .run = show_menu},
    {{'a'}, "a", "annotate the row's function", "annotate", annotate_row, can_annotate},
    {{'f'}, "f", "the flame graph", "flame", show_stacks, can_show_stacks},
    {{'c'}, "c", "callers and callees of the row's function", "callers", show_stacks, can_show_stacks},
    {{'+'}, "+", "unfold or fold one level", "fold", fold, can_fold},
    {{'e'}, "e", "unfold all of this row, or fold it", NULL, fold, can_fold},
    {{'E', 'C'}, "E C", "unfold or fold everything", .run = fold_all},
    {{'t'}, "t", "zoom into the row's thread or command", "thread", toggle_zoom, can_zoom},
    {{'d'}, "d", "zoom into the row's shared object", "object", toggle_zoom, can_zoom},
    {{'z'}, "z", "zoom into the samples under the row's function", "zoom", toggle_zoom, can_zoom},
    {{'S'}, "S", "zoom into the row's socket", NULL, toggle_zoom, can_zoom},
    {{'k'}, "k", "zoom into the kernel", NULL, toggle_zoom, can_zoom},
    {{'i'}, "i", "what was recorded, and how far to trust it", "info", show_info, is_always_offered},
    {{'/'}, "/", "show only functions whose name has a text", "filter", .run = filter_by_name},
    {{PRESS_TAB, PRESS_BACK_TAB}, "Tab", "the next event", "event", next_event, has_other_events},
    {{'v'}, "v", "choose an event", NULL, choose_event, has_other_events},
    {{'0'}, "0-9", "sort by that event of the group", NULL, sort_by_member, has_member},
    {{'G'}, "G", "events side by side, or apart", .run = toggle_option},
    {{'s'}, "s", "change the sort keys", "keys", .run = change_keys},
    {{'Y'}, "Y", "a hierarchy, or a flat table", .run = toggle_option},
    {{'K'}, "K", "with or without Children", .run = toggle_option},
    {{'g'}, "g", "call chains as graph, fractal, flat or folded", NULL, next_graph_mode, has_graphs},
    {{'F'}, "F", "percentages of the zoom, or of everything", .run = toggle_option},
    {{'L'}, "L", "change the percent limit", .run = change_limit},
    {{'T'}, "T", "the data types that the samples touch", .run = show_types},
    {{'H'}, "H", "show or hide the titles", .run = toggle_titles},
    {{'V'}, "V", "whole or short names", .run = toggle_names},
    {.label = NULL},
};
