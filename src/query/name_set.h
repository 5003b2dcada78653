/* Names that a person asked for. It remembers which were met, and tells of the rest with the nearest names.
 */
#pragma once

#include "base/suggest.h"

#include <stdbool.h>

typedef struct {
    char **names;
    GHashTable *is_met; /* by name, in one Unicode form */
} NameSet;

NameSet name_set_new(char **names);
void name_set_clear(NameSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NameSet, name_set_clear)

/* Whether `name` is one of them. */
bool name_set_meet(NameSet *set, const char *name);

/* The first that was never met, or NULL. */
const char *name_set_first_unmet(const NameSet *set);

/* One line about those that were never met. `noun` is what they should have named, and `near` holds what is
 * close to the first of them. */
char *name_set_complaint(const NameSet *set, const char *label, const char *noun, const Suggestions *near);

/* Ends a complaint that has no name to suggest. */
#define WHERE_NAMES_ARE "; `hotlens report` lists the names"
