#include "query/graph_options.h"

#include <string.h>

typedef enum { SETS_MODE, SETS_ORDER, SETS_KEY, SETS_BRANCHES, SETS_VALUE } Setting;

typedef struct {
    const char *name;
    Setting setting;
    int value;
} Word;

/* A word that is cut short means the first that it fits, as in perf. */
static const Word words[] = {
    {"graph", SETS_MODE, GRAPH_ABSOLUTE},    {"flat", SETS_MODE, GRAPH_FLAT},
    {"fractal", SETS_MODE, GRAPH_FRACTAL},   {"folded", SETS_MODE, GRAPH_FOLDED},
    {"none", SETS_MODE, GRAPH_NONE},         {"caller", SETS_ORDER, SWITCH_ON},
    {"callee", SETS_ORDER, SWITCH_OFF},      {"function", SETS_KEY, GRAPH_BY_FUNCTION},
    {"address", SETS_KEY, GRAPH_BY_ADDRESS}, {"srcline", SETS_KEY, GRAPH_BY_LINE},
    {"branch", SETS_BRANCHES, true},         {"percent", SETS_VALUE, GRAPH_PERCENT},
    {"period", SETS_VALUE, GRAPH_PERIOD},    {"count", SETS_VALUE, GRAPH_COUNT},
};

static void apply_word(GraphOptions *options, const Word *word)
{
    switch (word->setting) {
    case SETS_MODE:
        options->mode = word->value;
        break;
    case SETS_ORDER:
        options->callers_first = word->value;
        break;
    case SETS_KEY:
        options->key = word->value;
        break;
    case SETS_BRANCHES:
        options->branches = word->value;
        break;
    case SETS_VALUE:
        options->value = word->value;
        break;
    }
}

static bool parse_word(GraphOptions *options, const char *text, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Word *word = words; word < words + G_N_ELEMENTS(words); word++) {
        if (g_ascii_strncasecmp(word->name, text, strlen(text)) == 0) {
            apply_word(options, word);
            return true;
        }
        g_string_append_printf(known, "%s, ", word->name);
    }
    return fail_usage(error, "a call graph cannot be '%s'; choose from: %sa threshold, a print limit", text,
                      known->str);
}

static bool parse_threshold(GraphOptions *options, const char *text, GError **error)
{
    char *end;
    const double threshold = g_ascii_strtod(text, &end);
    if (end == text || (*end && !g_str_equal(end, "%")) || !(threshold >= 0 && threshold <= 100))
        return fail_usage(error, "a call graph's threshold is a percentage from 0 to 100, not '%s'", text);
    options->threshold = threshold;
    return true;
}

static bool parse_print_limit(GraphOptions *options, const char *text, GError **error)
{
    guint64 limit;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT, &limit, NULL))
        return fail_usage(error, "a call graph's print limit is a whole number from 0 up, not '%s'", text);
    options->print_limit = limit;
    return true;
}

bool graph_options_parse(GraphOptions *options, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    unsigned numbers = 0;
    for (char **part = parts; *part; part++) {
        if (!*g_strstrip(*part))
            continue;
        const bool parsed = g_ascii_isalpha(**part) ? parse_word(options, *part, error)
                            : numbers++             ? parse_print_limit(options, *part, error)
                                                    : parse_threshold(options, *part, error);
        if (!parsed)
            return false;
    }
    return true;
}
