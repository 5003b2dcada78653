/* Calls, jumps and returns of the architectures that only an objdump can read, told from their text. */
#pragma once

#include "arch/decoder.h"

/* Sets `kind` and `is_conditional`. `text` is a mnemonic, then one space and the operands if it has any. */
void mnemonic_classify(unsigned elf_machine, const char *text, Decoded *decoded);
