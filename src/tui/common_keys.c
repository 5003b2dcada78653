/* The keys that every view has. */
#include "tui/dialogs.h"

#include "base/text.h"
#include "record/sweeper.h"
#include "tui/live.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_FILES = 10000 };

static bool binds(const Binding *bindings, int key)
{
    for (const Binding *binding = bindings; binding->label; binding++)
        for (size_t i = 0; i < G_N_ELEMENTS(binding->keys); i++)
            if (binding->keys[i] == key)
                return true;
    return false;
}

/* A view may take a common key for itself, or have no use for it. */
static bool applies(const View *view, const Binding *common)
{
    return !binds(view->kind->bindings, common->keys[0]) &&
           (!common->is_offered || common->is_offered(view, common->keys[0]));
}

static void show_help(View *view, int key)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const Binding *const tables[] = {view->kind->bindings, common_bindings};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Binding *binding = tables[i]; binding->label; binding++)
            if (tables[i] != common_bindings || applies(view, binding))
                g_string_append_printf(text, "%-14s %s\n", binding->label, binding->help);
    g_string_append(text, "arrows         move and scroll; also PgUp, PgDn, Space, Home and End\n"
                          "mouse          click a title to sort, a row to select it, and again for Enter");
    dialog_message(view->tui, "Keys", text->str);
}

/* Escape first undoes the view's own steps, and never ends the program. */
static void go_back(View *view, int key)
{
    if (key != 'q' && view->kind->back && view->kind->back(view))
        return;
    if (key != 'q' && view->tui->views->len == 1)
        tui_notice(view->tui, "Press q to quit");
    else
        view_close(view);
}

static bool can_sort(const View *view, int key)
{
    return view->kind->sort;
}

static void sort_by_neighbour(View *view, int key)
{
    const Sheet *sheet = &view->sheet;
    const size_t count = sheet->columns->len;
    size_t column = sheet->sort_column != NO_COLUMN ? sheet->sort_column : key == '>' ? count - 1 : 0;
    for (size_t tries = 0; tries < count; tries++) {
        column = (column + (key == '>' ? 1 : count - 1)) % count;
        if (!sheet_column(sheet, column)->is_hidden && *sheet_column(sheet, column)->title) {
            view->kind->sort(view, column);
            return;
        }
    }
}

static bool has_columns(const View *view, int key)
{
    for (size_t i = 0; i < view->sheet.columns->len; i++)
        if (*sheet_column(&view->sheet, i)->title)
            return true;
    return false;
}

static void choose_columns(View *view, int key)
{
    Sheet *sheet = &view->sheet;
    for (int chosen = 0; chosen >= 0 && !view->tui->is_ending;) {
        g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(size_t));
        for (size_t i = 0; i < sheet->columns->len; i++) {
            const SheetColumn *column = sheet_column(sheet, i);
            if (*column->title) {
                g_ptr_array_add(items,
                                g_strjoin(" ", column->is_hidden ? "[ ]" : "[x]",
                                          column->title + strspn(column->title, " "), column->caption, NULL));
                g_array_append_val(columns, i);
            }
        }
        chosen = dialog_menu(view->tui, "Show or hide columns", items, chosen);
        if (chosen >= 0)
            sheet_hide_column(sheet, g_array_index(columns, size_t, chosen),
                              !sheet_column(sheet, g_array_index(columns, size_t, chosen))->is_hidden);
    }
}

void view_search(View *view, bool asks, bool backwards)
{
    Tui *tui = view->tui;
    if (asks || !tui->search) {
        g_autofree char *text = dialog_prompt(tui, backwards ? "Search backwards" : "Search", tui->search);
        if (!text || !*text)
            return;
        g_free(tui->search);
        tui->search = g_steal_pointer(&text);
    }
    if (!sheet_search(&view->sheet, tui->search, backwards))
        tui_notice(tui, "No row has '%s'", tui->search);
}

static void search(View *view, int key)
{
    view_search(view, key != 'n' && key != 'N', key == 'N');
}

/* Taking the name by creating the file keeps an existing one safe. */
static char *new_file(const char *stem, GError **error)
{
    for (unsigned number = 0;; number++) {
        g_autofree char *path = g_strdup_printf("%s.%u", stem, number);
        const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            close(descriptor);
            return g_steal_pointer(&path);
        }
        if (errno != EEXIST || number == MOST_FILES) {
            fail(error, "cannot write %s: %s", path, g_strerror(errno));
            return NULL;
        }
    }
}

/* The file is still empty unless the output has taken its place. */
static void remove_unfinished(const void *subject)
{
    const Output *output = subject;
    if (unlink(output->temporary) == 0)
        unlink(output->path);
}

static void write_to_file(View *view, int key)
{
    GError *error = NULL;
    g_autofree char *path = new_file(view->kind->file_stem, &error);
    g_auto(Sweeper) sweeper = {0};
    g_autoptr(Output) output = path ? output_open(path, &error) : NULL;
    if (output && sweeper_start_with(&sweeper, remove_unfinished, output, &error)) {
        text_append_printable(output->text, view->title->str);
        text_append_printable(g_string_append(output->text, view->trail->len ? "\n" : ""), view->trail->str);
        g_string_append_c(output->text, '\n');
        sheet_write(&view->sheet, output);
        output_finish(output, &error);
    }
    if (error && path)
        unlink(path);
    if (error)
        dialog_error(view->tui, &error);
    else
        tui_notice(view->tui, "Wrote %s", path);
}

static bool has_warnings(const View *view, int key)
{
    return view->tui->warnings && view->tui->warnings->len;
}

static void show_warnings(View *view, int key)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < view->tui->warnings->len; i++)
        g_string_append_printf(text, "%s%s", i ? "\n\n" : "",
                               (const char *)g_ptr_array_index(view->tui->warnings, i));
    dialog_message(view->tui, "Warnings", text->str);
}

const Binding common_bindings[] = {
    {{'h', PRESS_HELP}, "h F1", "this help", "help", .run = show_help},
    {{'?'}, "?", "this help too", .run = show_help},
    {{'q', PRESS_ESCAPE, PRESS_BACKSPACE},
     "q Esc",
     "close the view; Esc first undoes a zoom or a jump",
     "close",
     .run = go_back},
    {{'W'}, "W", "show the warnings", "warnings", show_warnings, has_warnings},
    {{'<', '>'},
     "< >",
     "sort by the column to the left or right",
     .run = sort_by_neighbour,
     .is_offered = can_sort},
    {{'Z'}, "Z", "pause or resume a live view", "pause", feed_toggle_pause, feed_can_pause},
    {{'X'}, "X", "show or hide columns", NULL, choose_columns, has_columns},
    {{PRESS_CONTROL('f'), '/'}, "Ctrl-F", "search", .run = search},
    {{'n', 'N'}, "n N", "the next or the previous match", .run = search},
    {{'P'}, "P", "write the view to a new file", .run = write_to_file},
    {.label = NULL},
};
