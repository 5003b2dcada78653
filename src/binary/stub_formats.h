/* How each machine's linker stubs say which slot of the global offset table they jump through. */
#pragma once

#include "base/cursor.h"

/* Returns the length of the instructions that make this a stub, or 0 if none starts here. `code` is read as
 * little-endian, and `got` is the address of the table. */
typedef size_t StubDecoder(Cursor code, uint64_t address, uint64_t got, uint64_t *slot);

typedef struct {
    unsigned machine;
    StubDecoder *decode;
    size_t alignment, longest; /* of a stub, in bytes */
    unsigned ifunc_relocation;
} StubFormat;

/* NULL for a machine whose stubs are not known. */
const StubFormat *stub_format_of(unsigned machine);
