#include "binary/collapse.h"

#include <string.h>

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || (unsigned char)character >= 0x80;
}

/* The length of a C++ operator's name at `at`, such as operator<<, with a space that parts it from a list of
 * arguments. 0 if there is none. */
static size_t operator_length(const char *name, const char *at)
{
    static const char *const signs[] = {
        "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "[]", "<", ">"};
    if (*at != 'o' || (at > name && is_name_character(at[-1])) || !g_str_has_prefix(at, "operator"))
        return 0;
    const char *end = at + strlen("operator");
    size_t length = strspn(end, "+-*/%^&|~!=,");
    for (size_t i = G_N_ELEMENTS(signs); i-- > 0;)
        if (g_str_has_prefix(end, signs[i]))
            length = strlen(signs[i]);
    if (!length)
        return 0;
    end += length;
    return (size_t)(end - at) + g_str_has_prefix(end, " <");
}

/* The length of what has angle brackets at `at` and yet opens or closes nothing, or 0. */
static size_t sign_length(const char *name, const char *at, bool is_rust)
{
    /* Rust's older scheme spells -> with a dot. */
    if ((*at == '-' || (is_rust && *at == '.')) && at[1] == '>')
        return 2;
    if (is_rust)
        return 0;
    /* A comparison or shift among arguments: (1)<(2). */
    return *at == '<' && at[-1] == ')' ? strspn(at, "<") : operator_length(name, at);
}

/* Returns the > that closes the < at `at`, or NULL. Within parentheses, > can be a comparison. */
static const char *closing_bracket(const char *name, const char *at, bool is_rust)
{
    size_t angles = 1, parentheses = 0;
    for (at++; *at; at++) {
        const size_t sign = sign_length(name, at, is_rust);
        if (sign)
            at += sign - 1;
        else if (*at == '(')
            parentheses++;
        else if (parentheses)
            parentheses -= *at == ')';
        else if (*at == '<')
            angles++;
        else if (*at == '>' && !--angles)
            return at;
    }
    return NULL;
}

/* Arguments follow a name. Rust's <T as Trait>::f and m::<impl T>::f say whose function it is, and stay. */
static bool follows_name(const char *name, const char *at, bool is_rust)
{
    if (at == name)
        return false;
    if (at[-1] == ':')
        return is_rust && !g_str_has_prefix(at, "<impl ");
    return is_name_character(at[-1]) || at[-1] == ']';
}

void collapse_append(GString *to, const char *name, bool is_rust)
{
    const size_t start = to->len;
    for (const char *at = name; *at;) {
        const size_t length = is_rust ? 0 : operator_length(name, at);
        if (length)
            g_string_append_len(to, at, (gssize)length);
        at += length;
        if (*at == '<' && at[1] != '>' && (length || follows_name(name, at, is_rust))) {
            at = closing_bracket(name, at, is_rust);
            if (!at) {
                g_string_append(g_string_truncate(to, start), name);
                return;
            }
            g_string_append(to, "<…");
        }
        if (*at)
            g_string_append_c(to, *at++);
    }
}
