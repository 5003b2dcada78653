/* Instructions from an objdump program, GNU's or LLVM's, for architectures that no library decodes. */
#pragma once

#include "arch/decoder.h"
#include "binary/binary.h"

/* Returns the state for `objdump_decoder`, which has no `open`. The program is run without a shell. */
void *objdump_run(const char *program, Binary *binary, const Symbol *function, GError **error);

extern const Decoder objdump_decoder;
