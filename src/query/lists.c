#include "query/lists.h"

#include "base/error.h"

#include <string.h>

#define FILE_PREFIX "file://"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The length of the first name in `text`. Brackets that never close, as in a command name that the kernel
 * cut short, protect nothing. */
static size_t name_length(const char *text)
{
    size_t depth = 0, at = 0;
    for (; text[at] && (depth || text[at] != ','); at++) {
        if (g_str_has_prefix(text + at, "operator<"))
            at += strlen("operator") + strspn(text + at + strlen("operator"), "<") - 1;
        else if (strchr("<([{", text[at]))
            depth++;
        else if (depth && strchr(">)]}", text[at]))
            depth--;
    }
    return depth ? strcspn(text, ",") : at;
}

static bool add_lines(GPtrArray *names, const char *path, const char *label, GError **error)
{
    g_autofree char *content = NULL;
    g_autoptr(GError) cause = NULL;
    size_t size;
    if (!g_file_get_contents(path, &content, &size, &cause))
        return fail(error, "%s: %s", label, cause->message);
    if (!g_utf8_validate_len(content, size, NULL))
        return fail(error, "%s: %s is not UTF-8 text; save it as that, with one name on each line", label,
                    path);
    const size_t skipped = g_str_has_prefix(content, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    g_auto(GStrv) lines = g_strsplit_set(content + skipped, "\r\n", -1);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line))
            g_ptr_array_add(names, g_strdup(*line));
    return true;
}

char **name_list_parse(const char *text, const char *label, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *at = text; *at; at += *at == ',') {
        const size_t length = name_length(at);
        g_autofree char *name = g_strndup(at, length);
        at += length;
        if (g_str_has_prefix(g_strstrip(name), FILE_PREFIX)) {
            if (!add_lines(names, name + strlen(FILE_PREFIX), label, error))
                return NULL;
        } else if (*name) {
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    if (!names->len) {
        fail_usage(error, "%s needs at least one name, and '%s' has none", label, text);
        return NULL;
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(g_steal_pointer(&names), FALSE);
}

static bool parse_range(const char *text, uint64_t most, NumberRange *range)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    return g_ascii_string_to_unsigned(ends[0], 10, 0, most, &range->first, NULL) &&
           g_ascii_string_to_unsigned(ends[ends[1] != NULL], 10, range->first, most, &range->last, NULL);
}

static GArray *parse_ranges(const char *text, uint64_t most, const char *label, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(NumberRange));
    /* Blanks separate too, so that the output of pgrep or pidof will do. */
    g_auto(GStrv) parts = g_strsplit_set(text, ", \t\r\n", -1);
    bool is_valid = true;
    for (char **part = parts; is_valid && *part; part++) {
        NumberRange range;
        if (**part && (is_valid = parse_range(*part, most, &range)))
            g_array_append_val(ranges, range);
    }
    if (is_valid && ranges->len)
        return g_steal_pointer(&ranges);
    fail_usage(error, "%s needs numbers or rising ranges, such as 0,4-7, and not '%s'", label, text);
    return NULL;
}

GArray *number_list_parse(const char *text, const char *label, GError **error)
{
    return parse_ranges(text, UINT32_MAX, label, error);
}

GArray *id_list_parse(const char *text, const char *label, GError **error)
{
    return parse_ranges(text, INT64_MAX, label, error);
}

GArray *id_list_narrow(const GArray *ranges, const GArray *others)
{
    GArray *common = g_array_new(FALSE, FALSE, sizeof(NumberRange));
    for (size_t i = 0; i < others->len; i++) {
        const NumberRange other = g_array_index(others, NumberRange, i);
        const uint64_t part = other.first >> 32 << 32;
        g_autoptr(GArray) own = g_array_copy((GArray *)ranges);
        for (size_t j = 0; j < own->len; j++) {
            NumberRange *range = &g_array_index(own, NumberRange, j);
            if (range->last <= UINT32_MAX)
                *range = (NumberRange){part | range->first, part | range->last};
        }
        g_autoptr(GArray) both = number_list_narrow(own, &other, 1);
        g_array_append_vals(common, both->data, both->len);
    }
    return common;
}

GArray *number_list_narrow(const GArray *ranges, const NumberRange *others, size_t count)
{
    GArray *common = g_array_new(FALSE, FALSE, sizeof(NumberRange));
    for (size_t i = 0; i < ranges->len; i++) {
        const NumberRange range = g_array_index(ranges, NumberRange, i);
        for (const NumberRange *other = others; other < others + count; other++) {
            const NumberRange both = {MAX(range.first, other->first), MIN(range.last, other->last)};
            if (both.first <= both.last)
                g_array_append_val(common, both);
        }
    }
    return common;
}
