/* A function's bytes as instructions, with names for the places that they refer to. It has no costs, so it
 * holds for every recording of the binary. */
#pragma once

#include "arch/decoder.h"
#include "binary/binary.h"
#include "binary/demangle.h"

typedef struct {
    uint64_t address;
    const uint8_t *bytes; /* `decoded.size` of them, in the binary's image */
    Decoded decoded;
    const Symbol *target_symbol; /* the one that holds `decoded.target`; NULL if none does */
    const char *text;            /* such as "call work"; not yet safe for a terminal */
} Instruction;

/* The instructions are in address order, and cover the function without gaps. */
typedef struct {
    Instruction *instructions;
    uint32_t count;
    GPtrArray *texts; /* of GStringChunk */
} Disassembly;

typedef struct {
    NameStyle names;
    bool intel_syntax;
    const char *objdump; /* the program for architectures without a decoder, or NULL */
    unsigned jobs;       /* for a long function; 0 is as 1 */
} DisassemblyOptions;

/* The error says why the code cannot be had, and what to do about it. */
Disassembly *disassemble(Binary *binary, const Symbol *function, const DisassemblyOptions *options,
                         GError **error);

/* The instruction that has a byte at `address`, or NULL. */
const Instruction *disassembly_find(const Disassembly *code, uint64_t address);

void disassembly_free(Disassembly *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Disassembly, disassembly_free)
