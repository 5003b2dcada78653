/* Turning machine code into instructions, one at a time, with whichever library knows the architecture.
 *
 * A decoder knows no symbols. It says which address an instruction refers to, and code/disassembly.h names
 * it. */
#pragma once

#include "arch/arch.h"
#include "base/cursor.h"

#include <glib.h>

typedef enum {
    INSTRUCTION_PLAIN,
    INSTRUCTION_CALL,
    INSTRUCTION_JUMP,
    INSTRUCTION_RETURN,
    INSTRUCTION_SYSTEM_CALL,
    INSTRUCTION_BYTES, /* they do not decode */
} InstructionKind;

typedef enum {
    TARGET_NONE,
    TARGET_CODE, /* where a direct call or jump goes */
    TARGET_DATA, /* memory at a fixed place, which for an indirect call holds the pointer */
} TargetKind;

typedef struct {
    InstructionKind kind;
    TargetKind target_kind;
    uint64_t target;
    uint8_t size;
    uint8_t mnemonic_length; /* within the text, prefixes included */
    bool is_conditional;     /* some architectures have conditional calls and returns, too */
} Decoded;

struct Decoder {
    /* The size of the shortest instruction, which is how far to move on where nothing decodes. */
    uint8_t unit;

    /* The state is for one thread, and is released by `close`. Addresses that take two instructions to build
     * are found only if one function is decoded in order. */
    void *(*open)(GError **error);
    void (*close)(void *state);

    /* Decodes the instruction that starts `bytes`, or returns false. Sets `text` to the mnemonic, then a
     * space and the operands if there are any. A TARGET_CODE operand, which comes last, is left to the
     * caller. Without `text` it is faster, and leaves `mnemonic_length` zero. */
    bool (*decode)(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text);

    const Decoder *intel; /* the same in Intel's syntax, or NULL */
};

extern const Decoder x86_64_decoder, i386_decoder, arm64_decoder, arm_decoder, thumb_decoder;
extern const Decoder powerpc_little_decoder, powerpc_big_decoder;
