/* The names that a JIT compiler lists in /tmp/perf-PID.map, as lines of "START SIZE name".
 *
 * Compilers reuse memory and the file has no times. Where entries overlap the last one wins, and the
 * uncovered parts of older ones remain as symbols of their own. Equal names are one pointer. */
#pragma once

#include "binary/symbol_table.h"

/* Fills an empty table and finishes it. Lines of any other form are skipped. */
bool jit_map_read(SymbolTable *table, const char *path, GError **error);
