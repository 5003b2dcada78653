/* A kernel module is not linked yet, so its DWARF has blanks where addresses and offsets belong. */
#pragma once

#include "binary/elf_image.h"

/* Fills in the blanks of `content`, a copy of the module's section number `index`. Addresses count from the
 * module's start. Only x86-64 and arm64 are known: `can_relocate` tells. */
void relocate_section(const ElfImage *module, size_t index, uint8_t *content, size_t size);

bool can_relocate(const ElfImage *module);
