/* The page that `hotlens info` prints, wrapped to the screen. */
#include "tui/stack_views.h"

#include "base/text.h"
#include "tui/dialogs.h"

enum { HANGING_INDENT = 19 };

typedef struct {
    View view;
    char **paragraphs;
    GPtrArray *lines;
    int width; /* that the lines were made for */
} InfoView;

static void write_cell(void *source, size_t row, size_t column, Cell *cell)
{
    g_string_append(cell->text, g_ptr_array_index(((const InfoView *)source)->lines, row));
}

/* Where a line of `room` cells ends: at a blank if there is one, and after one character at least. */
static const char *end_of_line(const char *text, size_t room)
{
    const char *blank = NULL, *at = text;
    for (size_t used = 0; *at; at = g_utf8_next_char(at)) {
        blank = *at == ' ' && used > room / 2 ? at : blank;
        used += text_width(at, g_utf8_next_char(at) - at);
        if (used > room && at > text)
            return blank ? blank : at;
    }
    return at;
}

static void add_paragraph(InfoView *view, const char *text)
{
    int indent = 0;
    do {
        const char *end = end_of_line(text, view->width - indent);
        g_ptr_array_add(view->lines, g_strdup_printf("%*s%.*s", indent, "", (int)(end - text), text));
        text = end + strspn(end, " ");
        indent = MIN(HANGING_INDENT, view->width / 4);
    } while (*text);
}

static void draw(View *base, Area area)
{
    InfoView *view = (InfoView *)base;
    if (view->width != area.width) {
        view->width = area.width;
        g_ptr_array_set_size(view->lines, 0);
        for (char **paragraph = view->paragraphs; *paragraph; paragraph++)
            add_paragraph(view, *paragraph);
        sheet_set_rows(&base->sheet, view->lines->len, base->sheet.selected);
    }
    sheet_draw(&base->sheet, base->tui->screen, area);
}

static void free_view(View *base)
{
    g_strfreev(((InfoView *)base)->paragraphs);
    g_ptr_array_unref(((InfoView *)base)->lines);
}

static const Binding bindings[] = {{.label = NULL}};
static const ViewKind info_kind = {"perf.hist", bindings, free_view, .draw = draw};

void info_view_open(Tui *tui)
{
    GError *error = NULL;
    const QueryOptions options = {
        .sort = object_key->name, .branch_stack = SWITCH_OFF, .inlines = SWITCH_OFF};
    g_autoptr(Answer) answer =
        explorer_ask(tui->explorer, &(Question){&options, .also.stacks = true}, &error);
    if (!answer) {
        dialog_error(tui, &error);
        return;
    }
    g_auto(Trust) trust = trust_assess(answer->selection->whole->profile, TRUST_FULL);
    g_autoptr(GString) text = g_string_new(NULL);
    tui->options.write_info(text, &trust);

    InfoView *view = view_open(tui, sizeof *view, &info_kind, write_cell);
    view->paragraphs = g_strsplit(g_strchomp(text->str), "\n", -1);
    view->lines = g_ptr_array_new_with_free_func(g_free);
    view->view.sheet.hides_selection = true;
    sheet_add_column(&view->view.sheet, "", NULL, false);
    g_string_assign(view->view.title, "What was recorded, and how far to trust it");
}
