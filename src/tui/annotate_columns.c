#include "tui/annotate_columns.h"

/* Below ROOMY cells, the columns about branches would push the code off the screen. */
enum { ROOMY = 120, COLUMN_KINDS = 64 };

static AnnotateColumn *column_at(const AnnotateView *view, size_t index)
{
    return &g_array_index(view->columns, AnnotateColumn, index);
}

static bool is_named(const ListingColumn *column, const char *name)
{
    return column && g_str_equal(column->name, name);
}

static bool is_address(const ListingColumn *column)
{
    return is_named(column, "address") || is_named(column, "offset");
}

static bool has_address(const AnnotateView *view, const ListingRow *row)
{
    return view->addresses == ADDRESSES_ALL || row->kind != ROW_INSTRUCTION ||
           row->instruction->jump_sources ||
           (view->addresses == ADDRESSES_OF_TARGETS_AND_CALLS && instruction_calls(row->instruction));
}

static Style style_of(const Listing *listing, const ListingRow *row, ShownColumn shown)
{
    if (shown.column->per_event) {
        const Cost *costs = is_named(shown.column, "self") ? row->self : row->inclusive;
        const uint64_t whole = listing->subject->costs.inclusive[shown.event].period;
        return style_of_percent(costs && whole ? 100 * (double)costs[shown.event].period / (double)whole : 0);
    }
    if (row->kind == ROW_FOLD || is_address(shown.column))
        return STYLE_FAINT;
    if (row->kind == ROW_HEADING || (row->kind == ROW_LINE && listing->options.layout == LAYOUT_MIXED))
        return STYLE_SOURCE;
    return is_named(shown.column, "code") ? style_of_percent(100 * listing_heat(listing, row)) : STYLE_PLAIN;
}

void annotate_write_cell(void *source, size_t index, size_t column, Cell *cell)
{
    const AnnotateView *view = source;
    const ListingRow *row = &view->listing->rows[index];
    const ShownColumn shown = column_at(view, column)->shown;
    if (!is_address(shown.column) || has_address(view, row))
        shown.column->format(cell->text, view->listing, row, shown.event);
    cell->style = style_of(view->listing, row, shown);
}

static void *choice_key(ShownColumn shown)
{
    return GSIZE_TO_POINTER((size_t)(shown.column - listing_columns) +
                            (shown.column->per_event ? (size_t)shown.event * COLUMN_KINDS : 0));
}

void annotate_note_column_choices(const AnnotateView *view)
{
    for (size_t i = 0; i < view->columns->len; i++) {
        const bool is_hidden = sheet_column(&view->view.sheet, i)->is_hidden;
        if (is_hidden != column_at(view, i)->was_hidden)
            g_hash_table_insert(view->column_choices, choice_key(column_at(view, i)->shown),
                                GINT_TO_POINTER(is_hidden ? SWITCH_OFF : SWITCH_ON));
        column_at(view, i)->was_hidden = is_hidden;
    }
}

static size_t find_column(const AnnotateView *view, const char *name)
{
    for (size_t i = 0; i < view->columns->len; i++)
        if (is_named(column_at(view, i)->shown.column, name))
            return i;
    return NO_COLUMN;
}

bool annotate_view_has_column(const AnnotateView *view, const char *name)
{
    return find_column(view, name) != NO_COLUMN;
}

bool annotate_view_shows(const AnnotateView *view, const char *name)
{
    return annotate_view_has_column(view, name) &&
           !sheet_column(&view->view.sheet, find_column(view, name))->is_hidden;
}

void annotate_view_set_column(AnnotateView *view, const char *name, bool shows)
{
    if (annotate_view_has_column(view, name))
        sheet_hide_column(&view->view.sheet, find_column(view, name), !shows);
}

static bool is_usual(const AnnotateView *view, const GArray *usual, const ListingColumn *column)
{
    const Tui *tui = view->view.tui;
    if (column->need == NEEDS_BRANCHES && view->annotation->has_cycles && screen_width(tui->screen) < ROOMY &&
        column != view->options.sort && !strstr(tui->options.columns, column->name))
        return false;
    for (size_t i = 0; i < usual->len; i++)
        if (g_array_index(usual, ShownColumn, i).column == column)
            return true;
    return false;
}

static void add_column(AnnotateView *view, ShownColumn shown, bool is_usually_shown, bool names_event)
{
    Sheet *sheet = &view->view.sheet;
    const size_t index = sheet->columns->len;
    const Switch choice = GPOINTER_TO_INT(g_hash_table_lookup(view->column_choices, choice_key(shown)));
    const AnnotateColumn column = {shown, !switch_or(choice, is_usually_shown)};
    sheet_add_column(
        sheet,
        is_named(shown.column, "cycles") && view->options.omits_cycle_range ? "Cycles" : shown.column->title,
        names_event ? view->annotation->profile->events[shown.event].name : NULL,
        shown.column->right_aligned);
    sheet_hide_column(sheet, index, column.was_hidden);
    g_array_append_val(view->columns, column);
    if (view->sorted_by.column && choice_key(shown) == choice_key(view->sorted_by) &&
        (view->options.sort || !column.was_hidden))
        sheet->sort_column = index;
}

/* The sheet gets every column that there is, so that any can be shown. */
void annotate_make_columns(AnnotateView *view)
{
    const char *chosen = view->view.tui->options.columns;
    g_autoptr(GString) names = g_string_new(chosen);
    for (const ListingColumn *column = listing_columns; column->name; column++)
        if (listing_column_find(view->annotation, column->name, NULL))
            g_string_append_printf(names, ",%s", column->name);
    g_autoptr(GArray) events = annotation_events(view->annotation);
    g_autoptr(GArray) usual = listing_choose_columns(view->listing, chosen, events, NULL);
    g_autoptr(GArray) all = listing_choose_columns(view->listing, names->str, events, NULL);
    annotate_note_column_choices(view);
    sheet_remove_columns(&view->view.sheet);
    g_array_set_size(view->columns, 0);
    for (size_t i = 0; i < all->len; i++) {
        const ShownColumn shown = g_array_index(all, ShownColumn, i);
        add_column(view, shown, is_usual(view, usual, shown.column),
                   shown.column->per_event && events->len > 1);
    }
    const char *in_order = annotate_view_shows(view, "offset") ? "offset" : "address";
    if (view->view.sheet.sort_column == NO_COLUMN && !view->options.sort)
        view->view.sheet.sort_column =
            find_column(view, view->listing->options.layout == LAYOUT_SOURCE ? "line" : in_order);
}

/* Sorting by position gives the order of the code, which has lines between instructions, and arrows. */
static void set_order(AnnotateView *view, ShownColumn by)
{
    const bool is_by_line = is_named(by.column, "line") || is_named(by.column, "source");
    const bool is_in_order = view->listing->options.layout == LAYOUT_SOURCE
                                 ? is_by_line
                                 : is_address(by.column) || is_named(by.column, "arrows");
    if (is_by_line && !is_in_order)
        by.column = listing_column_find(view->annotation, "source", NULL);
    view->sorted_by = by;
    view->options.sort = is_in_order ? NULL : by.column;
    view->options.sort_event = by.event;
    annotate_view_arrange(view);
}

void annotate_sort(View *view, size_t index)
{
    set_order((AnnotateView *)view, column_at((AnnotateView *)view, index)->shown);
}

bool annotate_sort_by_name(AnnotateView *view, const char *name, GError **error)
{
    g_autoptr(GArray) events = annotation_events(view->annotation);
    const ShownColumn by = {listing_column_find(view->annotation, name, error),
                            g_array_index(events, uint32_t, 0)};
    if (by.column)
        set_order(view, by);
    return by.column;
}
