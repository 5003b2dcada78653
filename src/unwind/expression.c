#include "unwind/expression.h"

#include <dwarf.h>

enum { MAX_DEPTH = 32, MAX_STEPS = 1000, BRANCH_SIZE = 3 };

/* Like a cursor, it keeps its first failure and yields zeros from then on. */
typedef struct {
    const FrameState *state;
    Value cfa;
    uint64_t stack[MAX_DEPTH];
    size_t depth;
    StackEnd failure;
} Evaluation;

static uint64_t give_up(Evaluation *evaluation, StackEnd failure)
{
    if (!evaluation->failure)
        evaluation->failure = failure;
    return 0;
}

static uint64_t require(Evaluation *evaluation, Value value)
{
    return value.failure ? give_up(evaluation, value.failure) : value.number;
}

static void push(Evaluation *evaluation, uint64_t number)
{
    if (evaluation->depth == MAX_DEPTH)
        give_up(evaluation, STACK_BROKEN);
    else
        evaluation->stack[evaluation->depth++] = number;
}

static uint64_t peek(Evaluation *evaluation, uint64_t below_top)
{
    return below_top < evaluation->depth ? evaluation->stack[evaluation->depth - 1 - below_top]
                                         : give_up(evaluation, STACK_BROKEN);
}

static uint64_t pop(Evaluation *evaluation)
{
    return evaluation->depth ? evaluation->stack[--evaluation->depth] : give_up(evaluation, STACK_BROKEN);
}

/* Moves the top entry beneath the `count` entries that follow it. */
static void bury(Evaluation *evaluation, size_t count)
{
    if (evaluation->depth <= count) {
        give_up(evaluation, STACK_BROKEN);
        return;
    }
    uint64_t *lowest = &evaluation->stack[evaluation->depth - 1 - count];
    const uint64_t top = lowest[count];
    memmove(lowest + 1, lowest, count * sizeof *lowest);
    *lowest = top;
}

static uint64_t load_part(Evaluation *evaluation, uint64_t address, uint64_t size)
{
    if (size == 0 || size > STACK_WORD)
        return give_up(evaluation, STACK_BROKEN);
    const uint64_t word = require(evaluation, state_load(evaluation->state, address));
    const uint64_t unused_bits = 8 * (STACK_WORD - size);
    const bool is_big_endian = evaluation->state->swapped != (G_BYTE_ORDER == G_BIG_ENDIAN);
    return (is_big_endian ? word : word << unused_bits) >> unused_bits;
}

static Value combine(uint8_t atom, uint64_t left, uint64_t right)
{
    const int64_t signed_left = (int64_t)left, signed_right = (int64_t)right;
    switch (atom) {
    case DW_OP_plus:
        return value_known(left + right);
    case DW_OP_minus:
        return value_known(left - right);
    case DW_OP_mul:
        return value_known(left * right);
    case DW_OP_div:
        if (signed_right == -1) /* dividing the lowest number by it would trap */
            return value_known(-left);
        return right ? value_known((uint64_t)(signed_left / signed_right)) : value_unknown(STACK_BROKEN);
    case DW_OP_mod:
        return right ? value_known(left % right) : value_unknown(STACK_BROKEN);
    case DW_OP_and:
        return value_known(left & right);
    case DW_OP_or:
        return value_known(left | right);
    case DW_OP_xor:
        return value_known(left ^ right);
    case DW_OP_shl:
        return value_known(right < 64 ? left << right : 0);
    case DW_OP_shr:
        return value_known(right < 64 ? left >> right : 0);
    case DW_OP_shra:
        return value_known((uint64_t)(signed_left >> MIN(right, 63)));
    case DW_OP_eq:
        return value_known(left == right);
    case DW_OP_ne:
        return value_known(left != right);
    case DW_OP_lt:
        return value_known(signed_left < signed_right);
    case DW_OP_le:
        return value_known(signed_left <= signed_right);
    case DW_OP_gt:
        return value_known(signed_left > signed_right);
    case DW_OP_ge:
        return value_known(signed_left >= signed_right);
    default:
        return value_unknown(STACK_NO_RULE);
    }
}

/* Pops the operation's operands, and returns what it pushes. */
static uint64_t compute(Evaluation *evaluation, const Dwarf_Op *operation)
{
    const FrameState *state = evaluation->state;
    switch (operation->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return operation->atom - DW_OP_lit0;
    case DW_OP_const1u ... DW_OP_consts:
        return operation->number;
    case DW_OP_breg0 ... DW_OP_breg31:
        return require(evaluation, state_register(state, operation->atom - DW_OP_breg0)) + operation->number;
    case DW_OP_bregx:
        return require(evaluation, state_register(state, operation->number)) + operation->number2;
    case DW_OP_regx:
        return require(evaluation, state_register(state, operation->number));
    case DW_OP_call_frame_cfa:
        return require(evaluation, evaluation->cfa);
    case DW_OP_dup:
        return peek(evaluation, 0);
    case DW_OP_over:
        return peek(evaluation, 1);
    case DW_OP_pick:
        return peek(evaluation, operation->number);
    case DW_OP_deref:
        return load_part(evaluation, pop(evaluation), STACK_WORD);
    case DW_OP_deref_size:
        return load_part(evaluation, pop(evaluation), operation->number);
    case DW_OP_plus_uconst:
        return pop(evaluation) + operation->number;
    case DW_OP_neg:
        return -pop(evaluation);
    case DW_OP_not:
        return ~pop(evaluation);
    case DW_OP_abs:
        return (int64_t)peek(evaluation, 0) < 0 ? -pop(evaluation) : pop(evaluation);
    default:
        break;
    }
    const Value result = combine(operation->atom, evaluation->depth > 1 ? peek(evaluation, 1) : 0,
                                 evaluation->depth > 0 ? peek(evaluation, 0) : 0);
    require(evaluation, result);
    pop(evaluation);
    pop(evaluation);
    return result.number;
}

/* Offsets are signed here, since libdw gives -1 to the operation with which it pushes the CFA. */
static size_t branch_target(FrameExpression expression, const Dwarf_Op *branch)
{
    const int64_t offset = (int64_t)branch->offset + BRANCH_SIZE + (int16_t)branch->number;
    size_t target = 0;
    while (target < expression.count && (int64_t)expression.operations[target].offset < offset)
        target++;
    return target;
}

/* Returns the index of the next operation. */
static size_t execute(Evaluation *evaluation, FrameExpression expression, size_t index)
{
    const Dwarf_Op *operation = &expression.operations[index];
    switch (operation->atom) {
    case DW_OP_skip:
        return branch_target(expression, operation);
    case DW_OP_bra:
        return pop(evaluation) ? branch_target(expression, operation) : index + 1;
    case DW_OP_drop:
        pop(evaluation);
        break;
    case DW_OP_swap:
        bury(evaluation, 1);
        break;
    case DW_OP_rot:
        bury(evaluation, 2);
        break;
    case DW_OP_nop:
    case DW_OP_stack_value:
        break;
    default:
        push(evaluation, compute(evaluation, operation));
    }
    return index + 1;
}

Value expression_evaluate(FrameExpression expression, const FrameState *state, Value cfa)
{
    Evaluation evaluation = {.state = state, .cfa = cfa};
    for (size_t index = 0, steps = 0; index < expression.count && !evaluation.failure; steps++) {
        if (steps == MAX_STEPS)
            return value_unknown(STACK_BROKEN);
        index = execute(&evaluation, expression, index);
    }
    const uint64_t top = pop(&evaluation);
    return (Value){top, evaluation.failure};
}
