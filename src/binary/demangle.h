/* Symbol names as their authors wrote them: C++, Rust and D. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    NAMES_DEMANGLED = 0,
    NAMES_WITH_PARAMETERS = 1,
    NAMES_COLLAPSED = 2, /* a bit to add to either of those: see binary/collapse.h */
    NAMES_RAW = 4,
    NAMES_OF_ORIGINALS = 8, /* a bit to add to any: a compiler's copy, such as f.isra.0, is spelt as f */
} NameStyle;

/* Appends the name, keeping any @plt or @VERSION. It is not yet safe for a terminal: see base/text.h. */
void demangle_append(GString *to, const char *name, NameStyle style);

/* Whether `rest` is what a compiler adds to the name of a copy or a part, such as ".isra.0" or ".cold". */
bool is_suffix_of_copy(const char *rest);
