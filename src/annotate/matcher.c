#include "annotate/matcher.h"

/* Manglings spell a name's first identifier out, unless it is std or the start of a type or an operator. */
Matcher matcher_of(const char *name, GString *scratch)
{
    Matcher matcher = {name, "", g_str_has_prefix(name, "_Z"), scratch};
    const size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    if (strchr(".@:", name[length]) && !g_str_has_prefix(name, "std::"))
        memcpy(matcher.clue, name, MIN(length, sizeof matcher.clue - 1));
    return matcher;
}

/* What follows the template arguments that `name` starts with; `name` itself if they never end. */
static const char *skip_arguments(const char *name)
{
    int depth = 0;
    for (const char *at = name; *at; at++)
        if ((depth += (*at == '<') - (*at == '>')) == 0)
            return at + 1;
    return name;
}

/* A cold part is no copy: it comes with its function. */
static bool may_follow_name(const char *rest)
{
    return !*rest || (*rest == '@' && strcmp(rest, "@plt") != 0) ||
           (is_suffix_of_copy(rest) && !g_str_has_prefix(rest, ".cold"));
}

static bool spelling_matches(const Matcher *matcher, const char *name)
{
    for (const char *wanted = matcher->wanted;; wanted++, name++) {
        if (*name == '<' && *wanted != '<' && wanted != matcher->wanted)
            name = skip_arguments(name);
        if (!*wanted)
            return may_follow_name(name);
        if (*name != *wanted)
            return false;
    }
}

const char *symbol_spell(GString *scratch, const Symbol *symbol, NameStyle style)
{
    demangle_append(g_string_truncate(scratch, 0), symbol->name, style);
    return scratch->str;
}

bool symbol_matches(const Matcher *matcher, const Symbol *symbol)
{
    /* Every mangling starts with an underscore. */
    if (symbol->name[0] != '_' || matcher->is_mangled)
        return spelling_matches(matcher, symbol->name);
    if (!strstr(symbol->name, matcher->clue))
        return false;
    return spelling_matches(matcher, symbol->name) ||
           spelling_matches(matcher, symbol_spell(matcher->scratch, symbol, NAMES_DEMANGLED)) ||
           (strchr(matcher->wanted, '(') &&
            spelling_matches(matcher, symbol_spell(matcher->scratch, symbol, NAMES_WITH_PARAMETERS)));
}
