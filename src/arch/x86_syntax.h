/* AT&T syntax as objdump and perf print it, from what Zydis decoded.
 *
 * Zydis's own AT&T style keeps Intel's mnemonics, such as jnz, movzx and cdqe, and leaves out operands that
 * objdump shows. People search a listing for what they know from objdump, so the spelling is ours. */
#pragma once

#include "arch/decoder.h"

#include <Zydis/Zydis.h>
#include <glib.h>
#include <stdbool.h>

typedef struct {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} X86Instruction;

/* All but the text. */
Decoded x86_describe(const ZydisDecodedInstruction *instruction, uint64_t address);

/* With its prefixes. Returns true if the name stands for the immediate operand too, as in cmpltsd. */
bool x86_append_mnemonic(GString *to, const X86Instruction *x86);

/* Each follows a space or a comma. The target of a direct call or jump is left out. */
void x86_append_operands(GString *to, const X86Instruction *x86, bool without_immediate);

static inline bool x86_is_string_operation(const X86Instruction *x86)
{
    return x86->info.meta.category == ZYDIS_CATEGORY_STRINGOP ||
           x86->info.meta.category == ZYDIS_CATEGORY_IOSTRINGOP;
}

static inline bool x86_is_floating_point_stack(const X86Instruction *x86)
{
    return x86->info.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (x86->info.opcode & 0xf8) == 0xd8;
}

/* Compilers pad with it, and objdump spells it as the exchange that it once was. */
static inline bool x86_is_two_byte_nop(const X86Instruction *x86)
{
    return x86->info.mnemonic == ZYDIS_MNEMONIC_NOP && x86->info.opcode == 0x90 &&
           x86->info.operand_width == 16;
}
