/* What an instruction does to the general registers and to memory, in a form that is the same for every
 * architecture and says just enough to follow a pointer. Registers go by their DWARF numbers. */
#pragma once

#include "arch/decoder.h"
#include "arch/registers.h"

/* Registers that no processor has. The first is for an instruction's own steps. The other two hold the
 * thread pointer, and the place where the binary's address 0 was loaded. */
enum { REGISTER_SCRATCH = 32, REGISTER_THREAD, REGISTER_IMAGE, REGISTER_COUNT };

/* base + index * scale + displacement. Either register may be NO_REGISTER. */
typedef struct {
    int64_t displacement;
    int32_t scale;
    uint8_t base, index;
} Sum;

typedef enum {
    OPERATION_SET,        /* the register becomes the sum: moves, constants, additions and shifts */
    OPERATION_SET_NARROW, /* the same in 32 bits, which no pointer survives */
    OPERATION_CHOOSE,     /* it becomes the sum, or stays as it is */
    OPERATION_MASK,       /* it becomes base & displacement */
    OPERATION_MULTIPLY,   /* it becomes base * index */
    OPERATION_LOAD,       /* from the sum; the register may be NO_REGISTER, here and below */
    OPERATION_STORE,
    OPERATION_UPDATE, /* memory is read and written, and no register says with what */
} OperationKind;

typedef struct {
    Sum sum;
    uint16_t size; /* of the memory */
    uint8_t kind, subject;
} Operation;

typedef struct {
    Decoded decoded;
    Operation operations[4];
    uint8_t count;
    uint8_t access_size; /* from the first operation on memory; 0 if there is none */
    bool is_bookkeeping; /* that memory is the top of the stack, by the instruction's nature */
    bool is_padding;
    bool is_trap;
    bool may_fuse;     /* a comparison that the processor runs as one with a conditional jump after it */
    Sum destination;   /* of an indirect jump or call */
    uint32_t clobbers; /* registers that hold anything at all after the operations */
} Lowered;

struct Lowering {
    /* `state` is the architecture's decoder's. Returns false if the bytes do not decode. */
    bool (*lower)(void *state, Bytes bytes, uint64_t address, Lowered *lowered);

    uint32_t preserved; /* by calls */
    uint8_t first_argument, result;
    uint8_t result_address; /* where the caller wants a struct that is too large for registers */
    int8_t entry_offset;    /* of the stack pointer from the CFA, as a function begins */
    uint8_t canary_offset;  /* from the thread pointer; 0 if the canary is a global */
    bool has_locals_below;  /* thread-locals end at the thread pointer, which points to itself */
};

extern const Lowering x86_64_lowering, arm64_lowering;

static inline Sum sum_of(uint8_t base, int64_t displacement)
{
    return (Sum){.displacement = displacement, .base = base, .index = NO_REGISTER};
}

static inline void lowered_add(Lowered *lowered, OperationKind kind, uint8_t subject, Sum sum, unsigned size)
{
    if (kind < OPERATION_LOAD && subject == NO_REGISTER)
        return;
    lowered->operations[lowered->count++] = (Operation){sum, (uint16_t)size, (uint8_t)kind, subject};
    if (!lowered->access_size)
        lowered->access_size = (uint8_t)MIN(size, UINT8_MAX);
}

static inline void lowered_clobber(Lowered *lowered, uint8_t number)
{
    if (number < REGISTER_SCRATCH)
        lowered->clobbers |= 1U << number;
}
