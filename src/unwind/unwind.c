#include "unwind/unwind.h"

#include "unwind/expression.h"

#include <dwarf.h>

enum {
    NOT_SAVED = -1,
    FRAME_RECORD_SIZE = 2 * STACK_WORD, /* a saved frame pointer, then a return address */
    MAX_DUMP_SIZE = 1 << 30,            /* so that offsets fit in `saved_at`; the kernel's limit is 64 KiB */
};

static void forget_registers(Unwinder *unwinder, StackEnd reason)
{
    for (size_t number = 0; number < unwinder->state.register_count; number++)
        unwinder->state.registers[number] = value_unknown(reason);
    for (size_t slot = 0; slot < MAX_SLOTS; slot++)
        unwinder->saved_at[slot] = NOT_SAVED;
}

StackEnd unwinder_start(Unwinder *unwinder, const Arch *arch, const StackDump *dump)
{
    const RegisterLayout *layout = arch ? arch->registers : NULL;
    if (!layout)
        return STACK_UNSUPPORTED;
    FrameState *state = &unwinder->state;
    state->register_count = layout->register_count;
    forget_registers(unwinder, STACK_UNSUPPORTED);

    Cursor sampled = cursor_over(dump->registers, dump->swapped);
    for (size_t bit = 0; bit < layout->sampled_count; bit++) {
        if (!(dump->register_mask >> bit & 1))
            continue;
        const uint64_t number = cursor_u64(&sampled);
        if (layout->sampled[bit] != NO_REGISTER)
            state->registers[layout->sampled[bit]] = value_known(number);
    }
    const Value stack_pointer = state->registers[layout->stack_pointer];
    const Value program_counter = state->registers[layout->program_counter];
    if (sampled.overrun || stack_pointer.failure || program_counter.failure)
        return STACK_UNSUPPORTED;

    state->stack = (Bytes){dump->stack.data, MIN(dump->stack.size, MAX_DUMP_SIZE)};
    state->stack_start = stack_pointer.number;
    state->swapped = dump->swapped;
    unwinder->layout = dump->is_32_bit ? NULL : layout;
    unwinder->address = program_counter.number;
    unwinder->is_caller = false;
    /* Each return address takes a word of the dump, but for one that is still in a register. */
    unwinder->steps_left = state->stack.size / STACK_WORD + 1;
    return STACK_CONTINUES;
}

static inline Value slot_value(const Unwinder *unwinder, size_t slot)
{
    const FrameState *state = &unwinder->state;
    return unwinder->saved_at[slot] < 0
               ? state->registers[unwinder->layout->slots[slot]]
               : state_load(state, state->stack_start + (uint64_t)unwinder->saved_at[slot]);
}

/* Only a frame that was interrupted can be empty: a call needs room to keep a return address. */
static inline bool leads_outwards(const Unwinder *unwinder, uint64_t caller_stack_pointer)
{
    const uint64_t current = unwinder->state.registers[unwinder->layout->stack_pointer].number;
    return unwinder->is_caller ? caller_stack_pointer > current : caller_stack_pointer >= current;
}

/* A caller's own call has overwritten it. */
static inline bool link_register_is_live(const Unwinder *unwinder)
{
    return unwinder->layout->has_link_register && !unwinder->is_caller;
}

static inline StackEnd enter_frame(Unwinder *unwinder, Value return_address, Value stack_pointer,
                                   bool is_caller)
{
    if (return_address.failure)
        return return_address.failure;
    const uint64_t address = return_address.number & unwinder->layout->address_mask;
    if (address == 0 && is_caller) /* how some runtimes mark the outermost frame */
        return STACK_COMPLETE;
    if (unwinder->steps_left == 0)
        return STACK_BROKEN;
    unwinder->steps_left--;
    unwinder->state.registers[unwinder->layout->stack_pointer] = stack_pointer;
    unwinder->state.registers[unwinder->layout->program_counter] = value_known(address);
    unwinder->address = address - is_caller;
    unwinder->is_caller = is_caller;
    return STACK_CONTINUES;
}

/* Without a rule the register may hold anything, so it is followed only to a likely frame record. */
static StackEnd step_by_frame_pointer(Unwinder *unwinder)
{
    const RegisterLayout *layout = unwinder->layout;
    FrameState *state = &unwinder->state;
    const Value record = slot_value(unwinder, SLOT_FRAME_POINTER);
    if (record.failure || record.number % STACK_WORD != 0 ||
        record.number < state->registers[layout->stack_pointer].number)
        return STACK_NO_RULE;
    const Value frame_pointer = state_load(state, record.number);
    const Value return_address = state_load(state, record.number + STACK_WORD);
    if (frame_pointer.failure || return_address.failure || return_address.number == 0)
        return STACK_NO_RULE;

    forget_registers(unwinder, STACK_NO_RULE);
    state->registers[layout->slots[SLOT_FRAME_POINTER]] = frame_pointer;
    /* Where the number is not the stack pointer, it is still a lower bound for it. */
    const Value stack_pointer = {record.number + FRAME_RECORD_SIZE,
                                 layout->has_link_register ? STACK_NO_RULE : STACK_CONTINUES};
    return enter_frame(unwinder, return_address, stack_pointer, true);
}

static inline StackEnd step_by_small_rule(Unwinder *unwinder, const FrameRule *rule, Value base)
{
    const FrameState *state = &unwinder->state;
    if (base.failure)
        return base.failure;
    const uint64_t cfa = base.number + (uint64_t)rule->cfa_offset;
    if (!leads_outwards(unwinder, cfa) || cfa < state->stack_start)
        return STACK_BROKEN;
    if (cfa - state->stack_start > MAX_DUMP_SIZE)
        return STACK_DUMP_TOO_SHORT;

    /* An epilogue's rule still describes the registers that it has popped. They lie below the dump, and the
     * register itself is right. The loop has no branch, so that it compiles to a few vector instructions. */
    const int32_t cfa_at = (int32_t)(cfa - state->stack_start);
    int8_t slots[MAX_SLOTS]; /* a copy cannot overlap `saved_at` */
    memcpy(slots, rule->slots, sizeof slots);
    for (size_t slot = 0; slot < MAX_SLOTS; slot++) {
        const int32_t at = cfa_at + slots[slot] * STACK_WORD;
        const int32_t is_saved = -((slots[slot] != 0) & (at >= 0));
        unwinder->saved_at[slot] = (at & is_saved) | (unwinder->saved_at[slot] & ~is_saved);
    }
    Value return_address = value_unknown(STACK_BROKEN);
    const int32_t return_offset = slots[SLOT_RETURN_ADDRESS] * STACK_WORD;
    if (return_offset != 0 && cfa_at + return_offset >= 0)
        return_address = state_load(state, cfa + (uint64_t)return_offset);
    else if (link_register_is_live(unwinder))
        return_address = slot_value(unwinder, SLOT_RETURN_ADDRESS);
    return enter_frame(unwinder, return_address, value_known(cfa), true);
}

static void restore_register(Value *value, FrameExpression expression, const FrameState *state, Value cfa)
{
    if (expression.count == 0)
        return;
    const Value result = expression_evaluate(expression, state, cfa);
    const uint8_t last = expression.operations[expression.count - 1].atom;
    if (result.failure || last == DW_OP_stack_value || last == DW_OP_regx)
        *value = result;
    else if (result.number >= state->stack_start) /* else popped already, as in step_by_small_rule */
        *value = state_load(state, result.number);
}

static StackEnd step_by_general_rule(Unwinder *unwinder, const GeneralRule *rule, bool is_signal)
{
    const RegisterLayout *layout = unwinder->layout;
    FrameState *state = &unwinder->state;
    for (size_t slot = 0; slot < layout->slot_count; slot++) {
        state->registers[layout->slots[slot]] = slot_value(unwinder, slot);
        unwinder->saved_at[slot] = NOT_SAVED;
    }
    const Value cfa = expression_evaluate(rule->cfa, state, value_unknown(STACK_BROKEN));
    if (cfa.failure)
        return cfa.failure;

    FrameState caller = *state;
    if (!link_register_is_live(unwinder))
        caller.registers[rule->return_register] = value_unknown(STACK_BROKEN);
    for (size_t number = 0; number < layout->register_count; number++)
        restore_register(&caller.registers[number], rule->registers[number], state, cfa);
    const Value stack_pointer =
        rule->registers[layout->stack_pointer].count ? caller.registers[layout->stack_pointer] : cfa;
    if (stack_pointer.failure)
        return stack_pointer.failure;
    if (!leads_outwards(unwinder, stack_pointer.number)) {
        if (!is_signal)
            return STACK_BROKEN;
        /* The handler had a stack of its own, and nothing of the interrupted one was dumped. */
        caller.stack = (Bytes){0};
        caller.stack_start = stack_pointer.number;
    }
    const Value return_address = caller.registers[rule->return_register];
    *state = caller;
    return enter_frame(unwinder, return_address, stack_pointer, !is_signal);
}

StackEnd unwinder_step(Unwinder *unwinder, const FrameRule *rule)
{
    if (!unwinder->layout)
        return STACK_UNSUPPORTED;
    if (rule->switches_stacks)
        return STACK_SWITCHED;
    Value base = unwinder->state.registers[unwinder->layout->stack_pointer];
    switch (rule->kind) {
    case RULE_FROM_STACK_POINTER:
        if (base.failure)
            return step_by_frame_pointer(unwinder);
        break;
    case RULE_FROM_FRAME_POINTER:
        base = slot_value(unwinder, SLOT_FRAME_POINTER);
        break;
    case RULE_GENERAL:
    case RULE_SIGNAL:
        return step_by_general_rule(unwinder, rule->general, rule->kind == RULE_SIGNAL);
    case RULE_OUTERMOST:
        return STACK_COMPLETE;
    default:
        return step_by_frame_pointer(unwinder);
    }
    return step_by_small_rule(unwinder, rule, base);
}
