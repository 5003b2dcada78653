/* The flame graph, plain or differential. Its root is at the top, and the selected frame is spelt out at the
 * bottom. */
#include "tui/flame_view.h"

#include "base/text.h"
#include "query/diff_outline.h"
#include "tui/dialogs.h"
#include "tui/diff_view.h"
#include "tui/stack_views.h"

/* The lines below the graph. */
enum { NAME_LINE, COST_LINE, DETAIL_LINES };

enum { LEVELS_ABOVE_FOCUS = 2 };

void flame_view_make_title(FlameView *view)
{
    const CallStacks *stacks = view->stacks;
    const Tui *tui = view->view.tui;
    GString *title = view->view.title, *trail = view->view.trail;
    g_string_printf(title, "%s of '%s', %s", view->diff ? "Diff" : "Flame graph",
                    stacks->answer->selection->profile.events[stacks->event].name,
                    view->flame.source.is_bottom_up ? "bottom-up" : "top-down");
    if (view->diff)
        g_string_append_printf(title, ", widths of %s",
                               view->flame.source.widths == AFTER ? "AFTER" : "BEFORE");
    if (view->search.matches && view->diff) {
        g_string_append_printf(title, ", '%s': ", view->wanted);
        diff_append_sides(title, view->diff->diff, view->matched);
    } else if (view->search.matches) {
        text_append_percent(g_string_append(title, ", "), view->search.cost.period, stacks->base.period);
        g_string_append_printf(title, "%% match '%s'", view->wanted);
    }
    g_string_assign(trail, view->diff ? "[+more+] [-less-] [within noise]  All" : "All");
    zooms_append_trail(trail, stacks->answer->zooms, tui->options.names);
    for (size_t i = 1; i < view->foci->len; i++) {
        const GArray *path = g_ptr_array_index(view->foci, i);
        flame_append_function(g_string_append(trail, " > "), &view->flame,
                              g_array_index(path, uint32_t, path->len - 1), tui->options.names);
    }
}

void flame_view_arrange(FlameView *view, const GArray *path)
{
    view->flame.source.stacks = view->stacks;
    flame_clear(&view->flame);
    view->flame = flame_new(view->flame.source, focus_of(view), MAX(screen_width(view->view.tui->screen), 1));
    view->selected = flame_follow(&view->flame, path);
    view->top = (int)focus_of(view)->len - LEVELS_ABOVE_FOCUS;
    view->shows_selected = true;
    sheet_set_rows(&view->view.sheet, view->flame.levels + DETAIL_LINES, 0);
    flame_view_make_title(view);
}

static void compose_line(const FlameView *view, uint32_t row, StyledLine *line)
{
    const Flame *flame = &view->flame;
    const FlameMarks marks = {view->view.tui->options.names, view->selected, view->search.matches};
    if (row < flame->levels) {
        flame_compose_level(flame, row, &marks, line);
        return;
    }
    const bool is_name = row - flame->levels == NAME_LINE;
    g_autoptr(GString) text = g_string_new(NULL);
    if (is_name) {
        flame_append_name(text, flame, view->selected, marks.names & ~NAMES_COLLAPSED);
        if (view->selected)
            text_append_printable(g_string_append(text, "  in "),
                                  flame_frame(flame, view->selected)->location->object->name);
    } else {
        flame_append_costs(text, flame, view->selected);
    }
    styled_line_empty(line);
    styled_line_add(line, text->str, is_name ? STYLE_TITLE : STYLE_PLAIN);
}

/* The sheet is not drawn, but it is what P writes. */
static void write_cell(void *source, size_t row, size_t column, Cell *cell)
{
    g_auto(StyledLine) line = styled_line_new();
    compose_line(source, row, &line);
    g_string_append(cell->text, line.text->str);
}

static void draw(View *base, Area area)
{
    FlameView *view = flames(base);
    Screen *screen = base->tui->screen;
    if (area.width != view->flame.width) {
        g_autoptr(GArray) path = flame_path(&view->flame, view->selected);
        flame_view_arrange(view, path);
    }
    const int levels = (int)view->flame.levels, width = view->flame.width;
    g_auto(StyledLine) line = styled_line_new();
    compose_line(view, levels + NAME_LINE, &line);
    const int name_lines = MIN(((int)line.width + width - 1) / width, MAX(area.height / 2, 1));
    view->page = MAX(area.height - name_lines - 1, 1);
    for (int i = 0; i < name_lines; i++)
        screen_put(screen, area.x, area.y + view->page + i, width, &line, (size_t)i * width, STYLE_PLAIN);
    compose_line(view, levels + COST_LINE, &line);
    screen_put(screen, area.x, area.y + view->page + name_lines, width, &line, 0, STYLE_PLAIN);

    const int level = (int)flame_box(&view->flame, view->selected)->level;
    view->top = view->shows_selected ? CLAMP(view->top, level - view->page + 1, level) : view->top;
    view->top = MAX(MIN(view->top, levels - view->page), 0);
    base->sheet.area = area;
    for (int i = 0; i < view->page && view->top + i < levels; i++) {
        compose_line(view, view->top + i, &line);
        screen_put(screen, area.x, area.y + i, width, &line, 0, STYLE_PLAIN);
    }
}

static void free_view(View *base)
{
    FlameView *view = flames(base);
    flame_clear(&view->flame);
    if (view->diff)
        diff_stacks_free(view->diff);
    else
        call_stacks_free(view->stacks);
    g_ptr_array_unref(view->foci);
    g_free(view->search.matches);
    g_free(view->wanted);
}

/* The same path among newer stacks, as far as they have its functions. */
static GArray *match_path(const CallStacks *stacks, const CallStacks *old, const GArray *path)
{
    GArray *matched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < path->len; i++) {
        const uint32_t function = call_stacks_match(stacks, old, g_array_index(path, uint32_t, i));
        if (function == NO_CLASS)
            break;
        g_array_append_val(matched, function);
    }
    return matched;
}

static bool refresh(View *base)
{
    FlameView *view = flames(base);
    CallStacks *old = view->stacks,
               *stacks = call_stacks_new(base->tui->explorer, old->answer, old->event, false, NULL);
    if (!stacks)
        return false;
    g_autoptr(GArray) focus = match_path(stacks, old, focus_of(view));
    if (focus->len < focus_of(view)->len) {
        call_stacks_free(stacks);
        return false;
    }
    for (size_t i = 0; i < view->foci->len; i++) {
        g_autoptr(GArray) path = g_ptr_array_index(view->foci, i);
        view->foci->pdata[i] = match_path(stacks, old, path);
    }
    g_autoptr(GArray) selected = flame_path(&view->flame, view->selected);
    g_autoptr(GArray) matched = match_path(stacks, old, selected);
    view->stacks = stacks;
    if (view->search.matches) {
        g_free(view->search.matches);
        view->search = call_stacks_search(stacks, view->wanted, base->tui->options.names & ~NAMES_COLLAPSED);
    }
    const FlameView before = *view;
    flame_view_arrange(view, matched);
    view->top = before.top;
    view->shows_selected = before.shows_selected;
    call_stacks_free(old);
    return true;
}

static const ViewKind flame_kind = {
    "perf.hist",  flame_bindings + DIFF_BINDINGS, free_view,         .back = flame_view_zoom_out,
    .draw = draw, .click = flame_view_click,      .refresh = refresh};

/* A diff's recordings are never live. */
static const ViewKind diff_kind = {"perf.diff",     flame_bindings,
                                   free_view,       .back = flame_view_zoom_out,
                                   .draw = draw,    .click = flame_view_click,
                                   .compares = true};

/* Takes `stacks` or `diff` over. */
static void open_graph(Tui *tui, CallStacks *stacks, DiffStacks *diff, GError **error)
{
    if (*error) {
        dialog_error(tui, error);
        return;
    }
    FlameView *view = view_open(tui, sizeof *view, diff ? &diff_kind : &flame_kind, write_cell);
    view->stacks = diff ? diff->sides[AFTER] : stacks;
    view->diff = diff;
    view->flame.source = (FlameSource){.diff = diff, .widths = AFTER};
    view->foci = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_ptr_array_add(view->foci, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
    sheet_add_column(&view->view.sheet, "", NULL, false);
    flame_view_arrange(view, focus_of(view));
}

void flame_view_open(Tui *tui, const Answer *origin, uint32_t event)
{
    GError *error = NULL;
    open_graph(tui, call_stacks_new(tui->explorer, origin, event, false, &error), NULL, &error);
}

void diff_flames_open(Tui *tui, Explorer *const explorers[SIDES], const Diff *origin)
{
    GError *error = NULL;
    const Answer *answer = origin->sides[AFTER].answer;
    const Question question = {&answer->options, .zooms = answer->zooms};
    open_graph(tui, NULL, diff_stacks_new(explorers, &question, &origin->options, &error), &error);
}
