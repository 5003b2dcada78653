/* Names for the stubs through which code calls into other binaries.
 *
 * A stub has no symbol. It jumps through a slot of the global offset table, and the relocation that fills the
 * slot names the target. The slot is read from the stub's instructions, since linkers neither order nor size
 * their stubs alike. */
#pragma once

#include "binary/elf_image.h"
#include "binary/symbol_table.h"

bool plt_is_section(const char *name);

/* Adds `name@plt` for each stub to a finished table, and the section's name for the code before the first. */
void plt_add_symbols(SymbolTable *table, const ElfImage *image);
