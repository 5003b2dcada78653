#include "tui/view.h"

#include "base/text.h"
#include "tui/dialogs.h"
#include "tui/live.h"

#include <pthread.h>

enum { PROGRESS_DELAY = 200000, SHORTEST_NAME = 20 };

static View *top_view(const Tui *tui)
{
    return tui->views->len ? g_ptr_array_index(tui->views, tui->views->len - 1) : NULL;
}

static void show_progress(void *view, const char *stage, uint64_t done, uint64_t total)
{
    Tui *tui = view;
    if (!pthread_equal(pthread_self(), tui->thread) || g_get_monotonic_time() < tui->next_progress)
        return;
    tui->next_progress = g_get_monotonic_time() + PROGRESS_DELAY / 2;
    g_autofree char *text =
        total ? g_strdup_printf("%s: %d%%", stage, (int)(100 * MIN(done, total) / total)) : g_strdup(stage);
    screen_put_text(tui->screen, 0, screen_height(tui->screen) - 1, screen_width(tui->screen), text,
                    STYLE_BAR);
    screen_show(tui->screen);
}

Tui *tui_open(Explorer *explorer, const TuiOptions *options, GError **error)
{
    Screen *screen = screen_open(&options->palette, error);
    if (!screen)
        return NULL;
    Tui *tui = g_new(Tui, 1);
    *tui = (Tui){screen,
                 explorer,
                 *options,
                 g_ptr_array_new(),
                 .thread = pthread_self(),
                 .next_progress = g_get_monotonic_time() + PROGRESS_DELAY,
                 .outer_progress = explorer->progress};
    explorer->progress = (Progress){show_progress, tui};
    binary_store_set_progress(explorer->binaries, explorer->progress);
    return tui;
}

void tui_close(Tui *tui)
{
    screen_close(tui->screen);
    while (top_view(tui))
        view_close(top_view(tui));
    tui->explorer->progress = tui->outer_progress;
    binary_store_set_progress(tui->explorer->binaries, tui->outer_progress);
    g_ptr_array_unref(tui->views);
    g_free(tui->notice);
    g_free(tui->search);
    g_free(tui);
}

void *view_open(Tui *tui, size_t size, const ViewKind *kind, CellWriter *write_cell)
{
    View *view = g_malloc0(size);
    *view = (View){kind,
                   tui,
                   g_string_new(NULL),
                   g_string_new(NULL),
                   .sheet = sheet_new(write_cell, view),
                   .round = tui->explorer->recording->live.round};
    view->sheet.hides_titles = tui->options.shows_titles == SWITCH_OFF;
    g_ptr_array_add(tui->views, view);
    return view;
}

void view_close(View *view)
{
    g_ptr_array_remove(view->tui->views, view);
    view->kind->free(view);
    sheet_clear(&view->sheet);
    g_string_free(view->title, TRUE);
    g_string_free(view->trail, TRUE);
    g_free(view);
}

void tui_notice(Tui *tui, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(tui->notice);
    tui->notice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tui->notice_wraps = false;
}

void tui_warn(Tui *tui, const char *text)
{
    tui_notice(tui, "%s", text);
    tui->notice_wraps = true;
}

static void draw_text(const Tui *tui, int y, const char *text, Style style)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    text_append_printable(printable, text);
    screen_put_text(tui->screen, 0, y, screen_width(tui->screen), printable->str, style);
}

static void draw_title(const Tui *tui, const View *view)
{
    g_autoptr(GString) title = g_string_new(NULL), figures = g_string_new(NULL);
    if (tui->feed)
        g_string_printf(title, "[%s] ", feed_status(tui->feed, view));
    if (!view->kind->compares && ((const View *)tui->views->pdata[0])->kind->compares)
        g_string_assign(title, "[AFTER] ");
    const size_t start = title->len, width = screen_width(tui->screen);
    text_make_printable(g_string_append_len(title, view->title->str, (gssize)view->title_figures), start);
    text_append_printable(figures, view->title->str + view->title_figures);
    const size_t room =
        MAX(width - MIN(width, text_width(figures->str, figures->len)), start + SHORTEST_NAME);
    if (text_width(title->str, title->len) > room)
        g_string_append_c(g_string_truncate(title, text_fit(title->str, room - 1)), '~');
    screen_put_text(tui->screen, 0, 0, (int)width, g_string_append(title, figures->str)->str, STYLE_BAR);
}

/* Help and the way back come first, so that a narrow footer still has them. */
static void draw_footer(const Tui *tui, const View *view)
{
    g_auto(StyledLine) line = styled_line_new();
    const Binding *const tables[] = {common_bindings, view->kind->bindings};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const Binding *binding = tables[i]; binding->label; binding++) {
            g_autofree char *key = g_strndup(binding->label, strcspn(binding->label, " "));
            g_autofree char *hint = g_strconcat(" ", binding->hint, "  ", NULL);
            if (!binding->hint || (binding->is_offered && !binding->is_offered(view, binding->keys[0])) ||
                line.width + strlen(key) + strlen(hint) - 2 > (size_t)screen_width(tui->screen))
                continue;
            styled_line_add(&line, key, STYLE_KEY);
            styled_line_add(&line, hint, STYLE_BAR);
        }
    }
    screen_put(tui->screen, 0, screen_height(tui->screen) - 1, screen_width(tui->screen), &line, 0,
               STYLE_BAR);
}

void tui_draw(Tui *tui)
{
    View *view = top_view(tui);
    screen_erase(tui->screen);
    if (!view)
        return;
    g_autoptr(GPtrArray) notice = g_ptr_array_new_with_free_func(g_free);
    if (tui->notice && tui->notice_wraps)
        add_wrapped_lines(notice, tui->notice, MAX(screen_width(tui->screen), 2));
    else if (tui->notice)
        g_ptr_array_add(notice, g_strdup(tui->notice));
    const int height = screen_height(tui->screen), first = view->trail->len ? 2 : 1,
              last = height - MAX(MIN((int)notice->len, height / 4), 1);
    const Area area = {0, first, screen_width(tui->screen), MAX(last - first, 1)};
    draw_title(tui, view);
    draw_text(tui, 1, view->trail->str, STYLE_SOURCE);
    if (view->kind->draw)
        view->kind->draw(view, area);
    else
        sheet_draw(&view->sheet, tui->screen, area);
    for (int y = last; tui->notice && y < height; y++)
        draw_text(tui, y, notice->pdata[y - last], STYLE_BAR);
    if (!tui->notice)
        draw_footer(tui, view);
}

static bool run_binding(View *view, const Binding *bindings, int key)
{
    for (const Binding *binding = bindings; binding->label; binding++) {
        for (size_t i = 0; i < G_N_ELEMENTS(binding->keys) && binding->keys[i]; i++) {
            /* A binding of 0 stands for all ten digits. */
            if (binding->keys[i] != key && !(binding->keys[i] == '0' && key >= '0' && key <= '9'))
                continue;
            if (binding->is_offered && !binding->is_offered(view, key))
                tui_notice(view->tui, "Not here: %s", binding->help);
            else
                binding->run(view, key);
            return true;
        }
    }
    return false;
}

/* A click selects a row or sorts by a title. On the selected row it is Enter. */
static void handle_click(View *view, Press click)
{
    size_t row;
    if (view->kind->click)
        view->kind->click(view, click);
    else if (sheet_title_at(&view->sheet, click) != NO_COLUMN && view->kind->sort)
        view->kind->sort(view, sheet_title_at(&view->sheet, click));
    else if (sheet_row_at(&view->sheet, click, &row) && row == view->sheet.selected)
        run_binding(view, view->kind->bindings, PRESS_ENTER);
    else if (sheet_row_at(&view->sheet, click, &row))
        view->sheet.selected = row;
}

/* A live view's work would be lost at its next refresh. */
static bool may_prepare(const View *view)
{
    return view->kind->prepare && !view->tui->feed;
}

void tui_run(Tui *tui)
{
    enum { PAUSE_MILLISECONDS = 50 };
    bool is_prepared = false;
    for (View *view; !tui->is_ending && (view = top_view(tui));) {
        const int patience = tui->feed ? feed_update(tui, view) : -1;
        tui_draw(tui);
        const bool prepares = !is_prepared && may_prepare(view);
        const Press press = screen_read(tui->screen, prepares ? PAUSE_MILLISECONDS : patience);
        is_prepared = press.key == PRESS_NOTHING;
        if (prepares && is_prepared)
            view->kind->prepare(view);
        tui->next_progress = g_get_monotonic_time() + PROGRESS_DELAY;
        tui->is_ending |= press.key == PRESS_HANG_UP;
        if (press.key == PRESS_NOTHING)
            continue;
        g_clear_pointer(&tui->notice, g_free);
        if (press.key == PRESS_CLICK)
            handle_click(view, press);
        else if (!run_binding(view, view->kind->bindings, press.key) &&
                 !run_binding(view, common_bindings, press.key))
            sheet_move(&view->sheet, press.key);
    }
}
