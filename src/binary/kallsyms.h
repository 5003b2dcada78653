/* One listing of a kernel's symbols, as lines of "ADDRESS TYPE name [module]": /proc/kallsyms or a copy.
 *
 * Each boot may place the kernel and its modules elsewhere, so a listing's addresses hold for its own boot.
 */
#pragma once

#include "binary/symbol_table.h"

enum { KERNEL_ENDS = 3 };

typedef struct {
    SymbolTable kernel;
    GHashTable *modules;        /* SymbolTable by module name */
    uint64_t reference_address; /* 0 if the symbol is not listed */
    uint64_t ends[KERNEL_ENDS]; /* _etext, _edata and _end, likewise */
    bool is_hidden;             /* every address is 0, as shown to a user without the privilege */
} Kallsyms;

/* A file that cannot be read gives an empty listing. `reference_name` may be NULL. */
Kallsyms *kallsyms_read(const char *path, const char *reference_name);
void kallsyms_free(Kallsyms *listing);

/* Fills an empty table with the symbols of the module at `path`, counted from its start. Their names belong
 * to the listing. Returns false unless the listing has the module at that very address. */
bool kallsyms_module_symbols(const Kallsyms *listing, const char *path, uint64_t start, SymbolTable *table);
