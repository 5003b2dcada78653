/* The numbers come from each architecture's DWARF ABI, and the sampled order from its asm/perf_regs.h. */
#include "arch/registers.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };

const RegisterLayout x86_64_registers = {
    .register_count = RIP + 1,
    .stack_pointer = RSP,
    .program_counter = RIP,
    /* The gap holds the flags and six segment registers. */
    .sampled = {RAX,         RBX,         RCX,         RDX,         RSI,         RDI,
                RBP,         RSP,         RIP,         NO_REGISTER, NO_REGISTER, NO_REGISTER,
                NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER, R8,          R9,
                R10,         R11,         R12,         R13,         R14,         R15},
    .sampled_count = 24,
    .slots = {RIP, RBP, RBX, R12, R13, R14, R15},
    .slot_count = 7,
    .stub_prefix_size = 11, /* a lazy stub's jump and push */
    .address_mask = UINT64_MAX,
};

const RegisterLayout arm64_registers = {
    .register_count = 33,
    .stack_pointer = 31,
    .program_counter = 32,
    .sampled = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32},
    .sampled_count = 33,
    .slots = {30, 29, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28},
    .slot_count = 12,
    .has_link_register = true,
    .stub_prefix_size = 24,
    .address_mask = (UINT64_C(1) << 48) - 1, /* Linux maps nothing higher unless a program asks for it */
};
