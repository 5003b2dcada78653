/* The flame graph, plain or differential. Its root is at the top, and the selected frame is spelt out at the
 * bottom. */
#include "tui/stack_views.h"

#include "base/text.h"
#include "query/diff_outline.h"
#include "tui/annotate_open.h"
#include "tui/dialogs.h"
#include "tui/diff_view.h"
#include "tui/flame_boxes.h"

/* The lines below the graph. */
enum { NAME_LINE, COST_LINE, DETAIL_LINES };

enum { WHEEL_STEP = 3, LEVELS_ABOVE_FOCUS = 2 };

typedef struct {
    View view;
    CallStacks *stacks; /* in a diff, AFTER's */
    DiffStacks *diff;
    Flame flame;
    GPtrArray *foci; /* a path for each zoom, after the root's empty one */
    uint32_t selected;
    int top, page;
    bool shows_selected; /* false once the graph has been scrolled */
    char *wanted;
    StackSearch search;
    Cost matched[SIDES]; /* in a diff, in place of the search's cost */
} FlameView;

static FlameView *flames(const View *view)
{
    return (FlameView *)view;
}

static const GArray *focus_of(const FlameView *view)
{
    return g_ptr_array_index(view->foci, view->foci->len - 1);
}

static void make_title(FlameView *view)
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

/* Lays the graph out anew, and selects the frame at the end of `path`, or else the nearest above it. */
static void arrange(FlameView *view, const GArray *path)
{
    view->flame.source.stacks = view->stacks;
    flame_clear(&view->flame);
    view->flame = flame_new(view->flame.source, focus_of(view), MAX(screen_width(view->view.tui->screen), 1));
    view->selected = flame_follow(&view->flame, path);
    view->top = (int)focus_of(view)->len - LEVELS_ABOVE_FOCUS;
    view->shows_selected = true;
    sheet_set_rows(&view->view.sheet, view->flame.levels + DETAIL_LINES, 0);
    make_title(view);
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
        arrange(view, path);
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

static void select_box(FlameView *view, uint32_t box)
{
    view->selected = box;
    view->shows_selected = true;
}

static void move(View *base, int key)
{
    const Flame *flame = &flames(base)->flame;
    const FlameBox *box = flame_box(flame, flames(base)->selected);
    uint32_t next = flames(base)->selected;
    if (key == PRESS_LEFT || key == PRESS_RIGHT) {
        const uint32_t beside = key == PRESS_LEFT ? next - 1 : next + 1;
        next = beside < flame->boxes->len && flame_box(flame, beside)->level == box->level ? beside : next;
    } else if (key == PRESS_UP || key == PRESS_DOWN) {
        next = key == PRESS_UP ? box->parent : box->first_child;
    } else if (key == PRESS_HOME) {
        next = 0;
    }
    while (key == PRESS_END && flame_box(flame, next)->first_child != next)
        next = flame_box(flame, next)->first_child;
    select_box(flames(base), next);
}

static void scroll(View *base, int key)
{
    FlameView *view = flames(base);
    const int step = key == PRESS_WHEEL_UP || key == PRESS_WHEEL_DOWN ? WHEEL_STEP : view->page;
    view->top += key == PRESS_WHEEL_UP || key == PRESS_PAGE_UP ? -step : step;
    view->shows_selected = false;
}

static bool can_zoom(const View *view, int key)
{
    return flame_box(&flames(view)->flame, flames(view)->selected)->level != focus_of(flames(view))->len;
}

/* Zooming to a frame above the focus undoes the zooms that are not above that frame. */
static void zoom_in(View *base, int key)
{
    FlameView *view = flames(base);
    g_autoptr(GArray) path = flame_path(&view->flame, view->selected);
    while (focus_of(view)->len > path->len)
        g_ptr_array_remove_index(view->foci, view->foci->len - 1);
    if (focus_of(view)->len < path->len)
        g_ptr_array_add(view->foci, g_array_ref(path));
    arrange(view, path);
}

static bool zoom_out(View *base)
{
    FlameView *view = flames(base);
    if (view->foci->len == 1)
        return false;
    g_autoptr(GArray) path = g_ptr_array_steal_index(view->foci, view->foci->len - 1);
    arrange(view, path);
    return true;
}

static void click(View *base, Press press)
{
    FlameView *view = flames(base);
    const int line = press.y - base->sheet.area.y;
    for (uint32_t i = 0; line >= 0 && line < view->page && i < view->flame.boxes->len; i++) {
        const FlameBox *box = flame_box(&view->flame, i);
        if ((int)box->level != view->top + line || press.x < box->left || press.x >= box->right)
            continue;
        if (i == view->selected)
            zoom_in(base, PRESS_ENTER);
        else
            select_box(view, i);
        return;
    }
}

static void turn_over(View *base, int key)
{
    FlameView *view = flames(base);
    view->flame.source.is_bottom_up = !view->flame.source.is_bottom_up;
    g_ptr_array_set_size(view->foci, 1);
    arrange(view, focus_of(view));
}

static void swap_widths(View *base, int key)
{
    FlameView *view = flames(base);
    g_autoptr(GArray) path = flame_path(&view->flame, view->selected);
    view->flame.source.widths = view->flame.source.widths == AFTER ? BEFORE : AFTER;
    arrange(view, path);
}

static bool has_search(const View *view, int key)
{
    return flames(view)->search.matches;
}

static void next_match(View *base, int key)
{
    FlameView *view = flames(base);
    const uint32_t count = view->flame.boxes->len;
    for (uint32_t step = 1; step <= count; step++) {
        const uint32_t box = (view->selected + (key == 'N' ? count - step : step)) % count;
        if (box && view->search.matches[flame_function(&view->flame, box)]) {
            select_box(view, box);
            return;
        }
    }
    tui_notice(base->tui, "%s",
               view->search.cost.samples || view->matched[BEFORE].samples || view->matched[AFTER].samples
                   ? "The matches are too narrow to show, or outside the zoom"
                   : "No frame matches");
}

static void search(View *base, int key)
{
    FlameView *view = flames(base);
    char *text = dialog_prompt(base->tui, "Mark frames whose name has (nothing for none)", NULL);
    if (!text)
        return;
    g_clear_pointer(&view->search.matches, g_free);
    g_free(view->wanted);
    view->wanted = text;
    const NameStyle names = base->tui->options.names & ~NAMES_COLLAPSED;
    if (*text && view->diff)
        view->search.matches = diff_stacks_search(view->diff, text, names, view->matched);
    else if (*text)
        view->search = call_stacks_search(view->stacks, text, names);
    if (*text)
        next_match(base, 'n');
    make_title(view);
}

/* In a diff, the views that open from here show AFTER, so it must have the function. */
static bool is_on_function(const View *view, int key)
{
    const Flame *flame = &flames(view)->flame;
    return flames(view)->selected &&
           flame_resolve(flame, flame_function(flame, flames(view)->selected)).stacks == flames(view)->stacks;
}

static const Frame *selected_frame(const View *view)
{
    return flame_frame(&flames(view)->flame, flames(view)->selected);
}

static void show_calls(View *view, int key)
{
    calls_view_open(view->tui, flames(view)->stacks->answer, flames(view)->stacks->event,
                    selected_frame(view));
}

static bool can_annotate(const View *view, int key)
{
    return is_on_function(view, key) && selected_frame(view)->location->symbol;
}

/* An inlined function has many copies. Top-down, the frames above say which this is. */
static void annotate_frame(View *view, int key)
{
    const Flame *flame = &flames(view)->flame;
    Frame frame = *selected_frame(view);
    for (uint32_t box = flames(view)->selected; box && !flame->source.is_bottom_up;
         box = flame_box(flame, box)->parent) {
        if (flame_resolve(flame, flame_function(flame, box)).stacks != flames(view)->stacks)
            break;
        const Frame *above = flame_frame(flame, box);
        if (!above->inlined) {
            frame.location = above->location->symbol ? above->location : frame.location;
            break;
        }
    }
    annotate_open_frame(view->tui, flames(view)->stacks->answer, &frame);
}

enum { DIFF_BINDINGS = 1 }; /* the first ones, which a plain graph lacks */

static const Binding bindings[] = {
    {{'w'},
     "w",
     "widths of BEFORE, which has the code that is gone, or of AFTER",
     "widths",
     .run = swap_widths},
    {{PRESS_ENTER}, "Enter", "give the frame the whole width", "zoom", zoom_in, can_zoom},
    {{'b'}, "b", "bottom-up or top-down", "flip", .run = turn_over},
    {{'/', PRESS_CONTROL('f')}, "/ Ctrl-F", "mark the frames whose name has a text", "search", .run = search},
    {{'n', 'N'}, "n N", "the next or the previous marked frame", NULL, next_match, has_search},
    {{'c'}, "c", "the function's callers and callees", "callers", show_calls, is_on_function},
    {{'a'}, "a", "annotate the function", "annotate", annotate_frame, can_annotate},
    {{PRESS_UP, PRESS_DOWN}, "Up Down", "the frame above, or the costliest below", .run = move},
    {{PRESS_LEFT, PRESS_RIGHT}, "Left Right", "the frame beside this one", .run = move},
    {{PRESS_HOME, PRESS_END}, "Home End", "the root, or the end of the costliest way down", .run = move},
    {{PRESS_PAGE_UP, PRESS_WHEEL_UP}, "PgUp", "scroll up", .run = scroll},
    {{PRESS_PAGE_DOWN, PRESS_WHEEL_DOWN, ' '}, "PgDn", "scroll down", .run = scroll},
    {.label = NULL},
};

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
    arrange(view, matched);
    view->top = before.top;
    view->shows_selected = before.shows_selected;
    call_stacks_free(old);
    return true;
}

static const ViewKind flame_kind = {
    "perf.hist",  bindings + DIFF_BINDINGS, free_view,         .back = zoom_out,
    .draw = draw, .click = click,           .refresh = refresh};

/* A diff's recordings are never live. */
static const ViewKind diff_kind = {"perf.diff",  bindings,       free_view,       .back = zoom_out,
                                   .draw = draw, .click = click, .compares = true};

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
    arrange(view, focus_of(view));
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
