#include "cli/config_syntax.h"

#include "base/error.h"
#include "cli/config.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LONGEST_SECTION = 1024 }; /* each of its keys has a copy */

typedef struct {
    const char *path, *at, *end;
    unsigned line;
    GString *section;
} Parser;

/* Each kind of line end reads as \n, and so does the end of the text. */
static char peek(const Parser *parser)
{
    if (parser->at == parser->end || *parser->at == '\r')
        return '\n';
    return *parser->at;
}

static char take(Parser *parser)
{
    const char character = peek(parser);
    if (parser->at < parser->end) {
        parser->at += parser->at[0] == '\r' && parser->at[1] == '\n' ? 2 : 1;
        parser->line += character == '\n';
    }
    return character;
}

static bool take_if(Parser *parser, char wanted)
{
    return peek(parser) == wanted && take(parser);
}

static bool at_blank(const Parser *parser)
{
    return peek(parser) != '\n' && g_ascii_isspace(peek(parser));
}

static void skip_blanks(Parser *parser)
{
    while (at_blank(parser))
        take(parser);
}

static bool at_comment_or_end(const Parser *parser)
{
    return peek(parser) == '\n' || peek(parser) == '#' || peek(parser) == ';';
}

static bool complain(const Parser *parser, const char *problem, GError **error)
{
    return fail_usage(error, "%s, line %u: %s", parser->path, parser->line, problem);
}

/* perf's own names have both - and _, and its manual mixes them up. */
static bool take_name(Parser *parser, GString *to)
{
    const size_t before = to->len;
    while (g_ascii_isalnum(peek(parser)) || (peek(parser) && strchr("-_.", peek(parser)))) {
        const char character = take(parser);
        g_string_append_c(to, character == '_' ? '-' : g_ascii_tolower(character));
    }
    return to->len > before;
}

/* [section] or [section "part"], after its bracket. */
static bool take_section(Parser *parser, GError **error)
{
    g_string_truncate(parser->section, 0);
    skip_blanks(parser);
    const bool is_named = take_name(parser, parser->section);
    skip_blanks(parser);
    if (take_if(parser, '"')) {
        g_string_append_c(parser->section, '.');
        while (peek(parser) != '\n' && !take_if(parser, '"')) {
            take_if(parser, '\\');
            if (peek(parser) != '\n')
                g_string_append_c(parser->section, take(parser));
        }
        skip_blanks(parser);
    }
    if (parser->section->len > LONGEST_SECTION)
        return fail_usage(error, "%s, line %u: a section's name is longer than %d bytes, which is the limit",
                          parser->path, parser->line, LONGEST_SECTION);
    return (is_named && take_if(parser, ']')) || complain(parser, "a section starts like [report]", error);
}

static bool take_escape(Parser *parser, GString *value, GError **error)
{
    static const char letters[] = "ntb\\\"", meanings[] = "\n\t\b\\\"";
    const char character = take(parser);
    const char *letter = strchr(letters, character);
    if (letter)
        g_string_append_c(value, meanings[letter - letters]);
    return letter || character == '\n' ||
           complain(parser, "a backslash goes before n, t, b, \\, \" or the end of the line", error);
}

/* Outside quotes, a run of blanks is one space, and none at either end. */
static bool take_value(Parser *parser, GString *value, GError **error)
{
    bool is_quoted = false, owes_space = false;
    while (is_quoted ? peek(parser) != '\n' : !at_comment_or_end(parser)) {
        if (!is_quoted && at_blank(parser)) {
            skip_blanks(parser);
            owes_space = value->len;
            continue;
        }
        if (owes_space)
            g_string_append_c(value, ' ');
        owes_space = false;
        const char character = take(parser);
        if (character == '"')
            is_quoted = !is_quoted;
        else if (character != '\\')
            g_string_append_c(value, character);
        else if (!take_escape(parser, value, error))
            return false;
    }
    return !is_quoted || complain(parser, "a quote is not closed", error);
}

static bool take_entry(Parser *parser, GArray *entries, GError **error)
{
    const unsigned line = parser->line;
    g_autoptr(GString) key = g_string_new(parser->section->str);
    g_autoptr(GString) value = g_string_new(NULL);
    if (key->len)
        g_string_append_c(key, '.');
    const bool is_named = take_name(parser, key);
    skip_blanks(parser);
    const bool has_value = take_if(parser, '=');
    if (!is_named || !(has_value || at_comment_or_end(parser)))
        return complain(parser, "expected [section], name = value, or a comment after #", error);
    if (!take_value(parser, value, error))
        return false;
    const ConfigEntry entry = {g_strdup(key->str), has_value ? g_strdup(value->str) : NULL,
                               g_strdup_printf("%s, line %u", parser->path, line)};
    g_array_append_val(entries, entry);
    return true;
}

bool config_parse(GArray *entries, const char *path, const char *text, size_t size, GError **error)
{
    g_autoptr(GString) section = g_string_new(NULL);
    Parser parser = {path, text, text + size, 1, section};
    if (strlen(text) < size)
        return fail_usage(error, "%s is not text in UTF-8; save it as that", path);
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        parser.at += strlen(BYTE_ORDER_MARK);
    while (parser.at < parser.end) {
        skip_blanks(&parser);
        if (at_comment_or_end(&parser)) {
            while (take(&parser) != '\n')
                continue;
        } else if (!(take_if(&parser, '[') ? take_section(&parser, error)
                                           : take_entry(&parser, entries, error))) {
            return false;
        }
    }
    return true;
}
