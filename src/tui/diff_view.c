/* The table of a diff. A significant change has a star, and a colour that repeats its sign. */
#include "tui/diff_view.h"

#include "base/text.h"
#include "query/diff_outline.h"
#include "tui/dialogs.h"

/* On a narrower screen the keys need the room. */
enum { WIDTH_FOR_SELF_COSTS = 130, WIDTH_FOR_SHARES = 190 };

typedef struct {
    View view;
    Explorer *explorers[SIDES];
    Question question;
    Diff *diff;
    char *function; /* whose lines it shows, or NULL */
    DiffOrder order;
    GPtrArray *rows;
} DiffView;

static DiffView *diffs(const View *view)
{
    return (DiffView *)view;
}

static const DiffRow *selected_row(const View *view)
{
    return view->sheet.row_count ? diffs(view)->rows->pdata[view->sheet.selected] : NULL;
}

static void write_cell(void *source, size_t index, size_t place, Cell *cell)
{
    const DiffView *view = source;
    const DiffRow *row = view->rows->pdata[index];
    const DiffColumn column = diff_column(view->diff, place);
    if (column.key) {
        text_append_printable(cell->text, row->texts[column.key_index]);
        return;
    }
    const Change *change = &row->changes[column.measure];
    if (!change->costs[BEFORE].samples && !change->costs[AFTER].samples)
        return;
    diff_append_figure(cell->text, view->diff, change->costs, column.figure);
    if (column.figure == FIGURE_DELTA)
        g_string_append_c(cell->text, change->is_significant ? '*' : ' ');
    if (column.figure == FIGURE_DELTA || column.figure == FIGURE_GROWTH)
        cell->style = style_of_trend(diff_trend(view->diff, change));
}

static void make_title(DiffView *view)
{
    const Diff *diff = view->diff;
    GString *title = view->view.title, *trail = view->view.trail;
    g_string_printf(title, "Diff of '%s': %s -> %s", diff->event_name,
                    diff_short_name(view->explorers, BEFORE), diff_short_name(view->explorers, AFTER));
    view->view.title_figures = title->len;
    const Cost totals[SIDES] = {diff->sides[BEFORE].base, diff->sides[AFTER].base};
    diff_append_sides(g_string_append(title, ", "), diff, totals);
    g_autoptr(GPtrArray) significant =
        diff_outline(diff, &(DiffOrder){BY_LARGEST_CHANGE, .only_significant = true});
    g_string_printf(trail, "%s%s: %u of %u changed significantly (*)%s",
                    view->function ? "Lines of " : "Rows", view->function ? view->function : "",
                    significant->len, diff->row_count,
                    view->order.only_significant ? "; the others are hidden" : "");
}

/* Selects `wanted` if it is among the rows. */
static void arrange(DiffView *view, const DiffRow *wanted)
{
    g_clear_pointer(&view->rows, g_ptr_array_unref);
    view->rows = diff_outline(view->diff, &view->order);
    guint selected = 0;
    g_ptr_array_find(view->rows, wanted, &selected);
    view->view.sheet.sort_column = view->order.column == BY_LARGEST_CHANGE ? NO_COLUMN : view->order.column;
    sheet_set_rows(&view->view.sheet, view->rows->len, selected);
    make_title(view);
}

static bool is_hidden_at_first(const Diff *diff, DiffColumn column, int width)
{
    if (column.key || column.figure == FIGURE_DELTA)
        return false;
    const bool is_share = column.figure > FIGURE_GROWTH;
    if (column.figure != FIGURE_GROWTH && is_share != diff->options.by_share)
        return width < WIDTH_FOR_SHARES;
    return column.measure != diff_measure(diff) && width < WIDTH_FOR_SELF_COSTS;
}

static void show(DiffView *view, Diff *diff)
{
    Sheet *sheet = &view->view.sheet;
    const bool is_first = !view->diff;
    g_clear_pointer(&view->diff, diff_free);
    view->diff = diff;
    view->order.column = BY_LARGEST_CHANGE;
    sheet_remove_columns(sheet);
    for (size_t i = 0; i < diff_column_count(diff); i++) {
        const DiffColumn column = diff_column(diff, i);
        sheet_add_column(sheet, column.title, column.key ? NULL : diff_measure_title(column.measure),
                         !column.key);
        if (is_first && is_hidden_at_first(diff, column, screen_width(view->view.tui->screen)))
            sheet_hide_column(sheet, i, true);
    }
    arrange(view, NULL);
}

static void sort(View *base, size_t column)
{
    DiffOrder *order = &diffs(base)->order;
    order->is_reversed = order->column == column && !order->is_reversed;
    order->column = column;
    arrange(diffs(base), NULL);
}

static bool is_sorted_by_column(const View *view, int key)
{
    return diffs(view)->order.column != BY_LARGEST_CHANGE;
}

static void reverse(View *view, int key)
{
    sort(view, diffs(view)->order.column);
}

static void sort_by_change(View *view, int key)
{
    sort(view, BY_LARGEST_CHANGE);
}

static void toggle_noise(View *view, int key)
{
    diffs(view)->order.only_significant ^= true;
    arrange(diffs(view), selected_row(view));
}

static bool is_whole(const View *view, int key)
{
    return !diffs(view)->function;
}

static void change_keys(View *base, int key)
{
    DiffView *view = diffs(base);
    g_autoptr(GString) now = g_string_new(NULL);
    for (size_t i = 0; i < view->diff->keys.count; i++)
        g_string_append_printf(now, "%s%s", i ? "," : "", view->diff->keys.keys[i]->name);
    g_autofree char *text = dialog_prompt(base->tui, "Keys to match rows by, as for -s", now->str);
    if (!text)
        return;
    QueryOptions options = *view->question.options;
    options.sort = *text ? text : DIFF_KEYS;
    Question question = view->question;
    question.options = &options;
    GError *error = NULL;
    Diff *diff = diff_ask(view->explorers, &question, &view->diff->options, &error);
    if (diff)
        show(view, diff);
    else
        dialog_error(base->tui, &error);
}

static bool is_on_function(const View *view, int key)
{
    g_autofree char *function =
        selected_row(view) ? diff_row_function(diffs(view)->diff, selected_row(view)) : NULL;
    return function;
}

static DiffView *open_table(Tui *tui, Explorer *before, const Question *question);

static void show_lines(View *base, int key)
{
    const DiffView *view = diffs(base);
    g_autofree char *function = diff_row_function(view->diff, selected_row(base));
    GError *error = NULL;
    Diff *diff = diff_ask_lines(view->explorers, &view->question, &view->diff->options, function, &error);
    if (!diff) {
        dialog_error(base->tui, &error);
        return;
    }
    DiffView *lines = open_table(base->tui, view->explorers[BEFORE], &view->question);
    lines->function = g_steal_pointer(&function);
    show(lines, diff);
}

static void show_flames(View *view, int key)
{
    diff_flames_open(view->tui, diffs(view)->explorers, diffs(view)->diff);
}

static const Binding bindings[] = {
    {{PRESS_ENTER}, "Enter", "compare the function's source lines", "lines", show_lines, is_on_function},
    {{'f'}, "f", "the differential flame graph", "flame", show_flames, is_whole},
    {{'*'}, "*", "only the significant changes, or all", "significant", .run = toggle_noise},
    {{'s'}, "s", "change the keys", "keys", change_keys, is_whole},
    {{'r'}, "r", "reverse the order of the sorted column", "reverse", reverse, is_sorted_by_column},
    {{'o'}, "o", "put the largest changes first again", NULL, sort_by_change, is_sorted_by_column},
    {.label = NULL},
};

static void free_view(View *view)
{
    g_ptr_array_unref(diffs(view)->rows);
    diff_free(diffs(view)->diff);
    g_free(diffs(view)->function);
}

static const ViewKind diff_kind = {"perf.diff", bindings, free_view, .sort = sort, .compares = true};

static DiffView *open_table(Tui *tui, Explorer *before, const Question *question)
{
    DiffView *view = view_open(tui, sizeof *view, &diff_kind, write_cell);
    view->explorers[BEFORE] = before;
    view->explorers[AFTER] = tui->explorer;
    view->question = *question;
    return view;
}

void diff_view_open(Tui *tui, Explorer *before, const Question *question, Diff *diff, DiffOrder order)
{
    DiffView *view = open_table(tui, before, question);
    view->order = order;
    show(view, diff);
}
