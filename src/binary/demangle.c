#include "binary/demangle.h"

#include "binary/collapse.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

/* Returns NULL for a name that is not mangled. */
static char *demangled(const char *name, NameStyle style, bool *is_rust)
{
    if (name[1] == 'D')
        return dlang_demangle(name, DMGL_DLANG);
    /* Rust's older scheme is also valid C++, which would keep the hash and the escapes. */
    char *rust = rust_demangle(name, DMGL_NO_OPTS);
    *is_rust = rust;
    if (rust)
        return rust;
    return cplus_demangle_v3(name, style & NAMES_WITH_PARAMETERS ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS);
}

static void append_spelling(GString *to, const char *name, NameStyle style)
{
    const bool may_be_mangled = style != NAMES_RAW && name[0] == '_';
    const size_t length = may_be_mangled ? strcspn(name, "@") : 0;
    char *text = NULL;
    bool is_rust = false;
    if (may_be_mangled) {
        g_autofree char *mangled = g_strndup(name, length);
        text = demangled(mangled, style, &is_rust);
    }
    /* An inlined function may have only its plain name, arguments included. */
    if (style & NAMES_COLLAPSED)
        collapse_append(to, text ? text : name, is_rust);
    else
        g_string_append(to, text ? text : name);
    if (text)
        g_string_append(to, name + length);
    free(text);
}

/* What follows a copy's suffix is more of the same. In Go, where dots are usual, a word may follow. */
static bool is_suffix_of_copy(const char *rest)
{
    static const char *const words[] = {"constprop", "isra",       "part",        "lto_priv", "llvm",
                                        "cold",      "localalias", "specialized", "__uniq",   "clone"};
    bool is_numbered = false;
    for (size_t length; *rest == '.'; rest += length) {
        length = strcspn(++rest, ".@");
        bool is_known = is_numbered && strspn(rest, G_CSET_DIGITS "ABCDEF") == length;
        for (size_t i = 0; !is_known && i < G_N_ELEMENTS(words); i++)
            is_known =
                strlen(words[i]) == length && g_str_has_prefix(rest, words[i]) &&
                (rest[length] == '.' || g_str_equal(words[i], "cold") || g_str_equal(words[i], "localalias"));
        if (!is_known)
            return false;
        is_numbered = true;
    }
    return true;
}

void demangle_append(GString *to, const char *name, NameStyle style)
{
    const char *dot = style & NAMES_OF_ORIGINALS && *name ? strchr(name + 1, '.') : NULL;
    while (dot && !is_suffix_of_copy(dot))
        dot = strchr(dot + 1, '.');
    g_autofree char *original = dot ? g_strndup(name, dot - name) : NULL;
    append_spelling(to, original ? original : name, style & ~NAMES_OF_ORIGINALS);
}
