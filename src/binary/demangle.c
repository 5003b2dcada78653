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

void demangle_append(GString *to, const char *name, NameStyle style)
{
    const size_t length = strcspn(name, "@");
    char *text = NULL;
    bool is_rust = false;
    if (style != NAMES_RAW && name[0] == '_') {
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
