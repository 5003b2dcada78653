/* The symbols of one recorded kernel and of its modules, from whichever listing fits them. Each listing is
 * read at most once, and only when the ones before it would not do. Thread-safe. */
#pragma once

#include "binary/symbol_table.h"

typedef struct KernelSymbols KernelSymbols;

/* Reads no file. Both arguments must outlive the result. */
KernelSymbols *kernel_symbols_new(const BinarySearch *search, const BinaryIdentity *kernel);
void kernel_symbols_free(KernelSymbols *symbols);

/* Moves the kernel's own symbols into an empty table, at their recorded addresses; so call it once. `error`
 * is set only if there is a listing of this kernel that cannot be used. */
void kernel_symbols_take(KernelSymbols *symbols, SymbolTable *table, GError **error);

/* Fills an empty table. Returns false if no listing has the module where it was while recording. */
bool kernel_symbols_of_module(KernelSymbols *symbols, const BinaryIdentity *module, SymbolTable *table);
