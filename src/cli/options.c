#include "cli/options.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/switch.h"
#include "cli/help.h"

#include <string.h>

typedef struct {
    const Option *option;
    void *value;
    bool negated;
} Match;

static bool is_flag(const Option *option)
{
    return option->kind == OPTION_FLAG || option->kind == OPTION_SWITCH ||
           (option->kind == OPTION_IGNORED && !option->argument);
}

static Match match_of(const OptionTable *table, const Option *option, bool negated)
{
    return (Match){option, option_is_listed(option) ? (char *)table->settings + option->offset : NULL,
                   negated};
}

static bool find_long(const OptionTable *tables, const char *name, Match *match, GError **error)
{
    g_auto(Suggestions) near = {.wanted = name};
    g_autoptr(GString) candidates = g_string_new(NULL);
    unsigned count = 0;
    for (const OptionTable *table = tables; table->options; table++) {
        for (const Option *option = table->options; option->name; option++) {
            for (int negated = 0; negated <= 1; negated++) {
                g_autofree char *spelling = g_strconcat(negated ? "no-" : "", option->name, NULL);
                if (negated == g_str_has_prefix(name, "no") && option_is_listed(option))
                    suggestions_offer(&near, spelling);
                if (!g_str_has_prefix(spelling, name))
                    continue;
                *match = match_of(table, option, negated);
                if (g_str_equal(spelling, name))
                    return true;
                g_string_append_printf(candidates, "%s--%s", count++ ? ", " : "", spelling);
            }
        }
    }
    if (count > 1)
        return fail_usage(error, "--%s could mean any of %s", name, candidates->str);
    g_autofree char *hint = suggestions_text(&near, "--");
    return count ||
           fail_usage(error, "there is no option --%s%s", name, *hint ? hint : "; --help lists the options");
}

static bool find_letter(const OptionTable *tables, char letter, Match *match, GError **error)
{
    for (const OptionTable *table = tables; table->options; table++) {
        for (const Option *option = table->options; option->name; option++) {
            *match = match_of(table, option, false);
            if (option->letter == letter)
                return true;
        }
    }
    return fail_usage(error, "there is no option -%c; --help lists the options", letter);
}

static bool store_number(Match match, const char *text, GError **error)
{
    char *end;
    const double number = g_ascii_strtod(text, &end);
    const bool is_count = match.option->kind == OPTION_COUNT;
    if (end == text || *end || !(number >= 0 && number <= G_MAXUINT) ||
        (is_count && number != (unsigned)number))
        return fail_usage(error, "--%s needs a %snumber from 0 up, not '%s'", match.option->name,
                          is_count ? "whole " : "", text);
    if (is_count)
        *(unsigned *)match.value = (unsigned)number;
    else
        *(double *)match.value = number;
    return true;
}

/* `text` is NULL for a flag and for a negated option. */
static bool store(Match match, const char *text, GError **error)
{
    GPtrArray **list = match.value;
    switch (match.option->kind) {
    case OPTION_FLAG:
        *(bool *)match.value = !match.negated;
        break;
    case OPTION_SWITCH:
        *(Switch *)match.value = match.negated ? SWITCH_OFF : SWITCH_ON;
        break;
    case OPTION_TEXT:
    case OPTION_ATTACHED_TEXT:
        *(const char **)match.value = text;
        break;
    case OPTION_OPTIONAL_TEXT:
        *(const char **)match.value = text ? text : "none";
        break;
    case OPTION_TEXT_LIST:
    case OPTION_OPTIONAL_LIST:
        *list = *list ? *list : g_ptr_array_new();
        if (text || option_may_lack_argument(match.option))
            g_ptr_array_add(*list, (void *)(text ? text : "none"));
        else
            g_ptr_array_set_size(*list, 0);
        break;
    case OPTION_COUNT:
    case OPTION_NUMBER:
        return store_number(match, text ? text : "0", error);
    case OPTION_IGNORED:
    case OPTION_ABSENT: /* negated, it asks for nothing */
        break;
    }
    return true;
}

/* `attached` is an argument in the option's own word, or NULL. Otherwise one may be taken from `*rest`. */
static bool apply(Match match, const char *attached, char ***rest, GError **error)
{
    const Option *option = match.option;
    if (option->kind == OPTION_ABSENT && !match.negated)
        return fail_usage(error, "perf's %s--%s is not in hotlens; %s",
                          option->letter ? (char[]){'-', option->letter, '/', 0} : "", option->name,
                          option->help);
    if (is_flag(option) || match.negated)
        return attached ? fail_usage(error, "--%s%s takes no value", match.negated ? "no-" : "", option->name)
                        : store(match, NULL, error);
    if (attached)
        return store(match, attached, error);
    if (option->kind == OPTION_ATTACHED_TEXT ||
        (option_may_lack_argument(option) && (!**rest || ***rest == '-')))
        return store(match, "", error);
    if (!**rest)
        return fail_usage(error, "--%s needs a value: %s", option->name, option->argument);
    return store(match, *(*rest)++, error);
}

static bool parse_word(const OptionTable *tables, const char *word, char ***rest, GError **error)
{
    Match match = {0};
    if (word[1] == '-') {
        const char *equals = strchr(word, '=');
        g_autofree char *name = g_strndup(word + 2, strcspn(word + 2, "="));
        return find_long(tables, name, &match, error) &&
               apply(match, equals ? equals + 1 : NULL, rest, error);
    }
    for (const char *letter = word + 1; *letter; letter++) {
        if (!find_letter(tables, *letter, &match, error))
            return false;
        if (!is_flag(match.option))
            return apply(match, letter[1] ? letter + 1 : NULL, rest, error);
        store(match, NULL, NULL);
    }
    return true;
}

ParseResult options_parse(const CommandSyntax *syntax, char **arguments, GPtrArray *operands, GError **error)
{
    for (bool options_ended = false; *arguments;) {
        char *word = *arguments++;
        if (options_ended || word[0] != '-' || !word[1]) {
            if (!operands || operands->len == syntax->max_operands) {
                fail_usage(error, "'%s' was not expected; the usage is: hotlens %s", word, syntax->usage);
                return PARSE_FAILED;
            }
            g_ptr_array_add(operands, word);
            options_ended |= syntax->ends_in_command;
        } else if (g_str_equal(word, "--")) {
            options_ended = true;
        } else if (g_str_equal(word, "--help") || g_str_equal(word, "-h")) {
            help_print(syntax);
            return PARSED_HELP;
        } else if (g_str_equal(word, "--version")) {
            help_print_version();
            return PARSED_HELP;
        } else if (!parse_word(syntax->tables, word, &arguments, error)) {
            return PARSE_FAILED;
        }
    }
    return PARSED;
}

int options_choose(const char *option, const char *value, const char *const *choices, GError **error)
{
    for (int i = 0; value && choices[i]; i++)
        if (g_ascii_strcasecmp(choices[i], value) == 0)
            return i;
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    if (value)
        fail_usage(error, "--%s cannot be '%s'; choose from: %s", option, value, all);
    else
        fail_usage(error, "--%s is needed; choose from: %s", option, all);
    return -1;
}
