#include "arch/x86_syntax.h"

#include "base/text.h"

static void append_number(GString *to, uint64_t number)
{
    text_append_hex(g_string_append(to, "0x"), number, 1);
}

static void append_register(GString *to, ZydisRegister name)
{
    g_string_append(g_string_append_c(to, '%'), ZydisRegisterGetString(name));
}

static void append_register_operand(GString *to, const ZydisDecodedOperand *operand)
{
    if (ZydisRegisterGetClass(operand->reg.value) != ZYDIS_REGCLASS_X87)
        append_register(to, operand->reg.value);
    else if (operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
        g_string_append_printf(to, "%%st(%d)", ZydisRegisterGetId(operand->reg.value));
    else
        g_string_append(to, "%st");
}

static void append_memory(GString *to, const X86Instruction *x86, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS ||
        x86_is_string_operation(x86)) {
        append_register(to, memory->segment);
        g_string_append_c(to, ':');
    }
    const uint64_t displacement = (uint64_t)memory->disp.value;
    if (!memory->base && !memory->index) {
        append_number(to, displacement);
        return;
    }
    if (memory->disp.value < 0)
        append_number(g_string_append_c(to, '-'), -displacement);
    else if (x86->info.raw.disp.size)
        append_number(to, displacement);
    g_string_append_c(to, '(');
    if (memory->base)
        append_register(to, memory->base);
    if (memory->index) {
        append_register(g_string_append_c(to, ','), memory->index);
        text_append_decimal(g_string_append_c(to, ','), memory->scale);
    }
    g_string_append_c(to, ')');

    const ZydisBroadcastMode broadcast = x86->info.avx.broadcast.mode;
    if (broadcast >= ZYDIS_BROADCAST_MODE_1_TO_2 && broadcast <= ZYDIS_BROADCAST_MODE_1_TO_64 &&
        !x86->info.avx.broadcast.is_static)
        g_string_append_printf(to, "{1to%d}", 2 << (broadcast - ZYDIS_BROADCAST_MODE_1_TO_2));
}

/* A negative immediate is shown as the bits that the operation sees. */
static void append_immediate(GString *to, const X86Instruction *x86, const ZydisDecodedOperand *operand)
{
    const unsigned bits = operand->imm.is_signed ? x86->info.operand_width : 64;
    append_number(g_string_append_c(to, '$'), operand->imm.value.u & UINT64_MAX >> (64 - bits));
}

static void append_operand(GString *to, const X86Instruction *x86, const ZydisDecodedOperand *operand)
{
    const ZydisInstructionCategory category = x86->info.meta.category;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        append_immediate(to, x86, operand);
        return;
    }
    if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_UNCOND_BR)
        g_string_append_c(to, '*');
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        append_memory(to, x86, operand);
    else if (operand->reg.value == ZYDIS_REGISTER_DX && operand->encoding == ZYDIS_OPERAND_ENCODING_NONE)
        g_string_append(to, "(%dx)"); /* a port */
    else
        append_register_operand(to, operand);
}

static bool is_shown(const X86Instruction *x86, unsigned index, bool without_immediate)
{
    const ZydisDecodedOperand *operand = &x86->operands[index];
    if (x86_is_string_operation(x86))
        return index < 2;
    if (x86->info.mnemonic == ZYDIS_MNEMONIC_NOP && index > 0)
        return false;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return !without_immediate && !operand->imm.is_relative && x86->info.raw.imm[0].size;
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return index < x86->info.operand_count_visible;
    if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
        return false;
    /* The selector of a blend, and the constants of a hash round. */
    if (operand->reg.value == ZYDIS_REGISTER_XMM0 && x86->info.opcode_map == ZYDIS_OPCODE_MAP_0F38)
        return true;
    return index < x86->info.operand_count_visible;
}

static const char *rounding_of(const ZydisDecodedInstruction *info)
{
    static const char *const modes[] = {NULL, "{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"};
    return info->avx.rounding.mode ? modes[info->avx.rounding.mode] : info->avx.has_sae ? "{sae}" : NULL;
}

static void append_mask(GString *to, const ZydisDecodedInstruction *info)
{
    if (info->encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX || !info->raw.evex.aaa)
        return;
    append_register(g_string_append_c(to, '{'), info->avx.mask.reg);
    g_string_append(to, info->raw.evex.z ? "}{z}" : "}");
}

void x86_append_operands(GString *to, const X86Instruction *x86, bool without_immediate)
{
    if (x86_is_two_byte_nop(x86)) {
        g_string_append(to, " %ax,%ax");
        return;
    }
    const char *rounding = rounding_of(&x86->info);
    const bool keeps_order = x86->info.mnemonic == ZYDIS_MNEMONIC_ENTER;
    char separator = ' ';
    for (unsigned i = 0; i < x86->info.operand_count; i++) {
        const unsigned index = keeps_order ? i : x86->info.operand_count - 1 - i;
        if (!is_shown(x86, index, without_immediate))
            continue;
        g_string_append_c(to, separator);
        separator = ',';
        if (rounding && x86->operands[index].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            g_string_append_c(g_string_append(to, g_steal_pointer(&rounding)), ',');
        append_operand(to, x86, &x86->operands[index]);
    }
    append_mask(to, &x86->info);
}
