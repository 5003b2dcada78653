#include "code/machine_state.h"

enum { WORD = 8 };

/* A frame that was aligned at run time is at no known distance from the CFA, so it gets a range of its own.
 */
#define ALIGNED_FRAME (-(INT64_C(1) << 40))

typedef struct {
    MachineState *state;
    const FunctionFacts *facts;
    const FlowStep *step;
    uint32_t index;
} Run;

void machine_state_start(MachineState *state, const FunctionFacts *facts, bool is_entry)
{
    state->spill_count = 0;
    state->is_partial = !is_entry;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        state->registers[i] = is_entry ? ANY_VALUE : value_at(VALUE_UNSEEN, 0);
    state->registers[REGISTER_IMAGE] = value_at(VALUE_GLOBAL, 0);
    state->registers[REGISTER_THREAD] = value_at(VALUE_THREAD, facts->fixed->thread_pointer);
    if (is_entry && facts->result)
        state->registers[facts->arch->lowering->result_address] = value_pointing_to(facts->result, 0);
    if (is_entry)
        state->registers[facts->arch->registers->stack_pointer] =
            value_at(VALUE_FRAME, facts->arch->lowering->entry_offset);
}

static const Spill *spill_at(const MachineState *state, int64_t place)
{
    for (uint32_t i = 0; i < state->spill_count; i++)
        if (state->spills[i].place == place)
            return &state->spills[i];
    return NULL;
}

static void forget_spills(MachineState *state, int64_t place, uint64_t size)
{
    for (uint32_t i = state->spill_count; i-- > 0;)
        if ((uint64_t)state->spills[i].place - (uint64_t)place + WORD - 1 < size + WORD - 1)
            state->spills[i] = state->spills[--state->spill_count];
}

static bool says_nothing(Value value)
{
    return value.kind == VALUE_NUMBER && value.stride == 1 && !value.offset;
}

/* Addresses of different variables are joined as pointers to their types. */
static Value join(const FixedData *fixed, Value old, Value other)
{
    if (value_equal(old, other) || says_nothing(old) || says_nothing(other))
        return value_join(old, other);
    const Value ours = fixed_data_pointer(fixed, old), theirs = fixed_data_pointer(fixed, other);
    return ours.kind == VALUE_POINTER && theirs.kind == VALUE_POINTER ? value_join(ours, theirs)
                                                                      : value_join(old, other);
}

static bool join_into(const FixedData *fixed, Value *value, Value other)
{
    if (value_equal(*value, other))
        return false;
    const Value old = *value;
    *value = join(fixed, old, other);
    return !value_equal(old, *value);
}

bool machine_state_join(MachineState *state, const MachineState *other, const FunctionFacts *facts)
{
    bool changed = state->is_partial && !other->is_partial;
    state->is_partial &= other->is_partial;
    for (size_t i = 0; i < REGISTER_SCRATCH; i++)
        changed |= join_into(facts->fixed, &state->registers[i], other->registers[i]);
    for (uint32_t i = state->spill_count; i-- > 0;) {
        const Spill *theirs = spill_at(other, state->spills[i].place);
        if (theirs) {
            changed |= join_into(facts->fixed, &state->spills[i].value, theirs->value);
        } else if (!other->is_partial) {
            state->spills[i] = state->spills[--state->spill_count];
            changed = true;
        }
    }
    return changed;
}

static Value pointer_at(const Run *run, uint64_t instruction, Value address)
{
    return address.kind == VALUE_FRAME ? declarations_on_stack(&run->facts->declarations, instruction,
                                                               run->state->registers, address, NULL)
                                       : fixed_data_pointer(run->facts->fixed, address);
}

/* An address stays one if DWARF has nothing to add, since it also says which slot or table is meant. */
static Value correct(const Run *run, Value found, Value declared, bool is_hint)
{
    const Value pointer = pointer_at(run, run->step->address, found);
    const bool is_address = found.kind >= VALUE_GLOBAL && found.kind <= VALUE_JUMP;
    if (is_hint ? is_address || value_is_specific(pointer)
                : is_address && pointer.kind != VALUE_POINTER && declared.type->kind == TYPE_VOID)
        return found;
    const Value corrected = value_correct(pointer, declared);
    return value_equal(corrected, pointer) ? found : corrected;
}

static void apply_declarations(const Run *run)
{
    const Declarations *declarations = &run->facts->declarations;
    for (uint32_t next = declarations->first[run->index]; next;) {
        const Declaration *declaration = &g_array_index(declarations->in_registers, Declaration, next - 1);
        Value *value = &run->state->registers[declaration->subject];
        if (!value_equal(*value, declaration->pointer))
            *value = correct(run, *value, declaration->pointer, declaration->is_hint);
        next = declaration->next;
    }
}

/* An unknown number gets its origin from the first step that computes with it. */
static Value operand(const Run *run, uint8_t number, unsigned position)
{
    if (number == NO_REGISTER)
        return value_at(VALUE_NUMBER, 0);
    Value *value = &run->state->registers[number];
    if (value->kind == VALUE_NUMBER && value->stride && !value->origin && number != REGISTER_SCRATCH)
        value->origin = 2 * run->index + position + 1;
    return *value;
}

static Value evaluate(const Run *run, const Sum *sum)
{
    Value value = operand(run, sum->base, 0);
    if (sum->index != NO_REGISTER)
        value = value_add(value, operand(run, sum->index, 1), sum->scale);
    return sum->displacement ? value_add(value, value_at(VALUE_NUMBER, sum->displacement), 1) : value;
}

static bool fits(Value address, uint32_t size)
{
    return address.kind == VALUE_POINTER && value_locate(address, size).status == ACCESS_RESOLVED;
}

/* One register can stand for several variables, such as a header and the object behind it. Where the access
 * does not fit the type that the register has, it is through one of the others. */
static Value address_of(const Run *run, const Operation *operation)
{
    const Value address = evaluate(run, &operation->sum);
    const Declarations *declarations = &run->facts->declarations;
    uint32_t next = declarations->first[run->index];
    if (!next || address.kind != VALUE_POINTER || fits(address, operation->size))
        return address;
    Sum rest = operation->sum;
    rest.base = NO_REGISTER;
    while (next) {
        const Declaration *declaration = &g_array_index(declarations->in_registers, Declaration, next - 1);
        const Value other = value_add(declaration->pointer, evaluate(run, &rest), 1);
        if (declaration->subject == operation->sum.base && value_is_specific(other) && other.type->depth &&
            fits(other, operation->size))
            return other;
        next = declaration->next;
    }
    return address;
}

static bool is_canary(const Run *run, Value address)
{
    const int64_t offset = run->facts->arch->lowering->canary_offset;
    const Spill *spill = value_is_exactly(address, VALUE_FRAME) ? spill_at(run->state, address.offset) : NULL;
    return address.kind == VALUE_CANARY || (spill && spill->value.kind == VALUE_CANARY) ||
           (offset && value_is_exactly(address, VALUE_THREAD) &&
            (uint64_t)address.offset - (uint64_t)run->facts->fixed->thread_pointer == (uint64_t)offset);
}

static Value reload(const Run *run, Value address)
{
    const Spill *spill = address.stride ? NULL : spill_at(run->state, address.offset);
    const Value found = spill ? spill->value : run->state->is_partial ? value_at(VALUE_UNSEEN, 0) : ANY_VALUE;
    const DataType *indirect = NULL;
    const Value variable = declarations_on_stack(&run->facts->declarations, run->step->address,
                                                 run->state->registers, address, &indirect);
    const Value declared = indirect ? value_pointing_to(indirect, 0) : value_loaded_from(variable);
    return declared.kind == VALUE_POINTER ? correct(run, found, declared, false) : found;
}

static Value load(const Run *run, Value address, uint32_t size)
{
    const FixedData *fixed = run->facts->fixed;
    if (address.kind == VALUE_GLOBAL || address.kind == VALUE_NUMBER) {
        const uint32_t table = flow_graph_table_at(run->facts->graph, (uint64_t)address.offset);
        if (table != NO_INDEX)
            return value_at(VALUE_JUMP, table);
    }
    if (size != WORD)
        return ANY_VALUE;
    if (is_canary(run, address))
        return value_at(VALUE_CANARY, 0);
    if (address.kind == VALUE_FRAME)
        return reload(run, address);
    if (fixed->lowering->has_locals_below && value_equal(address, run->state->registers[REGISTER_THREAD]))
        return address;
    const FixedSlot *slot = fixed_data_slot(fixed, address);
    return slot ? fixed_data_content(fixed, slot) : value_loaded_from(fixed_data_pointer(fixed, address));
}

static void store(const Run *run, Value address, const Operation *operation)
{
    MachineState *state = run->state;
    if (!value_is_exactly(address, VALUE_FRAME))
        return;
    forget_spills(state, address.offset, operation->size);
    if (operation->subject == NO_REGISTER || operation->size != WORD || state->spill_count == MAX_SPILLS)
        return;
    const Value value = state->registers[operation->subject];
    if (!says_nothing(value))
        state->spills[state->spill_count++] = (Spill){address.offset, value};
}

static Access locate_on_stack(const Run *run, Value address, const Operation *operation)
{
    /* A variable's place is given from the instruction after the one that puts it there. */
    const uint64_t next = run->step->address + run->step->lowered.decoded.size;
    Value pointer = operation->kind == OPERATION_STORE ? pointer_at(run, next, address) : address;
    if (pointer.kind != VALUE_POINTER)
        pointer = pointer_at(run, run->step->address, address);
    if (pointer.kind == VALUE_POINTER)
        return value_locate(pointer, operation->size);
    return (Access){.status = address.stride ? ACCESS_NO_TYPE : ACCESS_STACK};
}

static Access locate(const Run *run, Value address, const Operation *operation)
{
    const bool saves_canary = operation->kind == OPERATION_STORE && operation->subject != NO_REGISTER &&
                              run->state->registers[operation->subject].kind == VALUE_CANARY;
    if (run->step->lowered.is_bookkeeping)
        return (Access){.status = ACCESS_STACK};
    if (saves_canary || is_canary(run, address))
        return (Access){.status = ACCESS_CANARY};
    if (address.kind == VALUE_FRAME)
        return locate_on_stack(run, address, operation);
    const Value pointer = fixed_data_pointer(run->facts->fixed, address);
    if (pointer.kind == VALUE_POINTER)
        return value_locate(pointer, operation->size);
    if (pointer.kind == VALUE_DISPUTED)
        return (Access){.status = ACCESS_PATHS_DISAGREE};
    const bool is_fixed =
        pointer.kind == VALUE_GLOBAL || pointer.kind == VALUE_THREAD || operation->sum.base == NO_REGISTER;
    return (Access){.status = is_fixed ? ACCESS_NO_VARIABLE : ACCESS_NO_TYPE};
}

static Value compute(const Run *run, const Operation *operation)
{
    const Sum *sum = &operation->sum;
    const Value *registers = run->state->registers;
    if (operation->kind == OPERATION_MULTIPLY)
        return value_multiply(operand(run, sum->base, 0), operand(run, sum->index, 1));
    if (operation->kind == OPERATION_MASK)
        return operation->subject == run->facts->arch->registers->stack_pointer
                   ? value_at(VALUE_FRAME, ALIGNED_FRAME)
                   : value_mask(registers[sum->base], sum->displacement);
    const Value value = evaluate(run, sum);
    if (operation->kind == OPERATION_CHOOSE)
        return join(run->facts->fixed, registers[operation->subject], value);
    const bool survives =
        operation->kind == OPERATION_SET || value.kind == VALUE_NUMBER || value.kind == VALUE_JUMP;
    return survives ? value : ANY_VALUE;
}

static const DataType *callee_type(const Run *run)
{
    const Lowered *lowered = &run->step->lowered;
    const FixedData *fixed = run->facts->fixed;
    uint64_t address = lowered->decoded.target;
    if (lowered->decoded.target_kind != TARGET_CODE) {
        const Value callee = run->state->registers[lowered->destination.base];
        const FixedSlot *slot = fixed_data_slot(fixed, value_at(VALUE_GLOBAL, (int64_t)address));
        if (callee.kind == VALUE_POINTER)
            return callee.type->kind == TYPE_FUNCTION ? callee.type : NULL;
        if (!value_is_exactly(callee, VALUE_GLOBAL))
            return slot && slot->name ? variables_function_type_by_name(fixed->binary, slot->name) : NULL;
        address = (uint64_t)callee.offset;
    }
    const Symbol *symbol = binary_symbol_at(fixed->binary, address);
    if (symbol && g_str_has_suffix(symbol->name, "@plt")) {
        g_autofree char *name = g_strndup(symbol->name, strcspn(symbol->name, "@"));
        return variables_function_type_by_name(fixed->binary, name);
    }
    return variables_function_type(fixed->binary, address);
}

static void call(const Run *run)
{
    const Lowering *lowering = run->facts->arch->lowering;
    Value *registers = run->state->registers;
    const FixedSlot *descriptor = fixed_data_slot(run->facts->fixed, registers[lowering->result]);
    if (descriptor && descriptor->kind == FIXED_DESCRIPTOR) {
        registers[lowering->result] = descriptor->value;
        return;
    }
    const FixedSlot *module = fixed_data_slot(run->facts->fixed, registers[lowering->first_argument]);
    const DataType *callee = callee_type(run);
    for (size_t i = 0; i < REGISTER_SCRATCH; i++) {
        if (lowering->preserved >> i & 1)
            continue;
        if (value_is_exactly(registers[i], VALUE_FRAME)) /* the callee may write there */
            forget_spills(run->state, registers[i].offset, WORD);
        registers[i] = ANY_VALUE;
    }
    if (module && module->kind == FIXED_MODULE)
        registers[lowering->result] = module->value;
    else if (callee && callee->element && callee->element->size == WORD)
        registers[lowering->result] = value_loaded_from(value_pointing_to(callee->element, 0));
}

void machine_state_run(MachineState *state, const FunctionFacts *facts, uint32_t step, Access *access)
{
    const Run run = {state, facts, &facts->graph->steps[step], step};
    const Lowered *lowered = &run.step->lowered;
    apply_declarations(&run);
    state->registers[REGISTER_SCRATCH] = ANY_VALUE;
    for (const Operation *operation = lowered->operations; operation < lowered->operations + lowered->count;
         operation++) {
        if (operation->kind < OPERATION_LOAD) {
            state->registers[operation->subject] = compute(&run, operation);
            continue;
        }
        const Value address = address_of(&run, operation);
        if (access)
            *g_steal_pointer(&access) = locate(&run, address, operation);
        if (operation->kind != OPERATION_LOAD)
            store(&run, address, operation);
        else if (operation->subject != NO_REGISTER)
            state->registers[operation->subject] = load(&run, address, operation->size);
    }
    for (uint32_t rest = lowered->clobbers; rest; rest &= rest - 1)
        state->registers[__builtin_ctz(rest)] = ANY_VALUE;
    if (lowered->decoded.kind == INSTRUCTION_CALL)
        call(&run);
}
