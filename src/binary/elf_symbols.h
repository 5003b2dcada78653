/* The functions, variables and linker stubs of an ELF file. */
#pragma once

#include "binary/elf_image.h"
#include "binary/symbol_table.h"

/* Fills an empty table and finishes it. `full` has the .symtab, and may be `code` itself. Names point into
 * both images. */
void elf_symbols_read(SymbolTable *table, const ElfImage *code, const ElfImage *full);
