/* Building text quickly, and keeping text from recordings and binaries harmless. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

/* Lengthens a text, and returns the part that the caller must fill. GLib's own calls cost several times more.
 */
static inline char *text_extend(GString *text, size_t count)
{
    const size_t length = text->len + count;
    if (G_LIKELY(length < text->allocated_len))
        text->str[text->len = length] = '\0';
    else
        g_string_set_size(text, length);
    return text->str + length - count;
}

static inline GString *text_append(GString *to, const char *text, size_t length)
{
    memcpy(text_extend(to, length), text, length);
    return to;
}

static inline void text_append_repeated(GString *to, char character, size_t count)
{
    if (count)
        memset(text_extend(to, count), character, count);
}

/* Control characters and bytes that are not UTF-8 become escapes such as \x1b. */
void text_append_printable(GString *to, const char *text);

/* The same, for what `text` already holds from `start` on. */
void text_make_printable(GString *text, size_t start);

/* The terminal cells that `length` bytes of printable text take. */
size_t text_width(const char *text, size_t length);

/* How many bytes from the start of printable text fit into `cells`. */
size_t text_fit(const char *text, size_t cells);

/* Right-aligns what `text` holds from `start` on, in `width` bytes. */
void text_align(GString *text, size_t start, size_t width);

/* With `filler` before it, up to `width`. */
void text_append_padded(GString *to, uint64_t number, size_t width, char filler);

static inline void text_append_decimal(GString *to, uint64_t number)
{
    text_append_padded(to, number, 0, ' ');
}

/* Without a prefix, and padded with zeros to at least `digits`. */
void text_append_hex(GString *to, uint64_t number, unsigned digits);

void text_append_fixed(GString *to, double number, int decimals);

/* As printf's "%.2f" gives 100 * part / whole; 0.00 if `whole` is 0. */
void text_append_percent(GString *to, uint64_t part, uint64_t whole);
