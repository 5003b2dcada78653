/* What a pointer that the linker made points to: a slot of the GOT, or an entry of powerpc's TOC. */
#pragma once

#include "binary/binary.h"

/* The name of the symbol, not demangled; NULL if `address` is no such slot. `elf` is the binary's code. */
const char *pointer_slot_name(Binary *binary, Elf *elf, uint64_t address);
