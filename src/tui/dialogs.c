#include "tui/dialogs.h"

#include "base/text.h"

enum { MARGIN = 2, WIDEST_CHARACTER = 2, WIDEST_TEXT = 96, PROMPT_WIDTH = 60 };

/* Draws an empty box over the view, and returns its inside. */
static Area draw_box(Tui *tui, const char *title, const char *footer, size_t width, size_t height)
{
    Screen *screen = tui->screen;
    g_autoptr(GString) heading = g_string_new(" ");
    text_append_printable(heading, title);
    width = MAX(MAX(width, strlen(footer)), text_width(heading->str, heading->len));
    Area box = {.width = MIN((int)width + 2 * MARGIN, screen_width(screen)),
                .height = MIN((int)height + 2, screen_height(screen))};
    box.x = (screen_width(screen) - box.width) / 2;
    box.y = (screen_height(screen) - box.height) / 2;
    tui_draw(tui);
    for (int y = 0; y < box.height; y++) {
        screen_put_text(screen, box.x, box.y + y, box.width,
                        !y                    ? heading->str
                        : y + 1 == box.height ? footer
                                              : "",
                        STYLE_BAR);
        if (y && y + 1 < box.height)
            screen_put_text(screen, box.x + 1, box.y + y, box.width - 2, "", STYLE_PLAIN);
    }
    return (Area){box.x + MARGIN, box.y + 1, MAX(box.width - 2 * MARGIN, 1), MAX(box.height - 2, 1)};
}

static void write_item(void *items, size_t row, size_t column, Cell *cell)
{
    text_append_printable(cell->text, g_ptr_array_index((const GPtrArray *)items, row));
}

static bool closes(Tui *tui, int key)
{
    tui->is_ending |= key == PRESS_HANG_UP;
    return key == PRESS_ESCAPE || key == PRESS_HANG_UP;
}

/* A text is a menu whose selection is not shown, and keeps to the page. */
typedef enum { LIST_TEXT, LIST_MENU, LIST_KEYS } ListKind;

static size_t widest_item(const GPtrArray *items)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t width = 0;
    for (size_t i = 0; i < items->len; i++) {
        text_append_printable(g_string_truncate(text, 0), g_ptr_array_index(items, i));
        width = MAX(width, text_width(text->str, text->len));
    }
    return width;
}

/* Returns the item that a key or a click chooses, or -1. */
static int chosen_item(const Sheet *sheet, const GPtrArray *items, ListKind kind, Press press)
{
    size_t row = sheet->selected;
    if (press.key == PRESS_ENTER || (press.key == PRESS_CLICK && sheet_row_at(sheet, press, &row)))
        return items->len ? (int)row : -1;
    for (size_t i = 0; kind == LIST_KEYS && i < items->len; i++) {
        const char *item = g_ptr_array_index(items, i);
        if (item[0] == press.key && item[1] == ' ')
            return (int)i;
    }
    return -1;
}

static const char *list_footer(const Tui *tui, const GPtrArray *items, ListKind kind)
{
    if (kind != LIST_TEXT)
        return " Enter choose  Esc close";
    return (int)items->len + 2 > screen_height(tui->screen) ? " Down more  Esc close" : " Esc close";
}

static int run_list(Tui *tui, const char *title, const GPtrArray *items, size_t selected, ListKind kind)
{
    Sheet sheet = sheet_new(write_item, (void *)items);
    sheet_add_column(&sheet, "", NULL, false);
    sheet_set_rows(&sheet, items->len, selected);
    sheet.top = 0;
    sheet.hides_selection = kind == LIST_TEXT;
    const size_t width = widest_item(items);
    int chosen = -1;
    for (bool is_open = true; is_open && chosen < 0;) {
        sheet_draw(&sheet, tui->screen,
                   draw_box(tui, title, list_footer(tui, items, kind), width, items->len));
        const Press press = screen_read(tui->screen, -1);
        chosen = chosen_item(&sheet, items, kind, press);
        is_open = !(press.key == PRESS_ENTER || press.key == PRESS_CLICK || press.key == 'q' ||
                    closes(tui, press.key));
        sheet_move(&sheet, press.key);
    }
    sheet_clear(&sheet);
    return chosen;
}

int dialog_menu(Tui *tui, const char *title, const GPtrArray *items, size_t selected)
{
    return run_list(tui, title, items, selected, LIST_MENU);
}

int dialog_menu_of_keys(Tui *tui, const char *title, const GPtrArray *items)
{
    return run_list(tui, title, items, 0, LIST_KEYS);
}

void add_wrapped_lines(GPtrArray *lines, const char *line, size_t width)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    text_append_printable(printable, line);
    const char *rest = printable->str;
    for (const char *limit; *(limit = rest + text_fit(rest, width));) {
        const char *end = limit;
        while (end > rest && *end != ' ')
            end--;
        end = end > rest ? end : limit;
        g_ptr_array_add(lines, g_strndup(rest, end - rest));
        rest = end + (*end == ' ');
    }
    g_ptr_array_add(lines, g_strdup(rest));
}

void dialog_message(Tui *tui, const char *title, const char *text)
{
    g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (char **paragraph = paragraphs; *paragraph; paragraph++)
        add_wrapped_lines(lines, *paragraph,
                          CLAMP(screen_width(tui->screen) - 2 * MARGIN, WIDEST_CHARACTER, WIDEST_TEXT));
    run_list(tui, title, lines, 0, LIST_TEXT);
}

void dialog_error(Tui *tui, GError **error)
{
    dialog_message(tui, "Error", (*error)->message);
    g_clear_error(error);
}

char *dialog_prompt(Tui *tui, const char *title, const char *text)
{
    g_autoptr(GString) typed = g_string_new(NULL);
    text_append_printable(typed, text ? text : "");
    g_auto(StyledLine) line = styled_line_new();
    /* As in a form, typing replaces what was there, and Backspace edits it. */
    for (bool is_untouched = true;;) {
        const Area inside = draw_box(tui, title, " Enter accept  Esc cancel  Ctrl-U clear", PROMPT_WIDTH, 1);
        styled_line_empty(&line);
        styled_line_add(&line, typed->str, is_untouched ? STYLE_SELECTED : STYLE_PLAIN);
        styled_line_add(&line, "_", STYLE_TITLE);
        screen_put(tui->screen, inside.x, inside.y, inside.width, &line,
                   line.width - MIN(line.width, (size_t)inside.width), STYLE_PLAIN);
        const int key = screen_read(tui->screen, -1).key;
        const bool is_character = key < PRESS_UP && g_unichar_isprint(key);
        if (key == PRESS_ENTER || closes(tui, key))
            return key == PRESS_ENTER ? g_strdup(g_strstrip(typed->str)) : NULL;
        if (key == PRESS_CONTROL('u') || (is_character && is_untouched))
            g_string_truncate(typed, 0);
        if (key == PRESS_BACKSPACE && typed->len)
            g_string_truncate(typed, g_utf8_prev_char(typed->str + typed->len) - typed->str);
        if (is_character)
            g_string_append_unichar(typed, key);
        is_untouched &= key == PRESS_NOTHING;
    }
}
