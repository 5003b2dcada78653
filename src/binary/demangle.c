#include "binary/demangle.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares its own */
#include <libiberty/demangle.h>

/* Returns NULL for a name that is not mangled. */
static char *demangled(const char *name, NameStyle style)
{
    if (name[1] == 'D')
        return dlang_demangle(name, DMGL_DLANG);
    /* Rust's older scheme is also valid C++, which would keep the hash and the escapes. */
    char *rust = rust_demangle(name, DMGL_NO_OPTS);
    if (rust)
        return rust;
    return cplus_demangle_v3(name, style == NAMES_WITH_PARAMETERS ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS);
}

void demangle_append(GString *to, const char *name, NameStyle style)
{
    if (style != NAMES_RAW && name[0] == '_') {
        const size_t length = strcspn(name, "@");
        g_autofree char *mangled = g_strndup(name, length);
        char *text = demangled(mangled, style);
        if (text) {
            g_string_append(to, text);
            name += length;
        }
        free(text);
    }
    g_string_append(to, name);
}
