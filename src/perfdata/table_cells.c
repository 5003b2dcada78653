#include "perfdata/table_cells.h"

#include "base/text.h"

enum { MOST_QUOTED_BYTES = 40 };

static Bytes between(const uint8_t *start, const uint8_t *end)
{
    return (Bytes){start, end - start};
}

static const uint8_t *find_or_end(const uint8_t *at, const uint8_t *end, char character)
{
    const uint8_t *found = at < end ? memchr(at, character, end - at) : NULL;
    return found ? found : end;
}

static const uint8_t *skip_spaces(const uint8_t *at, const uint8_t *end)
{
    while (at < end && *at == ' ')
        at++;
    return at;
}

static Bytes trimmed(const uint8_t *start, const uint8_t *end)
{
    start = skip_spaces(start, end);
    while (end > start && end[-1] == ' ')
        end--;
    return between(start, end);
}

Bytes take_line(Bytes *rest)
{
    const uint8_t *start = rest->data, *limit = start + rest->size, *end = find_or_end(start, limit, '\n');
    *rest = between(end + (end < limit), limit);
    if (end - start >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (end > start && end[-1] == '\r')
        end--;
    return between(start, end);
}

bool line_is_blank(Bytes line)
{
    for (size_t i = 0; i < line.size; i++)
        if (!line.data[i] || !strchr(" \t,;\"", line.data[i]))
            return false;
    return true;
}

/* Returns where the cell ends, or NULL if it only happens to start with a quote. */
static const uint8_t *take_quoted(const uint8_t *at, const uint8_t *end, char separator, GString *to)
{
    for (;;) {
        const uint8_t *quote = find_or_end(at + 1, end, '"');
        if (quote == end || (separator == '\t' && memchr(at, '\t', quote - at)))
            return NULL;
        g_string_append_len(to, (const char *)at + 1, quote - at - 1);
        at = quote + 1;
        if (at == end || *at != '"')
            break;
        g_string_append_c(to, '"');
    }
    at = skip_spaces(at, end);
    return at == end || *at == (uint8_t)separator ? at : NULL;
}

void split_cells(Bytes line, char separator, GArray *cells, GString *scratch)
{
    /* With room for the whole line, it does not move. */
    g_string_truncate(g_string_set_size(scratch, line.size), 0);
    g_array_set_size(cells, 0);
    for (const uint8_t *at = line.data, *end = at + line.size;; at++) {
        const size_t used = scratch->len;
        const uint8_t *start = skip_spaces(at, end), *copy = (const uint8_t *)scratch->str;
        Bytes cell;
        if (start < end && *start == '"' && (at = take_quoted(start, end, separator, scratch))) {
            cell = trimmed(copy + used, copy + scratch->len);
        } else {
            g_string_truncate(scratch, used);
            at = find_or_end(start, end, separator);
            cell = trimmed(start, at);
        }
        if (cell.size == 2 && memcmp(cell.data, "\\N", 2) == 0) /* a database's NULL */
            cell.size = 0;
        g_array_append_val(cells, cell);
        if (at == end)
            return;
    }
}

bool fail_at_text(GError **error, Bytes text, const char *complaint)
{
    g_autofree char *start = g_strndup((const char *)text.data, MIN(text.size, MOST_QUOTED_BYTES));
    g_autoptr(GString) shown = g_string_new(NULL);
    text_append_printable(shown, start);
    return fail(error, "\"%s%s\" %s", shown->str, text.size > MOST_QUOTED_BYTES ? "..." : "", complaint);
}

/* A quote is escaped if an odd number of backslashes stand before it. */
static const uint8_t *closing_quote(const uint8_t *opening, const uint8_t *end)
{
    for (const uint8_t *at = opening;;) {
        at = find_or_end(at + 1, end, '\'');
        const uint8_t *run = at;
        while (run[-1] == '\\')
            run--;
        if (at == end || (at - run) % 2 == 0)
            return at;
    }
}

bool split_list(Bytes cell, bool has_texts, GArray *items, GError **error)
{
    g_array_set_size(items, 0);
    if (!cell.size)
        return true;
    if (cell.size < 2 || cell.data[0] != '[' || cell.data[cell.size - 1] != ']')
        return fail_at_text(error, cell, "is not a list in [ ], or is cut short");
    const uint8_t *end = cell.data + cell.size - 1;
    for (const uint8_t *at = skip_spaces(cell.data + 1, end); at < end; at = skip_spaces(at + 1, end)) {
        const uint8_t *start = at;
        Bytes item;
        if (has_texts) {
            if (*start != '\'' || (at = closing_quote(start, end)) == end)
                return fail_at_text(error, between(start, end), "is not a text in single quotes");
            item = between(start + 1, at);
            at = skip_spaces(at + 1, end);
            if (at < end && *at != ',')
                return fail_at_text(error, between(at, end), "needs a comma before it");
        } else {
            at = find_or_end(start, end, ',');
            item = trimmed(start, at);
        }
        if (items->len == TABLE_MOST_FRAMES)
            return fail(error, "it has more than %d items, which is the limit", TABLE_MOST_FRAMES);
        g_array_append_val(items, item);
    }
    return true;
}

bool parse_number(Bytes text, uint64_t most, uint64_t *number, GError **error)
{
    size_t digits = 0;
    bool overflows = false;
    for (*number = 0; digits < text.size && g_ascii_isdigit(text.data[digits]); digits++)
        overflows |= __builtin_mul_overflow(*number, 10, number) ||
                     __builtin_add_overflow(*number, text.data[digits] - '0', number);
    if (!digits || digits < text.size)
        return fail_at_text(
            error, text,
            "is not a whole number in plain digits; in a spreadsheet, import the column as text");
    if (!overflows && *number <= most)
        return true;
    g_autofree char *complaint = g_strdup_printf("is above %" G_GUINT64_FORMAT ", which is the limit", most);
    return fail_at_text(error, text, complaint);
}

bool parse_text(Bytes text, GString *to, GError **error)
{
    static const char letters[] = "0abfnrtv", meanings[] = "\0\a\b\f\n\r\t\v";
    g_string_truncate(to, 0);
    for (const uint8_t *at = text.data, *end = at + text.size; at < end; at++) {
        char character = (char)*at;
        if (character == '\\') {
            if (++at == end ||
                (*at == 'x' && (end - at < 3 || !g_ascii_isxdigit(at[1]) || !g_ascii_isxdigit(at[2]))))
                return fail_at_text(error, text, "has an unfinished escape; write a backslash twice");
            const char *letter = *at ? strchr(letters, *at) : NULL;
            character = *(letter ? &meanings[letter - letters] : (const char *)at);
            if (*at == 'x') {
                character =
                    (char)(g_ascii_xdigit_value((char)at[1]) << 4 | g_ascii_xdigit_value((char)at[2]));
                at += 2;
            }
        }
        if (!character)
            return fail_at_text(error, text, "has a zero byte");
        g_string_append_c(to, character);
    }
    return true;
}
