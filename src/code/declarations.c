#include "code/declarations.h"

static uint32_t registers_written(const Lowered *lowered, const Lowering *lowering)
{
    uint32_t written =
        lowered->clobbers | (lowered->decoded.kind == INSTRUCTION_CALL ? ~lowering->preserved : 0);
    for (size_t i = 0; i < lowered->count; i++) {
        const Operation *operation = &lowered->operations[i];
        if (operation->kind <= OPERATION_LOAD && operation->subject < REGISTER_SCRATCH)
            written |= 1U << operation->subject;
    }
    return written;
}

static uint32_t bases_used(const Lowered *lowered)
{
    uint32_t bases = 0;
    for (size_t i = 0; i < lowered->count; i++)
        if (lowered->operations[i].size && lowered->operations[i].sum.base < REGISTER_SCRATCH)
            bases |= 1U << lowered->operations[i].sum.base;
    return bases;
}

/* A scalar "in memory" is mostly a copy of some member, and says nothing of what the base points to. */
static Value pointer_in_base(const VariablePlace *place, const RegisterLayout *registers)
{
    const int64_t offset = (int64_t) - (uint64_t)place->offset;
    if (place->base >= REGISTER_SCRATCH || place->base == registers->stack_pointer)
        return ANY_VALUE;
    if (place->kind == PLACE_VALUE)
        return value_pointing_to(data_type_target(data_type_pointer_at(place->type, place->piece_offset)),
                                 offset);
    const bool is_object = place->kind == PLACE_MEMORY && place->type->depth && !place->piece_size &&
                           place->base != registers->slots[SLOT_FRAME_POINTER];
    return is_object ? value_pointing_to(place->type, offset) : ANY_VALUE;
}

/* A register has its value from the step after the last that wrote it, which may be before DWARF names it. */
static uint32_t first_with_same_value(const uint32_t *written, uint32_t step, uint16_t number)
{
    enum { REACH = 64 }; /* keeps a long block with many variables from taking quadratic time */
    const uint32_t limit = step > REACH ? step - REACH : 0;
    while (step > limit && !(written[step] >> number & 1))
        step--;
    return step;
}

static void declare(Declarations *declarations, uint32_t step, Declaration declaration)
{
    declaration.next = declarations->first[step];
    declarations->first[step] = g_array_append_val(declarations->in_registers, declaration)->len;
}

Declarations declarations_arrange(const FunctionVariables *variables, const FlowGraph *graph,
                                  const Arch *arch)
{
    Declarations result = {g_new0(uint32_t, graph->step_count),
                           g_array_new(FALSE, FALSE, sizeof(Declaration)),
                           g_array_new(FALSE, FALSE, sizeof(VariablePlace))};
    g_autofree uint32_t *written = g_new(uint32_t, graph->step_count);
    g_autofree uint32_t *news = g_new(uint32_t, graph->step_count);
    for (uint32_t i = 0; i < graph->step_count; i++) {
        written[i] = graph->blocks[graph->steps[i].block].first == i
                         ? UINT32_MAX
                         : registers_written(&graph->steps[i - 1].lowered, arch->lowering);
        news[i] = written[i] | bases_used(&graph->steps[i].lowered);
    }

    /* Backwards, so that each step's list is in the order of declaration and inner variables come last. */
    for (size_t i = variables->place_count; i-- > 0;) {
        const VariablePlace *place = &variables->places[i];
        if (place->kind != PLACE_VALUE && (place->base == BASE_CFA || place->base < REGISTER_SCRATCH))
            g_array_append_val(result.in_memory, *place);
        Declaration declaration = {.pointer = pointer_in_base(place, arch->registers),
                                   .subject = (uint8_t)place->base,
                                   .is_hint = place->kind != PLACE_VALUE || place->offset};
        if (declaration.pointer.kind != VALUE_POINTER)
            continue;
        const uint32_t first = flow_graph_step_from(graph, place->start);
        for (uint32_t step = first; step < graph->step_count && graph->steps[step].address < place->end;
             step++) {
            if (step != first && !(news[step] >> place->base & 1))
                continue;
            declaration.is_hint |= place->is_for_scope && step != first;
            declare(&result, step, declaration);
            const uint32_t since = step == first && !declaration.is_hint && !place->is_for_scope
                                       ? first_with_same_value(written, step, place->base)
                                       : step;
            if (since < step)
                declare(&result, since,
                        (Declaration){
                            .pointer = declaration.pointer, .subject = declaration.subject, .is_hint = true});
        }
    }
    return result;
}

void declarations_clear(Declarations *declarations)
{
    g_free(declarations->first);
    g_array_unref(declarations->in_registers);
    g_array_unref(declarations->in_memory);
}

/* Of variables that share a place, the one that says most. */
static bool says_more(const VariablePlace *place, const VariablePlace *best)
{
    if (!best || place->type->size != best->type->size)
        return !best || place->type->size > best->type->size;
    const Value ours = value_pointing_to(data_type_target(place->type), 0);
    const Value theirs = value_pointing_to(data_type_target(best->type), 0);
    if (ours.kind != VALUE_POINTER || theirs.kind != VALUE_POINTER)
        return place->depth < best->depth;
    return !data_type_equal(value_correct(ours, theirs).type, theirs.type);
}

Value declarations_on_stack(const Declarations *declarations, uint64_t instruction, const Value *registers,
                            Value place, const DataType **indirect)
{
    const VariablePlace *best = NULL;
    uint64_t best_offset = 0;
    for (size_t i = 0; i < declarations->in_memory->len; i++) {
        const VariablePlace *variable = &g_array_index(declarations->in_memory, VariablePlace, i);
        if (instruction < variable->start || instruction >= variable->end)
            continue;
        const Value base = variable->base == BASE_CFA ? value_at(VALUE_FRAME, 0) : registers[variable->base];
        const uint64_t offset = (uint64_t)place.offset - (uint64_t)base.offset - (uint64_t)variable->offset;
        if (!value_is_exactly(base, VALUE_FRAME))
            continue;
        if (variable->kind == PLACE_INDIRECT) {
            if (!offset && indirect)
                *indirect = variable->type;
        } else if (offset < (variable->piece_size ? variable->piece_size : variable->type->size) &&
                   says_more(variable, best)) {
            best = variable;
            best_offset = offset + variable->piece_offset;
        }
    }
    const Value pointer = best ? value_into_variable(best->type, (int64_t)best_offset, place.stride) : place;
    return pointer.kind == VALUE_POINTER ? pointer : place;
}
