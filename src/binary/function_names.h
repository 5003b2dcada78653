/* The names of inlined functions, each worked out once for a unit. */
#pragma once

#include "binary/debug_unit.h"

typedef struct FunctionNames FunctionNames;

FunctionNames *function_names_new(DebugUnit *unit);
void function_names_free(FunctionNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FunctionNames, function_names_free)

/* The linkage name of the function that `call` inlines, or else its name with the scopes around it, or else
 * "[unknown]". The result is interned. */
const char *function_names_get(FunctionNames *names, Dwarf_Die *call);

/* Puts the namespaces, types and functions around an entry of any unit before `text`, each with "::". */
void function_names_prepend_scopes(FunctionNames *names, Dwarf_Die entry, GString *text);
