#include "binary/source_text.h"

enum { MAX_LINE_CHARACTERS = 1000 };

#define UTF8_MARK "\xef\xbb\xbf"

/* NULL unless the text is UTF-16: it starts with a byte order mark, or with two ASCII characters. */
static char *from_utf16(Bytes bytes, gsize *size)
{
    if (bytes.size < 4)
        return NULL;
    const uint8_t *at = bytes.data;
    const bool is_little = (at[0] == 0xff && at[1] == 0xfe) || (at[0] && !at[1] && at[2] && !at[3]);
    const bool is_big = (at[0] == 0xfe && at[1] == 0xff) || (!at[0] && at[1] && !at[2] && at[3]);
    if (!is_little && !is_big)
        return NULL;
    gsize taken;
    return g_convert((const char *)at, (gssize)bytes.size, "UTF-8", is_big ? "UTF-16BE" : "UTF-16LE", &taken,
                     size, NULL);
}

/* A byte that is not UTF-8 is taken for Latin-1. */
static void decode_line(GString *line, const char *at, const char *end)
{
    g_string_truncate(line, 0);
    for (unsigned count = 0; at < end && count < MAX_LINE_CHARACTERS; count++) {
        if ((uint8_t)*at < 0x80) {
            g_string_append_c(line, *at && *at != '\f' ? *at : ' ');
            at++;
            continue;
        }
        const gunichar character = g_utf8_get_char_validated(at, end - at);
        const bool is_valid = g_unichar_validate(character);
        g_string_append_unichar(line, is_valid ? character : (uint8_t)*at);
        at = is_valid ? g_utf8_next_char(at) : at + 1;
    }
    if (at < end)
        g_string_append(line, "...");
}

GPtrArray *source_text_lines(Bytes bytes, GStringChunk *texts)
{
    GPtrArray *lines = g_ptr_array_new();
    if (!bytes.size)
        return lines;
    gsize size;
    g_autofree char *converted = from_utf16(bytes, &size);
    const char *at = converted ? converted : (const char *)bytes.data;
    const char *end = at + (converted ? size : bytes.size);
    if ((size_t)(end - at) >= strlen(UTF8_MARK) && memcmp(at, UTF8_MARK, strlen(UTF8_MARK)) == 0)
        at += strlen(UTF8_MARK);

    g_autoptr(GString) line = g_string_new(NULL);
    while (at < end) {
        const char *start = at;
        while (at < end && *at != '\n' && *at != '\r')
            at++;
        decode_line(line, start, at);
        g_ptr_array_add(lines, g_string_chunk_insert(texts, g_strchomp(line->str)));
        at += at < end && *at == '\r';
        at += at < end && *at == '\n';
    }
    return lines;
}
