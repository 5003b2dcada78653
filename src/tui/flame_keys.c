/* What keys and clicks do in the flame graph. */
#include "tui/flame_view.h"

#include "tui/annotate_open.h"
#include "tui/dialogs.h"
#include "tui/stack_views.h"

enum { WHEEL_STEP = 3 };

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
    flame_view_arrange(view, path);
}

bool flame_view_zoom_out(View *base)
{
    FlameView *view = flames(base);
    if (view->foci->len == 1)
        return false;
    g_autoptr(GArray) path = g_ptr_array_steal_index(view->foci, view->foci->len - 1);
    flame_view_arrange(view, path);
    return true;
}

void flame_view_click(View *base, Press press)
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
    flame_view_arrange(view, focus_of(view));
}

static void swap_widths(View *base, int key)
{
    FlameView *view = flames(base);
    g_autoptr(GArray) path = flame_path(&view->flame, view->selected);
    view->flame.source.widths = view->flame.source.widths == AFTER ? BEFORE : AFTER;
    flame_view_arrange(view, path);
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
    flame_view_make_title(view);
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

const Binding flame_bindings[] = {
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
