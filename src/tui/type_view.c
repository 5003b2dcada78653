#include "tui/type_view.h"

#include "annotate/choice.h"
#include "annotate/field_uses.h"
#include "annotate/question.h"
#include "annotate/type_outline.h"
#include "base/text.h"
#include "tui/annotate_open.h"
#include "tui/annotate_view.h"
#include "tui/chooser.h"
#include "tui/dialogs.h"

enum { INDENT = 2, DEEPEST_INDENT = 32 };

/* What a chooser and the views that it opens share, in a counted box. */
typedef struct {
    Answer *answer;
    TypeProfile *types;
} Types;

typedef struct {
    View view;
    Types *shared;
    TypeListing *listing;
    GPtrArray *rows;    /* of FieldRow */
    GArray *columns;    /* of FieldFigure */
    GHashTable *closed; /* identities */
    CostUnit unit;
} TypeView;

static void types_clear(void *pointer)
{
    Types *shared = pointer;
    type_profile_free(shared->types);
    answer_free(shared->answer);
}

static void types_release(void *shared)
{
    g_rc_box_release_full(shared, types_clear);
}

static TypeView *type(const View *view)
{
    return (TypeView *)view;
}

static const FieldRow *selected(const View *view)
{
    return type(view)->rows->pdata[view->sheet.selected];
}

static FieldFigure figure_at(const TypeView *view, size_t column, CostUnit unit)
{
    FieldFigure figure = g_array_index(view->columns, FieldFigure, column);
    figure.unit = unit;
    return figure;
}

static void append_field(GString *to, const TypeView *view, FieldRow row)
{
    if (row.kind == FIELD_OPEN && g_hash_table_contains(view->closed, field_identity(&row)))
        row.kind = FIELD_CLOSED;
    text_append_repeated(to, ' ', MIN(row.depth * INDENT, DEEPEST_INDENT));
    if (row.kind == FIELD_OPEN)
        g_string_append(to, "- ");
    else
        g_string_append(to, row.kind == FIELD_CLOSED || row.kind == FIELD_FOLD ? "+ " : "  ");
    field_append_text(to, view->listing, &row);
}

static void write_cell(void *source, size_t index, size_t column, Cell *cell)
{
    const TypeView *view = source;
    const FieldRow *row = view->rows->pdata[index];
    const FieldFigure figure = figure_at(view, column, view->unit);
    if (figure.kind == FIGURE_TEXT) {
        append_field(cell->text, view, *row);
        cell->style = row->type || row->kind == FIELD_CLOSE ? STYLE_PLAIN : STYLE_FAINT;
        return;
    }
    const double value = field_figure(view->listing, row, figure);
    const bool is_cost = figure.kind == FIGURE_COST;
    if (row->kind == FIELD_CLOSE || row->kind == FIELD_CACHE_LINE ||
        (value == 0 && figure.kind < FIGURE_OFFSET))
        return;
    if (is_cost && view->unit != UNIT_SAMPLES && view->unit != UNIT_PERIOD)
        text_append_fixed(cell->text, value, 2);
    else
        g_string_printf(cell->text, "%.*f", figure.kind == FIGURE_LATENCY, value);
    if (is_cost)
        cell->style =
            style_of_percent(field_figure(view->listing, row, figure_at(view, column, UNIT_LOCAL_PERIOD)));
}

/* The selection stays on the same row, or else goes to the last field that holds its place. */
static void arrange(TypeView *view, FieldRow place)
{
    Sheet *sheet = &view->view.sheet;
    g_ptr_array_unref(view->rows);
    view->rows = type_outline(view->listing, figure_at(view, sheet->sort_column, view->unit), view->closed);
    size_t found = 0;
    for (size_t i = 0; i < view->rows->len; i++) {
        const FieldRow *row = view->rows->pdata[i];
        const bool is_same = field_identity(row) == field_identity(&place);
        found = is_same || (row->type && place.offset - row->offset < row->size) ? i : found;
        if (is_same)
            break;
    }
    sheet_set_rows(sheet, view->rows->len, found);
    g_string_printf(view->view.trail, "[%s]", unit_label(view->unit));
}

static void sort(View *view, size_t column)
{
    view->sheet.sort_column = column;
    arrange(type(view), *selected(view));
}

static void make_listing(TypeView *view, const SampledType *sampled, bool folds)
{
    const TypeProfile *types = view->shared->types;
    type_listing_free(view->listing);
    view->listing = type_listing_new(types, sampled, (void *)types->events->data, types->events->len, folds);
}

static bool can_fold(const View *view, int key)
{
    return selected(view)->kind == FIELD_OPEN || selected(view)->kind == FIELD_CLOSED ||
           selected(view)->kind == FIELD_FOLD;
}

static void fold(View *base, int key)
{
    TypeView *view = type(base);
    const FieldRow place = *selected(base);
    if (key == 'E' || key == 'C')
        g_hash_table_remove_all(view->closed);
    if (key == 'E' || (key != 'C' && place.kind != FIELD_OPEN))
        make_listing(view, view->listing->sampled, false);
    else if (key != 'C' && !g_hash_table_remove(view->closed, field_identity(&place)))
        g_hash_table_add(view->closed, field_identity(&place));
    for (size_t i = 1; key == 'C' && i < view->listing->rows->len; i++)
        g_hash_table_add(view->closed, field_identity(type_listing_row(view->listing, i)));
    arrange(view, place);
}

static void show_uses(View *base, int key)
{
    const TypeView *view = type(base);
    if (can_fold(base, key) && key == PRESS_ENTER) {
        fold(base, '+');
        return;
    }
    g_auto(FieldUses) uses =
        field_uses_find(view->listing, selected(base), base->tui->options.names, base->tui->explorer->jobs);
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < uses.instructions->len; i++) {
        const FieldUse *use = &g_array_index(uses.instructions, FieldUse, i);
        uint64_t samples = 0;
        for (uint32_t event = 0; event < view->listing->event_count; event++)
            samples += use->costs[view->listing->events[event]].samples;
        g_ptr_array_add(items,
                        g_strdup_printf("%7" G_GUINT64_FORMAT "  %s  %s", samples, use->function, use->text));
    }
    const int chosen =
        items->len ? dialog_menu(base->tui, "Instructions that touch it, with their samples", items, 0) : -1;
    if (chosen >= 0)
        annotate_open_instruction(base->tui, view->shared->answer,
                                  g_array_index(uses.instructions, FieldUse, chosen).code);
    else if (!items->len)
        tui_notice(base->tui, "No sample touches this");
}

static void visit_hot(View *view, int key)
{
    const GPtrArray *rows = type(view)->rows;
    for (size_t step = 1; step <= rows->len; step++) {
        const size_t index =
            (view->sheet.selected + (key == PRESS_TAB ? step : rows->len - step)) % rows->len;
        const FieldRow *row = rows->pdata[index];
        if (row->hit_count &&
            (row->kind != FIELD_OPEN || g_hash_table_contains(type(view)->closed, field_identity(row)))) {
            sheet_jump(&view->sheet, index);
            return;
        }
    }
}

static void change_unit(View *view, int key)
{
    type(view)->unit = unit_after_key(type(view)->unit, key);
    arrange(type(view), *selected(view));
}

static void free_view(View *view)
{
    g_ptr_array_unref(type(view)->rows);
    g_array_unref(type(view)->columns);
    g_hash_table_unref(type(view)->closed);
    type_listing_free(type(view)->listing);
    types_release(type(view)->shared);
}

static const Binding bindings[] = {
    {{PRESS_ENTER, 'a'},
     "Enter a",
     "the instructions that touch the field; Enter folds one that has members",
     "uses",
     .run = show_uses},
    {{'+', 'e'}, "+ e", "unfold or fold the members", "fold", fold, can_fold},
    {{'E', 'C'}, "E C", "unfold or fold everything", .run = fold},
    {{PRESS_TAB, PRESS_BACK_TAB},
     "Tab Shift-Tab",
     "the next field with samples, or the one before",
     "next hot",
     .run = visit_hot},
    {{'t'}, "t", "percentages, periods or samples", .run = change_unit},
    {{'p'}, "p", "percentages of the type, or of everything", .run = change_unit},
    {{'b'}, "b", "percentages of the period, or of the samples", .run = change_unit},
    {.label = NULL},
};

static const ViewKind kind = {"perf.annotation", bindings, free_view, .sort = sort};

static void make_columns(TypeView *view)
{
    const TypeProfile *types = view->shared->types;
    Sheet *sheet = &view->view.sheet;
    for (size_t i = 0; i < types->events->len; i++) {
        const uint32_t event = g_array_index(types->events, uint32_t, i);
        sheet_add_column(sheet, "Cost", types->events->len > 1 ? types->profile->events[event].name : NULL,
                         true);
        g_array_append_vals(view->columns, &(FieldFigure){.kind = FIGURE_COST, .event = event}, 1);
    }
    const char *const titles[] = {[FIGURE_LOADS] = types->has_memory ? "Loads" : NULL,
                                  [FIGURE_STORES] = types->has_memory ? "Stores" : NULL,
                                  [FIGURE_LATENCY] = types->has_latency ? "Latency" : NULL,
                                  [FIGURE_SHARED] = types->has_sharing ? "Shared" : NULL,
                                  [FIGURE_OFFSET] = "Offset",
                                  [FIGURE_SIZE] = "Size",
                                  [FIGURE_TEXT] = "Field"};
    for (FigureKind figure = FIGURE_LOADS; figure <= FIGURE_TEXT; figure++) {
        if (!titles[figure])
            continue;
        sheet->sort_column = figure == FIGURE_OFFSET ? sheet->columns->len : sheet->sort_column;
        sheet_add_column(sheet, titles[figure], NULL, figure != FIGURE_TEXT);
        g_array_append_vals(view->columns, &(FieldFigure){.kind = figure}, 1);
    }
}

static bool open_type(Tui *tui, void *shared, size_t index, GError **error)
{
    TypeView *view = view_open(tui, sizeof *view, &kind, write_cell);
    view->shared = g_rc_box_acquire(shared);
    view->rows = g_ptr_array_new();
    view->columns = g_array_new(FALSE, FALSE, sizeof(FieldFigure));
    view->closed = g_hash_table_new(NULL, NULL);
    view->unit = tui->options.listing.unit;
    const SampledType *sampled = &g_array_index(view->shared->types->types, SampledType, index);
    make_listing(view, sampled, tui->options.listing.folds);
    make_columns(view);
    g_string_printf(view->view.title, "%s in %s", sampled->type->name, sampled->object->name);
    arrange(view, *type_listing_row(view->listing, 0));
    return true;
}

bool type_view_open_query(Tui *tui, Answer *answer, const void *context, GError **error)
{
    TypeQuery query = *(const TypeQuery *)context;
    query.names = tui->options.names;
    query.jobs = tui->explorer->jobs;
    query.progress = tui->explorer->progress;
    query.skips_empty = true;
    Types *shared = g_rc_box_new(Types);
    *shared = (Types){answer, type_profile_new(answer->selection, &query, error)};
    const TypeProfile *types = shared->types;
    if (!types) {
        types_release(shared);
        return false;
    }
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(Choice));
    for (size_t i = 0; i < types->types->len; i++) {
        const SampledType *sampled = &g_array_index(types->types, SampledType, i);
        const Choice choice = {100 * heat_of(types->profile, sampled->costs) / types->events->len,
                               sampled->object->name, sampled->type->name, i};
        g_array_append_val(choices, choice);
    }
    if (types->warnings->len)
        tui_warn(tui, g_ptr_array_index(types->warnings, 0));
    return chooser_open(
        tui, (Chooser){"data types", "Cost", "Data Type", choices, open_type, shared, types_release}, error);
}

void type_view_open_from(Tui *tui, const Answer *from, const char *function)
{
    GError *error = NULL;
    QueryOptions options;
    const Question question = type_question(tui->explorer->recording, &from->options, from->zooms, &options);
    Answer *answer = explorer_ask(tui->explorer, &question, &error);
    if (!answer || !type_view_open_query(tui, answer, &(TypeQuery){.function = function}, &error))
        dialog_error(tui, &error);
}
