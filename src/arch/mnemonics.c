#include "arch/mnemonics.h"

#include <elf.h>

/* The first row with a pattern that matches counts. GNU and LLVM spell some instructions differently. */
static const struct {
    unsigned machine;
    InstructionKind kind;
    bool is_conditional;
    const char *patterns[12];
} rows[] = {
    {EM_RISCV, INSTRUCTION_RETURN, false, {"ret", "sret", "mret", "jr ra"}},
    {EM_RISCV, INSTRUCTION_JUMP, false, {"j *", "jr *", "jal zero,*", "jalr zero,*"}},
    {EM_RISCV, INSTRUCTION_CALL, false, {"jal *", "jalr *"}},
    {EM_RISCV, INSTRUCTION_JUMP, true, {"beq*", "bne*", "blt*", "ble*", "bgt*", "bge*"}},
    {EM_RISCV, INSTRUCTION_SYSTEM_CALL, false, {"ecall"}},
    {EM_S390, INSTRUCTION_CALL, false, {"bras *", "brasl *", "bas *", "basr *"}},
    {EM_S390, INSTRUCTION_RETURN, false, {"br %r14"}},
    {EM_S390, INSTRUCTION_RETURN, true, {"b*r %r14"}},
    {EM_S390, INSTRUCTION_JUMP, false, {"j *", "jg *", "b *", "br *"}},
    {EM_S390, INSTRUCTION_PLAIN, false, {"jgnop *", "jnop *", "brcl 0,*"}},
    {EM_S390, INSTRUCTION_JUMP, true, {"j*", "brc*", "brx*", "c*ij*", "c*rj*", "b?r *", "bn?r *", "b?er *"}},
    {EM_S390, INSTRUCTION_SYSTEM_CALL, false, {"svc *"}},
};

void mnemonic_classify(unsigned elf_machine, const char *text, Decoded *decoded)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        for (const char *const *pattern = rows[i].patterns; rows[i].machine == elf_machine && *pattern;
             pattern++) {
            if (g_pattern_match_simple(*pattern, text)) {
                decoded->kind = rows[i].kind;
                decoded->is_conditional = rows[i].is_conditional;
                return;
            }
        }
    }
}
