#include "base/json.h"

#include "base/text.h"

#include <math.h>

static void append_quoted(GString *text, const char *value)
{
    const char *rest = value;
    while (*rest >= ' ' && *rest <= '~' && *rest != '"' && *rest != '\\')
        rest++;
    g_string_append_c(text, '"');
    g_string_append_len(text, value, rest - value);
    g_autofree char *valid = *rest ? g_utf8_make_valid(rest, -1) : NULL;
    for (const char *at = valid; at && *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        if (character == '"' || character == '\\')
            g_string_append_c(text, '\\');
        if (g_unichar_iscntrl(character))
            g_string_append_printf(text, "\\u%04x", character);
        else
            g_string_append_unichar(text, character);
    }
    g_string_append_c(text, '"');
}

static GString *begin_value(Json *json, const char *key)
{
    if (json->needs_comma)
        g_string_append(json->text, ", ");
    json->needs_comma = true;
    if (key) {
        append_quoted(json->text, key);
        g_string_append(json->text, ": ");
    }
    return json->text;
}

void json_begin_object(Json *json, const char *key)
{
    g_string_append(begin_value(json, key), "{");
    json->needs_comma = false;
}

void json_end_object(Json *json)
{
    g_string_append_c(json->text, '}');
    json->needs_comma = true;
}

void json_begin_array(Json *json, const char *key)
{
    g_string_append(begin_value(json, key), "[");
    json->needs_comma = false;
}

void json_end_array(Json *json)
{
    g_string_append_c(json->text, ']');
    json->needs_comma = true;
}

void json_string(Json *json, const char *key, const char *value)
{
    if (value)
        append_quoted(begin_value(json, key), value);
    else
        g_string_append(begin_value(json, key), "null");
}

void json_unsigned(Json *json, const char *key, uint64_t value)
{
    text_append_decimal(begin_value(json, key), value);
}

void json_signed(Json *json, const char *key, int64_t value)
{
    g_string_append_printf(begin_value(json, key), "%" G_GINT64_FORMAT, value);
}

void json_double(Json *json, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(begin_value(json, key),
                    isfinite(value) ? g_ascii_formatd(text, sizeof text, "%.10g", value) : "null");
}

void json_bool(Json *json, const char *key, bool value)
{
    g_string_append(begin_value(json, key), value ? "true" : "false");
}

void json_address(Json *json, const char *key, uint64_t value)
{
    g_string_append(begin_value(json, key), "\"0x");
    text_append_hex(json->text, value, 1);
    g_string_append_c(json->text, '"');
}
