#include "binary/demangle.h"

#include "binary/collapse.h"

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

/* The first bounds libiberty's recursion. It leaves C++ names of over 1,024 bytes alone by itself. */
enum { LONGEST_MANGLED = 16 << 10, LONGEST_NAME = 256 << 10 };

/* A name can refer to its own earlier parts, and so double its length with every few bytes. */
typedef struct {
    GString *text;
    jmp_buf too_long;
} Spelling;

static void add_part(const char *part, size_t length, void *context)
{
    Spelling *spelling = context;
    if (spelling->text->len + length > LONGEST_NAME)
        longjmp(spelling->too_long, 1);
    g_string_append_len(spelling->text, part, (gssize)length);
}

typedef int Demangler(const char *name, int options, demangle_callbackref add, void *context);

static bool spell(GString *text, Demangler *demangler, const char *name, int options)
{
    Spelling spelling = {.text = g_string_truncate(text, 0)};
    if (setjmp(spelling.too_long))
        return false;
    return demangler(name, options, add_part, &spelling);
}

/* Returns false for a name that is not mangled, or past a limit. */
static bool demangle(GString *text, const char *name, NameStyle style, bool *is_rust)
{
    if (name[1] == 'D') {
        g_autofree char *spelt = dlang_demangle(name, DMGL_DLANG);
        return spelt && g_string_assign(text, spelt)->len <= LONGEST_NAME;
    }
    /* Rust's older scheme is also valid C++, which would keep the hash and the escapes. */
    *is_rust = spell(text, rust_demangle_callback, name, DMGL_NO_OPTS);
    return *is_rust || spell(text, cplus_demangle_v3_callback, name,
                             style & NAMES_WITH_PARAMETERS ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS);
}

static void append_spelling(GString *to, const char *name, NameStyle style)
{
    const size_t length = style != NAMES_RAW && name[0] == '_' ? strcspn(name, "@") : 0;
    g_autofree char *mangled = length && length <= LONGEST_MANGLED ? g_strndup(name, length) : NULL;
    g_autoptr(GString) text = mangled ? g_string_new(NULL) : NULL;
    bool is_rust = false;
    const bool is_spelt = mangled && demangle(text, mangled, style, &is_rust);
    /* An inlined function may have only its plain name, arguments included. */
    if (style & NAMES_COLLAPSED)
        collapse_append(to, is_spelt ? text->str : name, is_rust);
    else
        g_string_append(to, is_spelt ? text->str : name);
    if (is_spelt)
        g_string_append(to, name + length);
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
    if (strnlen(name, LONGEST_NAME + 1) > LONGEST_NAME) {
        g_string_append(g_string_append_len(to, name, LONGEST_NAME), "...");
        return;
    }
    const char *dot = style & NAMES_OF_ORIGINALS && *name ? strchr(name + 1, '.') : NULL;
    while (dot && !is_suffix_of_copy(dot))
        dot = strchr(dot + 1, '.');
    g_autofree char *original = dot ? g_strndup(name, dot - name) : NULL;
    append_spelling(to, original ? original : name, style & ~NAMES_OF_ORIGINALS);
}
