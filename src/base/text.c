#include "base/text.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Besides controls: characters that reorder or break the line around them. */
static bool is_harmless(gunichar character)
{
    return g_unichar_validate(character) && !g_unichar_iscntrl(character) &&
           !(character >= 0x2028 && character <= 0x202e) && !(character >= 0x2066 && character <= 0x2069);
}

static bool is_plain(const char *text, size_t length)
{
    uint8_t others = 0;
    for (size_t i = 0; i < length; i++)
        others |= (uint8_t)(text[i] - ' ') > '~' - ' ';
    return !others;
}

void text_append_printable(GString *to, const char *text)
{
    const size_t length = strlen(text);
    if (is_plain(text, length)) {
        text_append(to, text, length);
        return;
    }
    while (*text) {
        if (is_harmless(g_utf8_get_char_validated(text, -1))) {
            text_append(to, text, g_utf8_next_char(text) - text);
            text = g_utf8_next_char(text);
        } else {
            text_append_hex(g_string_append(to, "\\x"), (uint8_t)*text++, 2);
        }
    }
}

size_t text_width(const char *text, size_t length)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= (uint8_t)text[i];
    if (bits < 0x80)
        return length;

    size_t width = 0;
    for (const char *end = text + length; text < end; text = g_utf8_next_char(text)) {
        const gunichar character = g_utf8_get_char(text);
        if (character < 0x80)
            width++;
        else if (!g_unichar_iszerowidth(character))
            width += 1 + g_unichar_iswide(character);
    }
    return width;
}

size_t text_fit(const char *text, size_t cells)
{
    const char *end = text;
    for (size_t used = 0; *end; end = g_utf8_next_char(end)) {
        used += text_width(end, g_utf8_next_char(end) - end);
        if (used > cells)
            break;
    }
    return end - text;
}

void text_align(GString *text, size_t start, size_t width)
{
    const size_t length = text->len - start;
    if (length >= width)
        return;
    text_extend(text, width - length);
    memmove(text->str + start + width - length, text->str + start, length);
    memset(text->str + start, ' ', width - length);
}

void text_append_padded(GString *to, uint64_t number, size_t width, char filler)
{
    size_t digits = 1;
    for (uint64_t power = 10; number >= power && ++digits < 20;)
        power *= 10;
    char *start = text_extend(to, MAX(digits, width)), *at = to->str + to->len;
    for (; digits--; number /= 10)
        *--at = (char)('0' + number % 10);
    while (at > start)
        *--at = filler;
}

void text_append_hex(GString *to, uint64_t number, unsigned digits)
{
    digits = MAX(digits, (67 - (unsigned)__builtin_clzll(number | 1)) / 4);
    for (char *at = text_extend(to, digits) + digits; digits--; number >>= 4)
        *--at = "0123456789abcdef"[number & 15];
}

void text_append_fixed(GString *to, double number, int decimals)
{
    const unsigned scale = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;
    const double rounded = fabs(number) * scale + 0.5;
    const unsigned steps = rounded < 1e9 ? (unsigned)rounded : 0;
    const double fraction = rounded - steps;
    /* printf is slow, but it alone knows which way a near tie goes. */
    if (decimals <= 2 && fraction >= 1e-6 && fraction <= 1 - 1e-6) {
        if (signbit(number))
            g_string_append_c(to, '-');
        text_append_decimal(to, steps / scale);
        if (decimals)
            text_append_padded(g_string_append_c(to, '.'), steps % scale, decimals, '0');
        return;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const char format[] = {'%', '.', (char)('0' + decimals), 'f', '\0'};
    g_string_append(to, g_ascii_formatd(text, sizeof text, format, number));
}

void text_append_percent(GString *to, uint64_t part, uint64_t whole)
{
    text_append_fixed(to, whole ? 100.0 * (double)part / (double)whole : 0, 2);
}

void text_make_printable(GString *text, size_t start)
{
    if (is_plain(text->str + start, text->len - start))
        return;
    g_autofree char *raw = g_strdup(text->str + start);
    text_append_printable(g_string_truncate(text, start), raw);
}
