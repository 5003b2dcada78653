/* On 32-bit arm, whatever writes the program counter is a branch, and almost anything can be conditional. */
#include "arch/capstone.h"

static void *open_arm(GError **error)
{
    return capstone_open(CS_ARCH_ARM, CS_MODE_ARM, error);
}

static void *open_thumb(GError **error)
{
    return capstone_open(CS_ARCH_ARM, CS_MODE_THUMB, error);
}

static bool is_register(const cs_arm *arm, int index, int number)
{
    return index >= 0 && index < arm->op_count && arm->operands[index].type == ARM_OP_REG &&
           arm->operands[index].reg == number;
}

static InstructionKind kind_of(unsigned id, const cs_arm *arm)
{
    const bool sets_counter = is_register(arm, 0, ARM_REG_PC);
    switch (id) {
    case ARM_INS_BL:
    case ARM_INS_BLX:
        return INSTRUCTION_CALL;
    case ARM_INS_B:
    case ARM_INS_CBZ:
    case ARM_INS_CBNZ:
    case ARM_INS_TBB:
    case ARM_INS_TBH:
        return INSTRUCTION_JUMP;
    case ARM_INS_BX:
        return is_register(arm, 0, ARM_REG_LR) ? INSTRUCTION_RETURN : INSTRUCTION_JUMP;
    case ARM_INS_SVC:
        return INSTRUCTION_SYSTEM_CALL;
    case ARM_INS_POP:
    case ARM_INS_LDM:
    case ARM_INS_LDMDB:
        return is_register(arm, arm->op_count - 1, ARM_REG_PC) ? INSTRUCTION_RETURN : INSTRUCTION_PLAIN;
    case ARM_INS_LDR:
        if (sets_counter && arm->operands[1].mem.base == ARM_REG_SP)
            return INSTRUCTION_RETURN;
        return sets_counter ? INSTRUCTION_JUMP : INSTRUCTION_PLAIN;
    case ARM_INS_MOV:
    case ARM_INS_ADD:
    case ARM_INS_SUB:
        if (!sets_counter)
            return INSTRUCTION_PLAIN;
        return is_register(arm, 1, ARM_REG_LR) ? INSTRUCTION_RETURN : INSTRUCTION_JUMP;
    default:
        return INSTRUCTION_PLAIN;
    }
}

/* `counter` is what the instruction reads as pc. */
static bool decode(Capstone *capstone, Bytes bytes, uint64_t address, uint64_t counter, Decoded *decoded,
                   GString *text)
{
    if (!capstone_decode(capstone, bytes, address, decoded))
        return false;
    const unsigned id = capstone->instruction->id;
    const cs_arm *arm = &capstone->instruction->detail->arm;
    decoded->kind = kind_of(id, arm);
    decoded->is_conditional =
        decoded->kind != INSTRUCTION_PLAIN &&
        (id == ARM_INS_CBZ || id == ARM_INS_CBNZ || (arm->cc != ARM_CC_AL && arm->cc != ARM_CC_INVALID));
    const cs_arm_op *last = &arm->operands[MAX(arm->op_count, 1) - 1];
    const bool is_branch = decoded->kind == INSTRUCTION_CALL ||
                           (decoded->kind == INSTRUCTION_JUMP && !is_register(arm, 0, ARM_REG_PC));
    if (is_branch && last->type == ARM_OP_IMM)
        set_target(decoded, TARGET_CODE, (uint32_t)last->imm);
    else if (last->type == ARM_OP_MEM && last->mem.base == ARM_REG_PC && !last->mem.index)
        set_target(decoded, TARGET_DATA, (uint32_t)(counter + (uint64_t)last->mem.disp));
    capstone_write(capstone, decoded, text);
    return true;
}

static bool decode_arm(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    return decode(state, bytes, address, address + 8, decoded, text);
}

static bool decode_thumb(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    if (decode(state, bytes, address, (address + 4) & ~UINT64_C(3), decoded, text))
        return true;
    /* The second half of an unknown wide instruction is none of its own. */
    *decoded = (Decoded){.kind = INSTRUCTION_BYTES, .size = 4};
    return bytes.size >= 4 && bytes.data[1] >= 0xe8;
}

const Decoder arm_decoder = {.unit = 4, .open = open_arm, .close = capstone_close, .decode = decode_arm};
const Decoder thumb_decoder = {
    .unit = 2, .open = open_thumb, .close = capstone_close, .decode = decode_thumb};
