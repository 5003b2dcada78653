#include "arch/operations.h"
#include "arch/x86_syntax.h"

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP };

static uint8_t number_of(ZydisRegister name)
{
    static const uint8_t numbers[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, 8, 9, 10, 11, 12, 13, 14, 15};
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? numbers[whole - ZYDIS_REGISTER_RAX]
                                                                      : NO_REGISTER;
}

/* Narrower registers hold nothing that is followed. */
static uint8_t wide_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size >= 32 ? number_of(operand->reg.value)
                                                                               : NO_REGISTER;
}

static Sum address_of(const ZydisDecodedOperand *operand, uint64_t next)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (memory->base == ZYDIS_REGISTER_RIP && memory->segment != ZYDIS_REGISTER_GS)
        return sum_of(REGISTER_IMAGE, (int64_t)(next + (uint64_t)memory->disp.value));
    Sum sum = {memory->disp.value, memory->scale, number_of(memory->base), number_of(memory->index)};
    if (memory->base == ZYDIS_REGISTER_RIP) /* the kernel's per-processor variables */
        sum.displacement = (int64_t)(next + (uint64_t)memory->disp.value);
    if (memory->type == ZYDIS_MEMOP_TYPE_VSIB)
        sum.index = REGISTER_SCRATCH;
    return sum;
}

static Sum place_of(const ZydisDecodedOperand *operand, uint64_t next, Lowered *lowered)
{
    const Sum sum = address_of(operand, next);
    if (operand->mem.segment != ZYDIS_REGISTER_FS)
        return sum;
    lowered_add(lowered, OPERATION_SET, REGISTER_SCRATCH, sum, 0);
    return (Sum){.base = REGISTER_THREAD, .index = REGISTER_SCRATCH, .scale = 1};
}

/* Returns the register that holds an operand, which is loaded if need be. */
static uint8_t fetch(const ZydisDecodedOperand *operand, uint64_t next, Lowered *lowered)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY) {
        const uint8_t number = wide_register(operand);
        return number == NO_REGISTER ? REGISTER_SCRATCH : number;
    }
    lowered_add(lowered, OPERATION_LOAD, REGISTER_SCRATCH, place_of(operand, next, lowered),
                operand->size / 8);
    return REGISTER_SCRATCH;
}

static Sum scaled(uint8_t base, uint8_t index, int64_t scale)
{
    return (Sum){.base = base, .index = index, .scale = (int32_t)scale};
}

/* Instructions whose first operand is a register that is followed. */
static bool lower_arithmetic(const X86Instruction *x86, uint64_t next, Lowered *lowered)
{
    const ZydisDecodedOperand *source = &x86->operands[1];
    const uint8_t target = wide_register(&x86->operands[0]);
    if (target == NO_REGISTER)
        return false;
    OperationKind kind = x86->operands[0].size == 64 ? OPERATION_SET : OPERATION_SET_NARROW;
    const bool is_constant = source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    const int64_t constant = is_constant ? source->imm.value.s : 0;
    const int sign =
        x86->info.mnemonic == ZYDIS_MNEMONIC_SUB || x86->info.mnemonic == ZYDIS_MNEMONIC_DEC ? -1 : 1;
    Sum sum;
    switch (x86->info.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
        kind = x86->info.mnemonic == ZYDIS_MNEMONIC_MOV ? kind : OPERATION_SET_NARROW;
        sum = sum_of(is_constant ? NO_REGISTER : fetch(source, next, lowered), constant);
        break;
    case ZYDIS_MNEMONIC_LEA:
        sum = address_of(source, next);
        break;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        sum = is_constant ? sum_of(target, sign * constant)
                          : scaled(target, fetch(source, next, lowered), sign);
        break;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        sum = sum_of(target, sign);
        break;
    case ZYDIS_MNEMONIC_NEG:
        sum = scaled(NO_REGISTER, target, -1);
        break;
    case ZYDIS_MNEMONIC_SHL:
        if (!is_constant || (uint64_t)constant > 30)
            return false;
        sum = scaled(NO_REGISTER, target, INT64_C(1) << constant);
        break;
    case ZYDIS_MNEMONIC_IMUL:
        if (x86->info.operand_count_visible != 3)
            return false;
        sum = scaled(NO_REGISTER, fetch(source, next, lowered), x86->operands[2].imm.value.s);
        break;
    case ZYDIS_MNEMONIC_AND:
        if (!is_constant)
            return false;
        kind = OPERATION_MASK;
        sum = sum_of(target, constant);
        break;
    case ZYDIS_MNEMONIC_XOR:
        if (wide_register(source) != target)
            return false;
        sum = sum_of(NO_REGISTER, 0);
        break;
    default:
        if (x86->info.meta.category != ZYDIS_CATEGORY_CMOV || kind != OPERATION_SET)
            return false;
        kind = OPERATION_CHOOSE;
        sum = sum_of(fetch(source, next, lowered), 0);
    }
    lowered_add(lowered, kind, target, sum, 0);
    return true;
}

static bool lower_stack(const X86Instruction *x86, uint64_t next, Lowered *lowered)
{
    const ZydisDecodedOperand *operand = &x86->operands[0];
    const ZydisMnemonic mnemonic = x86->info.mnemonic;
    const InstructionKind kind = lowered->decoded.kind;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH) {
        lowered_add(lowered, OPERATION_STORE, fetch(operand, next, lowered), sum_of(RSP, -8), 8);
        lowered_add(lowered, OPERATION_SET, RSP, sum_of(RSP, -8), 0);
    } else if (mnemonic == ZYDIS_MNEMONIC_POP || mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        const bool leaves = mnemonic == ZYDIS_MNEMONIC_LEAVE;
        lowered_add(lowered, OPERATION_SET, RSP, sum_of(leaves ? RBP : RSP, 8), 0);
        lowered_add(lowered, OPERATION_LOAD, leaves ? RBP : wide_register(operand), sum_of(RSP, -8), 8);
        lowered->is_bookkeeping = true;
        return true;
    } else if (kind == INSTRUCTION_CALL || kind == INSTRUCTION_JUMP) {
        if (lowered->decoded.target_kind != TARGET_CODE)
            lowered->destination = sum_of(fetch(operand, next, lowered), 0);
        if (kind == INSTRUCTION_JUMP)
            return true;
        lowered_add(lowered, OPERATION_STORE, NO_REGISTER, sum_of(RSP, -8), 8);
    } else if (kind == INSTRUCTION_RETURN) {
        lowered_add(lowered, OPERATION_LOAD, NO_REGISTER, sum_of(RSP, 0), 8);
    } else {
        return false;
    }
    lowered->is_bookkeeping =
        operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    return true;
}

static void lower_any(const X86Instruction *x86, uint64_t next, Lowered *lowered)
{
    for (size_t i = 0; i < x86->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &x86->operands[i];
        const bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && writes)
            lowered_clobber(lowered, number_of(operand->reg.value));
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
            lowered->count > 2)
            continue;
        const OperationKind kind = !writes                                             ? OPERATION_LOAD
                                   : operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? OPERATION_UPDATE
                                                                                       : OPERATION_STORE;
        const bool copies = kind == OPERATION_STORE && x86->info.mnemonic == ZYDIS_MNEMONIC_MOV;
        const Sum place = place_of(operand, next, lowered);
        uint8_t subject = copies ? wide_register(&x86->operands[1]) : NO_REGISTER;
        if (copies && x86->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !lowered->count) {
            subject = REGISTER_SCRATCH;
            lowered_add(lowered, OPERATION_SET, subject, sum_of(NO_REGISTER, x86->operands[1].imm.value.s),
                        0);
        }
        lowered_add(lowered, kind, subject, place, MAX(operand->size / 8, 1));
    }
    if (lowered->decoded.kind == INSTRUCTION_SYSTEM_CALL)
        lowered_clobber(lowered, RAX);
}

static bool lower(void *state, Bytes bytes, uint64_t address, Lowered *lowered)
{
    X86Instruction x86;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(state, bytes.data, bytes.size, &x86.info, x86.operands)))
        return false;
    const ZydisMnemonic mnemonic = x86.info.mnemonic;
    *lowered = (Lowered){.decoded = x86_describe(&x86.info, address),
                         .is_padding = mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_INT3,
                         .is_trap = mnemonic == ZYDIS_MNEMONIC_UD2,
                         .may_fuse = mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_TEST};
    const uint64_t next = address + x86.info.length;
    if (!lowered->is_padding && !lower_stack(&x86, next, lowered) && !lower_arithmetic(&x86, next, lowered))
        lower_any(&x86, next, lowered);
    return true;
}

const Lowering x86_64_lowering = {
    .lower = lower,
    .preserved = 1 << RBX | 1 << RBP | 1 << RSP | 0xf000,
    .first_argument = RDI,
    .result = RAX,
    .result_address = RDI,
    .entry_offset = -8,
    .canary_offset = 0x28,
    .has_locals_below = true,
};
