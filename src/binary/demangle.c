#include "binary/demangle.h"

#include "binary/collapse.h"

#include <setjmp.h>
#include <stdint.h>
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

/* D's demangler cannot be stopped, so its work is bounded beforehand. Q and a number in base 26 refer back to
 * an identifier, or to a type, which is at most all that lies between. */
static bool is_tame_d_name(const char *name)
{
    enum { MOST_WORK = 16 << 20, BASE = 26 };
    const size_t length = strlen(name);
    g_autofree uint32_t *work_before = g_new0(uint32_t, length + 1);
    for (size_t at = 0; at < length; at++) {
        size_t distance = 0;
        for (const char *digit = name + at + 1; name[at] == 'Q' && g_ascii_isalpha(*digit) && distance <= at;
             digit++) {
            distance = distance * BASE + (size_t)(g_ascii_tolower(*digit) - 'a');
            if (g_ascii_islower(*digit))
                break;
        }
        const bool is_type = distance <= at && !g_ascii_isdigit(name[at - distance]);
        work_before[at + 1] =
            work_before[at] + 1 + (is_type ? work_before[at] - work_before[at - distance] : 0);
        if (work_before[at + 1] > MOST_WORK)
            return false;
    }
    return true;
}

/* Returns false for a name that is not mangled, or past a limit. */
static bool demangle(GString *text, const char *name, NameStyle style, bool *is_rust)
{
    if (name[1] == 'D') {
        g_autofree char *spelt = is_tame_d_name(name) ? dlang_demangle(name, DMGL_DLANG) : NULL;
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
bool is_suffix_of_copy(const char *rest)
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
    return is_numbered;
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
