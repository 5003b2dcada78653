/* An architecture's registers, as the unwinder needs them. A register is named by its DWARF number. */
#pragma once

#include "arch/arch.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_REGISTERS = 33, STACK_WORD = 8 };

/* A slot is a register that ordinary functions save on the stack. The other callee-saved ones follow. */
enum { SLOT_RETURN_ADDRESS, SLOT_FRAME_POINTER, MAX_SLOTS = 16 /* a whole vector */ };

enum { NO_REGISTER = UINT8_MAX };

struct RegisterLayout {
    uint8_t register_count;
    uint8_t stack_pointer, program_counter;

    /* The register for each bit of perf's sample_regs_user, or NO_REGISTER. */
    uint8_t sampled[MAX_REGISTERS];
    uint8_t sampled_count;

    uint8_t slots[MAX_SLOTS];
    uint8_t slot_count;

    /* A call leaves the return address in a register, and does not push it. The saved frame pointer and
     * return address may then lie anywhere in a frame, so they do not give the caller's stack pointer. */
    bool has_link_register;

    /* A PLT stub leaves the stack alone for this many bytes. */
    uint8_t stub_prefix_size;

    /* The bits of a return address that are not a pointer authentication code. */
    uint64_t address_mask;
};

extern const RegisterLayout x86_64_registers, arm64_registers;
