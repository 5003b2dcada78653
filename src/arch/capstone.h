/* What the decoders that use Capstone share. It is loaded when the first of them opens, and stays loaded. */
#pragma once

#include "arch/decoder.h"

#include <capstone.h>

typedef struct {
    csh handle;
    cs_insn *instruction; /* the last that was decoded */
    __typeof__(cs_disasm_iter) *next;
    void *library;
    bool swapped; /* the code's byte order is not ours */

    /* An address takes two instructions to build. These are the registers that hold a first half. */
    uint64_t values[32];
    uint32_t known;
    bool has_begun;
} Capstone;

Capstone *capstone_open(cs_arch arch, cs_mode mode, GError **error);
void capstone_close(void *state);

/* Fills `instruction`, and resets `decoded` to a plain one of its size. */
bool capstone_decode(Capstone *capstone, Bytes bytes, uint64_t address, Decoded *decoded);

/* Sets `text`, if there is one, as `Decoder.decode` does. */
void capstone_write(const Capstone *capstone, Decoded *decoded, GString *text);

/* Sets the kind and target of an arm64 instruction that passes control. */
void arm64_find_branch(uint32_t word, uint64_t address, Decoded *decoded);

static inline void capstone_remember(Capstone *capstone, unsigned number, uint64_t value)
{
    capstone->values[number] = value;
    capstone->known |= 1U << number;
}

static inline uint32_t bit_field(uint32_t word, unsigned lowest, unsigned width)
{
    return word >> lowest & ((1U << width) - 1);
}

/* In two's complement, to be added to an address. */
static inline uint64_t signed_bit_field(uint32_t word, unsigned lowest, unsigned width)
{
    const uint64_t sign = UINT64_C(1) << (width - 1);
    return (bit_field(word, lowest, width) ^ sign) - sign;
}

static inline void set_target(Decoded *decoded, TargetKind kind, uint64_t address)
{
    decoded->target_kind = kind;
    decoded->target = address;
}
