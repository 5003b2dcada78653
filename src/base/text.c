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

void text_append_printable(GString *to, const char *text)
{
    while (*text) {
        const char *end = text;
        while (*end >= ' ' && *end <= '~')
            end++;
        if (end == text && is_harmless(g_utf8_get_char_validated(text, -1)))
            end = g_utf8_next_char(text);
        if (end == text) {
            g_string_append(to, "\\x");
            text_append_hex(to, (uint8_t)*end++, 2);
        } else {
            g_string_append_len(to, text, end - text);
        }
        text = end;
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

void text_append_repeated(GString *to, char character, size_t count)
{
    if (!count)
        return;
    g_string_set_size(to, to->len + count);
    memset(to->str + to->len - count, character, count);
}

void text_append_decimal(GString *to, uint64_t number)
{
    char digits[20], *start = digits + sizeof digits;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    g_string_append_len(to, start, digits + sizeof digits - start);
}

void text_append_hex(GString *to, uint64_t number, unsigned digits)
{
    digits = MAX(digits, (67 - (unsigned)__builtin_clzll(number | 1)) / 4);
    g_string_set_size(to, to->len + digits);
    for (char *at = to->str + to->len; digits--; number >>= 4)
        *--at = "0123456789abcdef"[number & 15];
}

void text_append_fixed(GString *to, double number, int decimals)
{
    const double rounded = fabs(number) * 100 + 0.5;
    const uint64_t hundredths = rounded < 1e9 ? (uint64_t)rounded : 0;
    const double fraction = rounded - (double)hundredths;
    /* printf is slow, but it alone knows which way a near tie goes. */
    if (decimals == 2 && fraction >= 1e-6 && fraction <= 1 - 1e-6) {
        if (signbit(number))
            g_string_append_c(to, '-');
        text_append_decimal(to, hundredths / 100);
        const char digits[] = {'.', (char)('0' + hundredths / 10 % 10), (char)('0' + hundredths % 10)};
        g_string_append_len(to, digits, sizeof digits);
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
    bool plain = true;
    for (size_t i = start; i < text->len; i++)
        plain &= text->str[i] >= ' ' && text->str[i] <= '~';
    if (plain)
        return;
    g_autofree char *raw = g_strdup(text->str + start);
    text_append_printable(g_string_truncate(text, start), raw);
}
