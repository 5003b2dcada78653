/* The terminal: taking it over and giving it back, drawing lines of text, and reading keys. Nothing else
 * knows of curses. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Each has a look that works without colour. */
typedef enum {
    STYLE_PLAIN,
    STYLE_BAR, /* the title and the footer */
    STYLE_TITLE,
    STYLE_SELECTED,
    STYLE_HOT,
    STYLE_WARM,
    STYLE_FAINT,
    STYLE_SOURCE,
    STYLE_MORE, /* in a diff; a sign says the same */
    STYLE_LESS,
    STYLE_KEY, /* a key's name within a bar */
    STYLES
} Style;

/* Keys are Unicode characters, or these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 27,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_BACK_TAB,
    PRESS_BACKSPACE,
    PRESS_HELP,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_NOTHING, /* the time ran out, or the size changed */
    PRESS_HANG_UP, /* no more keys will come */
};

#define PRESS_CONTROL(letter) ((letter)&0x1f)

typedef struct {
    int key;
    int x, y; /* of a click */
} Press;

/* A line of printable text in several styles. */
typedef struct {
    GString *text;
    GByteArray *styles; /* one for each byte */
    size_t width;
} StyledLine;

StyledLine styled_line_new(void);
void styled_line_clear(StyledLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StyledLine, styled_line_clear)

void styled_line_empty(StyledLine *line);
void styled_line_add(StyledLine *line, const char *printable, Style style);
void styled_line_pad(StyledLine *line, size_t width, Style style);

/* As perf's colors.* settings give them ("red, default"); NULL for the default. */
typedef struct {
    const char *hot, *warm, *plain, *selected, *source, *bar;
} Palette;

typedef struct Screen Screen;

/* Whether standard output is a terminal that can show a full screen, and keys can be read. */
bool screen_is_possible(void);

Screen *screen_open(const Palette *palette, GError **error);
void screen_close(Screen *screen);

int screen_width(const Screen *screen);
int screen_height(const Screen *screen);

typedef struct {
    int x, y, width, height;
} Area;

/* Fills `width` cells from (x, y) with the line, less its first `skip` cells. `fill` is the style of the
 * cells after it; STYLE_SELECTED covers the line's own styles too. */
void screen_put(Screen *screen, int x, int y, int width, const StyledLine *line, size_t skip, Style fill);
void screen_put_text(Screen *screen, int x, int y, int width, const char *printable, Style style);

void screen_erase(Screen *screen);
void screen_show(Screen *screen);

/* Shows what was drawn, and waits: for ever if `milliseconds` is negative. */
Press screen_read(Screen *screen, int milliseconds);

static inline Style style_of_percent(double percent)
{
    if (percent >= 5)
        return STYLE_HOT;
    return percent > 0.5 ? STYLE_WARM : STYLE_PLAIN;
}

/* Of a change in a diff: positive for a significant rise, and negative for a fall. */
static inline Style style_of_trend(int trend)
{
    if (!trend)
        return STYLE_FAINT;
    return trend > 0 ? STYLE_MORE : STYLE_LESS;
}
