/* Symbols or binaries in the order of their self costs. For choice.c and choice_by_name.c alone. */
#pragma once

#include "profile/profile.h"

typedef enum { BY_SYMBOL, BY_BINARY, NAMELESS_BY_BINARY } RankedBy;

/* Everything that is on some stack, hottest first. Binaries are Candidates without a symbol. `only` has the
 * symbols that count, or is NULL for all. */
GArray *candidates_rank(const Profile *profile, RankedBy grouping, GHashTable *only);

int candidates_compare(const void *left, const void *right);

/* A function that cannot be found may be in a binary that is missing or stripped. Returns " (why)" or "". */
char *hint_about_nameless(const Profile *profile);
