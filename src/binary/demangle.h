/* Symbol names as their authors wrote them: C++, Rust and D. */
#pragma once

#include <glib.h>

typedef enum { NAMES_DEMANGLED, NAMES_WITH_PARAMETERS, NAMES_RAW } NameStyle;

/* Appends the name, keeping any @plt or @VERSION. It is not yet safe for a terminal: see base/text.h. */
void demangle_append(GString *to, const char *name, NameStyle style);
