/* The symbols of one recorded kernel and of its modules, from whichever listing fits them, and their code
 * from the kcore beside that listing. Each listing is read at most once, and only when the ones before it
 * would not do. Thread-safe. */
#pragma once

#include "binary/symbol_table.h"

typedef struct KernelSymbols KernelSymbols;

typedef struct {
    char *path;
    char *place; /* where in a symfs it would be found */
} ListingFile;

/* Reads no file. Both arguments must outlive the result. */
KernelSymbols *kernel_symbols_new(const BinarySearch *search, const BinaryIdentity *kernel);
void kernel_symbols_free(KernelSymbols *symbols);

/* Whether there is any listing that might fit. None is read. */
bool kernel_symbols_have_listing(KernelSymbols *symbols);

/* Whether the kernel was recorded in this very boot. */
bool kernel_symbols_are_running(KernelSymbols *symbols);

/* Moves the kernel's own symbols into an empty table, at their recorded addresses; so call it once. Returns
 * the listing, or NULL. `error` is set only if there is one that might have been of this kernel. */
const ListingFile *kernel_symbols_take(KernelSymbols *symbols, SymbolTable *table, GError **error);

/* Fills an empty table. Returns NULL if no listing has the module where it was while recording. */
const ListingFile *kernel_symbols_of_module(KernelSymbols *symbols, const BinaryIdentity *module,
                                            SymbolTable *table);

/* The code at a recorded address of `part`, which is the kernel or a module, and its ELF machine. `data` is
 * NULL if no kcore of the recorded boot has it. */
Bytes kernel_symbols_code(KernelSymbols *symbols, const BinaryIdentity *part, uint64_t address, uint64_t size,
                          unsigned *machine);
