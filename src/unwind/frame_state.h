/* What is known of a thread in one frame: its registers, and the dump of its stack. */
#pragma once

#include "arch/registers.h"
#include "base/cursor.h"
#include "unwind/stack_end.h"

/* A number, or why it cannot be had. That ends a stack only if a rule needs the number. */
typedef struct {
    uint64_t number;
    StackEnd failure; /* STACK_CONTINUES if `number` is known */
} Value;

typedef struct {
    Bytes stack;
    uint64_t stack_start; /* the address of the dump's first byte */
    bool swapped;
    uint8_t register_count;
    Value registers[MAX_REGISTERS];
} FrameState;

static inline Value value_known(uint64_t number)
{
    return (Value){number, STACK_CONTINUES};
}

static inline Value value_unknown(StackEnd failure)
{
    return (Value){0, failure};
}

static inline Value state_register(const FrameState *state, uint64_t number)
{
    return number < state->register_count ? state->registers[number] : value_unknown(STACK_BROKEN);
}

static inline Value state_load(const FrameState *state, uint64_t address)
{
    if (address < state->stack_start)
        return value_unknown(STACK_BROKEN);
    Cursor word = cursor_within(state->stack, address - state->stack_start, STACK_WORD, state->swapped);
    return word.overrun ? value_unknown(STACK_DUMP_TOO_SHORT) : value_known(cursor_u64(&word));
}
