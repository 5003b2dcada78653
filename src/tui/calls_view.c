/* The callers and callees of a function, from which a person walks on to theirs. */
#include "tui/stack_views.h"

#include "base/sort.h"
#include "base/text.h"
#include "query/calls.h"
#include "tui/annotate_open.h"
#include "tui/dialogs.h"

enum { ROLE, SHARE, SAMPLES, SITE, OBJECT, FUNCTION };
enum { WIDTH_FOR_OBJECTS = 100 }; /* on a narrower screen the function needs the room */

typedef struct {
    uint32_t function;
    Call left_by;
} Step;

typedef struct {
    View view;
    CallStacks *stacks;
    GArray *steps; /* of Step; the last is shown */
    GArray *calls;
} CallsView;

static CallsView *calls(const View *view)
{
    return (CallsView *)view;
}

static Step *last_step(const CallsView *view)
{
    return &g_array_index(view->steps, Step, view->steps->len - 1);
}

static Call selected_call(const View *view)
{
    return view->sheet.row_count ? g_array_index(calls(view)->calls, Call, view->sheet.selected)
                                 : (Call){.function = NO_CLASS};
}

static void append_field(GString *to, const CallsView *view, const Call *call, size_t column)
{
    const char *const roles[] = {[CALL_FROM] = "caller", [CALL_SELF] = "self", [CALL_TO] = "callee"};
    const NameStyle names = view->view.tui->options.names;
    if (column == ROLE) {
        g_string_append(to, roles[call->role]);
    } else if (column == SHARE) {
        text_append_percent(to, call->cost.period, view->stacks->base.period);
        g_string_append_c(to, '%');
    } else if (column == SAMPLES) {
        text_append_decimal(to, call->cost.samples);
    } else if (call->function == NO_CLASS) {
        g_string_append(to, column == FUNCTION ? "[unknown caller]" : "");
    } else if (column == OBJECT) {
        g_string_append(to, call_stacks_object(view->stacks, call->function));
    } else if (column == FUNCTION) {
        call_stacks_append_function(to, view->stacks, call->function, names);
    } else if (call->site != NO_CLASS) {
        call_stacks_append_site(to, view->stacks, call->site, names);
    }
}

static void write_cell(void *source, size_t row, size_t column, Cell *cell)
{
    const CallsView *view = source;
    const Call *call = &g_array_index(view->calls, Call, row);
    append_field(cell->text, view, call, column);
    text_make_printable(cell->text, 0);
    if (column == SHARE)
        cell->style =
            style_of_percent(100 * (double)call->cost.period / (double)MAX(view->stacks->base.period, 1));
    else if (call->role == CALL_SELF)
        cell->style = STYLE_TITLE;
}

/* Callers stay above callees, whatever the order. */
static int compare_calls(const void *left, const void *right, void *context)
{
    const CallsView *view = context;
    const Call *a = left, *b = right;
    const size_t column = view->view.sheet.sort_column;
    if (a->role != b->role || column <= SHARE)
        return (int)a->role - (int)b->role;
    if (column == SAMPLES)
        return compare_numbers(b->cost.samples, a->cost.samples);
    g_autoptr(GString) first = g_string_new(NULL), second = g_string_new(NULL);
    append_field(first, view, a, column);
    append_field(second, view, b, column);
    return strverscmp(first->str, second->str);
}

static void make_title(CallsView *view, Cost total)
{
    const CallStacks *stacks = view->stacks;
    const NameStyle names = view->view.tui->options.names;
    GString *title = g_string_truncate(view->view.title, 0),
            *trail = g_string_assign(view->view.trail, "All");
    text_append_percent(title, total.period, stacks->base.period);
    g_string_append_printf(title, "%% of '%s': callers and callees of ",
                           stacks->answer->selection->profile.events[stacks->event].name);
    call_stacks_append_function(title, stacks, last_step(view)->function, names);
    zooms_append_trail(trail, stacks->answer->zooms, names);
    for (size_t i = 0; i < view->steps->len; i++)
        call_stacks_append_function(g_string_append(trail, " > "), stacks,
                                    g_array_index(view->steps, Step, i).function, names);
}

/* Selects the wanted call, or else the first in its role, so that Enter goes on in one direction. */
static void arrange(CallsView *view, Call wanted)
{
    Cost total;
    g_clear_pointer(&view->calls, g_array_unref);
    view->calls = calls_of_function(view->stacks, last_step(view)->function, &total);
    g_array_sort_with_data(view->calls, compare_calls, view);
    size_t selected = 0;
    for (size_t i = 0; i < view->calls->len; i++) {
        const Call *call = &g_array_index(view->calls, Call, i);
        const bool is_first = !i || call[-1].role != call->role;
        if (call->role == wanted.role &&
            (is_first || (call->function == wanted.function && call->site == wanted.site)))
            selected = i;
    }
    sheet_set_rows(&view->view.sheet, view->calls->len, selected);
    make_title(view, total);
}

static void sort(View *view, size_t column)
{
    view->sheet.sort_column = column;
    arrange(calls(view), selected_call(view));
}

static void step_to(CallsView *view, uint32_t function, CallRole direction)
{
    g_array_append_vals(view->steps, &(Step){.function = function}, 1);
    arrange(view, (Call){direction, .function = function});
}

static bool can_walk(const View *view, int key)
{
    return selected_call(view).function != NO_CLASS && selected_call(view).role != CALL_SELF;
}

static void walk(View *view, int key)
{
    const Call call = last_step(calls(view))->left_by = selected_call(view);
    step_to(calls(view), call.function, call.role);
}

static bool walk_back(View *base)
{
    CallsView *view = calls(base);
    if (view->steps->len == 1)
        return false;
    g_array_set_size(view->steps, view->steps->len - 1);
    arrange(view, last_step(view)->left_by);
    return true;
}

static bool can_annotate(const View *view, int key)
{
    const uint32_t function = selected_call(view).function;
    return function != NO_CLASS && calls(view)->stacks->examples[function]->location->symbol;
}

static void annotate_row(View *view, int key)
{
    const CallStacks *stacks = calls(view)->stacks;
    annotate_open_frame(view->tui, stacks->answer, stacks->examples[selected_call(view).function]);
}

static const Binding bindings[] = {
    {{PRESS_ENTER}, "Enter", "go to this caller or callee", "go there", walk, can_walk},
    {{'a'}, "a", "annotate the row's function", "annotate", annotate_row, can_annotate},
    {.label = NULL},
};

static void free_view(View *view)
{
    call_stacks_free(calls(view)->stacks);
    g_array_unref(calls(view)->steps);
    g_array_unref(calls(view)->calls);
}

/* Sites have other numbers among other stacks, so this goes by what the row says. */
static char *describe_call(const CallsView *view, Call call)
{
    GString *text = g_string_new(NULL);
    for (size_t column = ROLE; column <= FUNCTION; column++)
        if (column != SHARE && column != SAMPLES)
            append_field(text, view, &call, column);
    return g_string_free(text, FALSE);
}

static bool refresh(View *base)
{
    CallsView *view = calls(base);
    CallStacks *old = view->stacks,
               *stacks = call_stacks_new(base->tui->explorer, old->answer, old->event, true, NULL);
    if (!stacks)
        return false;
    if (call_stacks_match(stacks, old, last_step(view)->function) == NO_CLASS) {
        call_stacks_free(stacks);
        return false;
    }
    const CallRole role = selected_call(base).role;
    g_autofree char *selected = describe_call(view, selected_call(base));
    for (size_t i = view->steps->len; i-- > 0;) {
        Step *step = &g_array_index(view->steps, Step, i);
        *step = (Step){call_stacks_match(stacks, old, step->function),
                       {step->left_by.role, .function = NO_CLASS}};
        if (step->function == NO_CLASS)
            g_array_remove_index(view->steps, i);
    }
    view->stacks = stacks;
    call_stacks_free(old);
    const size_t top = base->sheet.top;
    arrange(view, (Call){role, .function = NO_CLASS});
    for (size_t i = 0; i < view->calls->len; i++) {
        g_autofree char *text = describe_call(view, g_array_index(view->calls, Call, i));
        if (g_str_equal(text, selected))
            base->sheet.selected = i;
    }
    base->sheet.top = MIN(top, base->sheet.selected);
    return true;
}

static const ViewKind calls_kind = {"perf.hist", bindings,          free_view,
                                    sort,        .back = walk_back, .refresh = refresh};

void calls_view_open(Tui *tui, const Answer *origin, uint32_t event, const Frame *frame)
{
    GError *error = NULL;
    CallStacks *stacks = call_stacks_new(tui->explorer, origin, event, true, &error);
    if (!stacks) {
        dialog_error(tui, &error);
        return;
    }
    const uint32_t function = call_stacks_find(stacks, frame);
    if (function == NO_CLASS) {
        call_stacks_free(stacks);
        tui_notice(tui, "No stack has this function");
        return;
    }
    CallsView *view = view_open(tui, sizeof *view, &calls_kind, write_cell);
    view->stacks = stacks;
    view->steps = g_array_new(FALSE, FALSE, sizeof(Step));
    const char *const titles[] = {"Role", "Cost", "Samples", "Call site", "Shared Object", "Function"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        sheet_add_column(&view->view.sheet, titles[i], NULL, i == SHARE || i == SAMPLES);
    sheet_hide_column(&view->view.sheet, OBJECT, screen_width(tui->screen) < WIDTH_FOR_OBJECTS);
    view->view.sheet.sort_column = SHARE;
    step_to(view, function, CALL_FROM);
}
