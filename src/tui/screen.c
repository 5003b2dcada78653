#include "tui/screen.h"

#include "base/ending.h"
#include "base/error.h"
#include "base/file_watch.h"
#include "base/text.h"

#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <term.h>
#include <unistd.h>

enum { ESCAPE_DELAY = 25, DEFAULT_COLOUR = -1 };

struct Screen {
    SCREEN *curses;
    FILE *keyboard; /* standard input may be the recording */
    attr_t looks[STYLES];
};

/* curses itself looks after SIGTSTP and SIGWINCH, and base/file_watch.h after crashes. */
static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

StyledLine styled_line_new(void)
{
    return (StyledLine){g_string_new(NULL), g_byte_array_new(), 0};
}

void styled_line_clear(StyledLine *line)
{
    g_string_free(line->text, TRUE);
    g_byte_array_unref(line->styles);
}

void styled_line_empty(StyledLine *line)
{
    g_string_truncate(line->text, 0);
    line->width = 0;
}

static void style_from(StyledLine *line, size_t start, Style style)
{
    g_byte_array_set_size(line->styles, line->text->len + 1);
    memset(line->styles->data + start, style, line->text->len - start);
    line->width += text_width(line->text->str + start, line->text->len - start);
}

void styled_line_add(StyledLine *line, const char *printable, Style style)
{
    const size_t start = line->text->len;
    g_string_append(line->text, printable);
    style_from(line, start, style);
}

void styled_line_pad(StyledLine *line, size_t width, Style style)
{
    const size_t start = line->text->len;
    text_append_repeated(line->text, ' ', width - MIN(width, line->width));
    style_from(line, start, style);
}

static FILE *open_keyboard(void)
{
    return isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
}

static void close_keyboard(FILE *keyboard)
{
    if (keyboard && keyboard != stdin)
        (void)fclose(keyboard);
}

static bool can_move_cursor(void)
{
    int reason;
    if (setupterm(NULL, STDOUT_FILENO, &reason) != OK)
        return false;
    const bool can = tigetstr("cup");
    del_curterm(cur_term);
    return can;
}

bool screen_is_possible(void)
{
    if (!isatty(STDOUT_FILENO) || !can_move_cursor())
        return false;
    FILE *keyboard = open_keyboard();
    close_keyboard(keyboard);
    return keyboard;
}

static short colour_named(const char *name)
{
    static const char *const names[] = {"black", "red",     "green", "yellow",
                                        "blue",  "magenta", "cyan",  "white"};
    for (size_t i = 0; name && i < G_N_ELEMENTS(names); i++)
        if (strcasestr(name, names[i]))
            return (short)i;
    return name && strcasestr(name, "gray") ? COLOR_WHITE : DEFAULT_COLOUR;
}

static void give_colour(Screen *screen, Style style, const char *setting, const char *otherwise)
{
    g_auto(GStrv) names = g_strsplit(setting && *setting ? setting : otherwise, ",", 2);
    const short text = colour_named(names[0]), ground = colour_named(names[1]);
    init_pair((short)(style + 1), text, ground);
    /* A bar or a selection without a background of its own must still stand out. */
    screen->looks[style] =
        COLOR_PAIR(style + 1) | (screen->looks[style] & (ground == DEFAULT_COLOUR ? ~A_NORMAL : ~A_REVERSE));
}

static void choose_looks(Screen *screen, const Palette *palette)
{
    const attr_t plain[STYLES] = {[STYLE_BAR] = A_REVERSE,
                                  [STYLE_TITLE] = A_BOLD,
                                  [STYLE_SELECTED] = A_REVERSE,
                                  [STYLE_HOT] = A_BOLD,
                                  [STYLE_FAINT] = A_DIM,
                                  [STYLE_SOURCE] = A_BOLD,
                                  [STYLE_KEY] = A_REVERSE | A_BOLD,
                                  [STYLE_MORE] = A_BOLD,
                                  [STYLE_LESS] = A_BOLD};
    memcpy(screen->looks, plain, sizeof plain);
    const char *no_colour = g_getenv("NO_COLOR");
    if (!has_colors() || (no_colour && *no_colour) || start_color() == ERR)
        return;
    use_default_colors();
    give_colour(screen, STYLE_HOT, palette->hot, "red");
    give_colour(screen, STYLE_WARM, palette->warm, "green");
    give_colour(screen, STYLE_MORE, palette->hot, "red");
    give_colour(screen, STYLE_LESS, NULL, "blue");
    give_colour(screen, STYLE_SOURCE, palette->source, "cyan");
    give_colour(screen, STYLE_PLAIN, palette->plain, "default");
    give_colour(screen, STYLE_SELECTED, palette->selected, "black, yellow");
    give_colour(screen, STYLE_BAR, palette->bar, "white, blue");
    give_colour(screen, STYLE_KEY, palette->bar, "yellow, blue");
}

static void restore(void *unused)
{
    endwin();
}

static void restore_and_die(int number)
{
    endwin(); /* NOLINT(bugprone-signal-handler): as curses' own handlers do */
    (void)raise(number);
}

/* A signal that the caller has chosen to ignore or to handle is left alone. */
static void swap_handlers(void (*from)(int), void (*to)(int))
{
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == from)
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = to, .sa_flags = SA_RESETHAND},
                      NULL);
    }
}

/* Terminals send these whatever their TERM says, as tmux does under TERM=xterm, or after a suspend. */
static void define_common_keys(void)
{
    static const struct {
        const char *sequence;
        int key;
    } keys[] = {{"\033[A", KEY_UP},     {"\033[B", KEY_DOWN},   {"\033[C", KEY_RIGHT}, {"\033[D", KEY_LEFT},
                {"\033[1~", KEY_HOME},  {"\033[H", KEY_HOME},   {"\033[4~", KEY_END},  {"\033[F", KEY_END},
                {"\033[5~", KEY_PPAGE}, {"\033[6~", KEY_NPAGE}, {"\033[Z", KEY_BTAB}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!key_defined(keys[i].sequence))
            define_key(keys[i].sequence, keys[i].key);
}

Screen *screen_open(const Palette *palette, GError **error)
{
    (void)setlocale(LC_CTYPE, "");
    FILE *keyboard = open_keyboard();
    if (!keyboard) {
        fail(error, "cannot read keys from /dev/tty: %s; add --stdio for text", g_strerror(errno));
        return NULL;
    }
    swap_handlers(SIG_DFL, restore_and_die);
    Screen *screen = g_new0(Screen, 1);
    screen->keyboard = keyboard;
    screen->curses = newterm(NULL, stdout, keyboard);
    if (!screen->curses) {
        screen_close(screen);
        fail(error, "the terminal type '%s' is not known here; set TERM, or add --stdio for text",
             g_getenv("TERM"));
        return NULL;
    }
    ending_set_handover(restore, NULL);
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    define_common_keys();
    set_escdelay(ESCAPE_DELAY);
    curs_set(0);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    choose_looks(screen, palette);
    return screen;
}

void screen_close(Screen *screen)
{
    if (screen->curses) {
        ending_set_handover(NULL, NULL);
        endwin();
        delscreen(screen->curses);
    }
    swap_handlers(restore_and_die, SIG_DFL);
    close_keyboard(screen->keyboard);
    g_free(screen);
}

int screen_width(const Screen *screen)
{
    return COLS;
}

int screen_height(const Screen *screen)
{
    return LINES;
}

void screen_put(Screen *screen, int x, int y, int width, const StyledLine *line, size_t skip, Style fill)
{
    attrset(screen->looks[fill]);
    for (int i = 0; i < width; i++)
        mvaddch(y, x + i, ' ');
    size_t cell = 0;
    for (const char *at = line->text->str; *at; at = g_utf8_next_char(at)) {
        const size_t cells = text_width(at, g_utf8_next_char(at) - at);
        if (cell + cells > skip + (size_t)MAX(width, 0))
            break;
        const wchar_t character = (wchar_t)g_utf8_get_char(at);
        attrset(screen->looks[fill == STYLE_SELECTED ? fill : line->styles->data[at - line->text->str]]);
        if (cell >= skip)
            mvaddnwstr(y, x + (int)(cell - skip), wcwidth(character) < 0 ? L"?" : &character, 1);
        cell += cells;
    }
}

void screen_put_text(Screen *screen, int x, int y, int width, const char *printable, Style style)
{
    g_auto(StyledLine) line = styled_line_new();
    styled_line_add(&line, printable, style);
    screen_put(screen, x, y, width, &line, 0, style);
}

void screen_erase(Screen *screen)
{
    erase();
}

void screen_show(Screen *screen)
{
    file_watch_check();
    refresh();
}

static Press read_mouse(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (Press){.key = PRESS_NOTHING};
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return (Press){.key = event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP : PRESS_WHEEL_DOWN};
    return (Press){event.bstate & BUTTON1_PRESSED ? PRESS_CLICK : PRESS_NOTHING, event.x, event.y};
}

/* After an escape: drops the rest of an unknown key's sequence, whose characters are not commands. */
static bool skip_sequence(void)
{
    timeout(0);
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return false;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return true;
}

Press screen_read(Screen *screen, int milliseconds)
{
    static const int special[][2] = {
        {KEY_UP, PRESS_UP},       {KEY_DOWN, PRESS_DOWN},     {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT}, {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN},
        {KEY_HOME, PRESS_HOME},   {KEY_END, PRESS_END},       {KEY_BTAB, PRESS_BACK_TAB},
        {KEY_F(1), PRESS_HELP},   {KEY_ENTER, PRESS_ENTER},   {KEY_BACKSPACE, PRESS_BACKSPACE},
    };
    wint_t key;
    screen_show(screen);
    timeout(milliseconds);
    const int kind = get_wch(&key);
    if (kind == ERR) {
        struct pollfd keyboard = {.fd = fileno(screen->keyboard), .events = POLLIN};
        return (Press){.key = poll(&keyboard, 1, 0) == 1 && keyboard.revents & (POLLHUP | POLLERR)
                                  ? PRESS_HANG_UP
                                  : PRESS_NOTHING};
    }
    if (kind == OK && key == PRESS_ESCAPE && skip_sequence())
        return (Press){.key = PRESS_NOTHING};
    if (kind == OK && key == PRESS_CONTROL('l'))
        clearok(curscr, TRUE);
    if (kind == OK)
        return (Press){.key = key == '\b' || key == 0x7f ? PRESS_BACKSPACE : (int)key};
    for (size_t i = 0; i < G_N_ELEMENTS(special); i++)
        if (special[i][0] == (int)key)
            return (Press){.key = special[i][1]};
    return key == KEY_MOUSE ? read_mouse() : (Press){.key = PRESS_NOTHING};
}
