/* The inlined calls that some addresses of one unit lie in. Only functions that hold one are entered. */
#pragma once

#include "base/sort.h"
#include "binary/debug_unit.h"

enum { IN_NO_FUNCTION = 0 };

/* An inlined call, or with no `caller` a real function. */
typedef struct {
    uint32_t caller;      /* another scope's index */
    uint32_t depth;       /* 0 for a real function */
    const char *function; /* interned; "[unknown]" if the name cannot be read */
    uint32_t file, line;  /* of the call; the file is an index into the line table */
    uint32_t first_line;  /* where its function is defined; 0 if unknown */
} Scope;

/* Appends scopes to the empty `scopes`, and sets the index of the innermost one for each address, from
 * IN_NO_FUNCTION. The addresses are the ascending keys of `wanted`. Returns false if entries are damaged. */
bool inlined_calls_find(DebugUnit *unit, const SortItem *wanted, size_t count, GArray *scopes,
                        uint32_t *innermost);
