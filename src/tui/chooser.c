#include "tui/chooser.h"

#include "annotate/choice.h"
#include "base/text.h"
#include "tui/dialogs.h"

enum { COST_COLUMN, OBJECT_COLUMN, NAME_COLUMN };

typedef struct {
    View view;
    Chooser chooser;
} ChooserView;

static const Choice *choice_at(const View *view, size_t row)
{
    return &g_array_index(((const ChooserView *)view)->chooser.choices, Choice, row);
}

static void append_text(GString *to, const View *view, const Choice *choice, size_t column)
{
    if (column == COST_COLUMN)
        g_string_append_printf(to, "%.2f%%", choice->percent);
    else if (column == OBJECT_COLUMN)
        g_string_append(to, choice->object);
    else
        demangle_append(to, choice->name, view->tui->options.names);
}

static void write_cell(void *view, size_t row, size_t column, Cell *cell)
{
    append_text(cell->text, view, choice_at(view, row), column);
    text_make_printable(cell->text, 0);
    cell->style = column == COST_COLUMN ? style_of_percent(choice_at(view, row)->percent) : STYLE_PLAIN;
}

static int compare_choices(const void *left, const void *right, void *context)
{
    const View *view = context;
    const Choice *a = left, *b = right;
    if (view->sheet.sort_column == COST_COLUMN)
        return compare_heat(a->percent, b->percent);
    g_autoptr(GString) first = g_string_new(NULL), second = g_string_new(NULL);
    append_text(first, view, a, view->sheet.sort_column);
    append_text(second, view, b, view->sheet.sort_column);
    return strcmp(first->str, second->str);
}

static void sort(View *view, size_t column)
{
    const size_t selected = choice_at(view, view->sheet.selected)->index;
    view->sheet.sort_column = column;
    g_array_sort_with_data(((ChooserView *)view)->chooser.choices, compare_choices, view);
    size_t row = 0;
    while (choice_at(view, row)->index != selected)
        row++;
    sheet_set_rows(&view->sheet, view->sheet.row_count, row);
}

static void open_selected(View *view, int key)
{
    const Chooser *chooser = &((ChooserView *)view)->chooser;
    GError *error = NULL;
    if (!chooser->open(view->tui, chooser->context, choice_at(view, view->sheet.selected)->index, &error))
        dialog_error(view->tui, &error);
}

static void chooser_clear(Chooser *chooser)
{
    g_array_unref(chooser->choices);
    chooser->free_context(chooser->context);
}

static void free_view(View *view)
{
    chooser_clear(&((ChooserView *)view)->chooser);
}

static const Binding bindings[] = {
    {{PRESS_ENTER, 'a'}, "Enter a", "annotate this", "annotate", .run = open_selected},
    {.label = NULL},
};

static const ViewKind kind = {"perf.hist", bindings, free_view, .sort = sort};

bool chooser_open(Tui *tui, Chooser chooser, GError **error)
{
    if (chooser.choices->len == 1) {
        const bool is_open =
            chooser.open(tui, chooser.context, g_array_index(chooser.choices, Choice, 0).index, error);
        chooser_clear(&chooser);
        return is_open;
    }
    ChooserView *view = view_open(tui, sizeof *view, &kind, write_cell);
    Sheet *sheet = &view->view.sheet;
    view->chooser = chooser;
    g_string_printf(view->view.title, "Choose one of %u %s", chooser.choices->len, chooser.title);
    sheet_add_column(sheet, chooser.cost_title, NULL, true);
    sheet_add_column(sheet, "Shared Object", NULL, false);
    sheet_add_column(sheet, chooser.name_title, NULL, false);
    sheet->sort_column = COST_COLUMN;
    sheet_set_rows(sheet, chooser.choices->len, 0);
    return true;
}
