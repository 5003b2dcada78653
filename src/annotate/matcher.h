/* Whether a name that the user gave means a symbol: see `functions_named` for the spellings that do. */
#pragma once

#include "binary/binary.h"
#include "binary/demangle.h"

/* For one thread. */
typedef struct {
    const char *wanted;
    char clue[32];   /* what the raw name of any match must hold; it may be empty */
    bool is_mangled; /* then no demangled name can match */
    GString *scratch;
} Matcher;

/* Both arguments must outlive the result. */
Matcher matcher_of(const char *name, GString *scratch);

bool symbol_matches(const Matcher *matcher, const Symbol *symbol);

/* The result lies in `scratch`. */
const char *symbol_spell(GString *scratch, const Symbol *symbol, NameStyle style);
