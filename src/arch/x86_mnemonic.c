#include "arch/x86_syntax.h"

#include <string.h>

static const char *const renamed[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    [ZYDIS_MNEMONIC_CBW] = "cbtw",     [ZYDIS_MNEMONIC_CWDE] = "cwtl",  [ZYDIS_MNEMONIC_CDQE] = "cltq",
    [ZYDIS_MNEMONIC_CWD] = "cwtd",     [ZYDIS_MNEMONIC_CDQ] = "cltd",   [ZYDIS_MNEMONIC_CQO] = "cqto",
    [ZYDIS_MNEMONIC_PUSHFQ] = "pushf", [ZYDIS_MNEMONIC_POPFQ] = "popf", [ZYDIS_MNEMONIC_IRETD] = "iret",
    [ZYDIS_MNEMONIC_MOVZX] = "movz",   [ZYDIS_MNEMONIC_MOVSX] = "movs", [ZYDIS_MNEMONIC_MOVSXD] = "movs",
};

/* The last four bits of a conditional jump's, move's or set's opcode. */
static const char *const conditions[16] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                           "s", "ns", "p", "np", "l", "ge", "le", "g"};

static const char *const float_predicates[32] = {
    "eq",    "lt",     "le",     "unord",    "neq",    "nlt",    "nle",    "ord",
    "eq_uq", "nge",    "ngt",    "false",    "neq_oq", "ge",     "gt",     "true",
    "eq_os", "lt_oq",  "le_oq",  "unord_s",  "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us"};
static const char *const integer_predicates[8] = {"eq", "lt", "le", NULL, "neq", "nlt", "nle", NULL};
static const char *const multiplied_halves[18] = {"lqlq", "hqlq", [16] = "lqhq", "hqhq"};

/* A prefix that no operand shows. Segments other than fs and gs mean nothing in 64-bit code. */
static const char *prefix_name(const X86Instruction *x86, unsigned index)
{
    const ZydisInstructionAttributes attributes = x86->info.attributes;
    const ZydisPrefixType type = x86->info.raw.prefixes[index].type;
    if (type == ZYDIS_PREFIX_TYPE_MANDATORY && !x86_is_string_operation(x86))
        return NULL;
    const bool is_direct_branch = x86->info.raw.imm[0].is_relative;
    switch (x86->info.raw.prefixes[index].value) {
    case 0xf0:
        return "lock";
    case 0xf2:
        return attributes & ZYDIS_ATTRIB_HAS_BND ? "bnd" : "repnz";
    case 0xf3:
        return attributes & ZYDIS_ATTRIB_HAS_REP ? "rep" : "repz";
    case 0x2e:
        return "cs";
    case 0x3e:
        return attributes & ZYDIS_ATTRIB_HAS_NOTRACK ? "notrack" : "ds";
    case 0x66:
        return type == ZYDIS_PREFIX_TYPE_IGNORED || x86->info.operand_width != 16 ? "data16" : NULL;
    case 0x67:
        return is_direct_branch && x86->info.mnemonic != ZYDIS_MNEMONIC_JECXZ ? "addr32" : NULL;
    case 0x48:
        return is_direct_branch ? "rex.W" : NULL;
    default:
        return NULL;
    }
}

static const char *integer_suffix(unsigned bits)
{
    return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : "q";
}

static const char *floating_point_suffix(const ZydisDecodedOperand *memory)
{
    switch (memory->element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT32:
        return "s";
    case ZYDIS_ELEMENT_TYPE_FLOAT64:
        return "l";
    case ZYDIS_ELEMENT_TYPE_FLOAT80:
        return "t";
    case ZYDIS_ELEMENT_TYPE_INT:
        return memory->size == 16 ? "s" : memory->size == 32 ? "l" : "ll";
    default:
        return "";
    }
}

/* The size of a memory operand, where no register gives it away. */
static const char *size_suffix(const X86Instruction *x86)
{
    const ZydisDecodedOperand *memory = NULL;
    bool has_register = false;
    for (unsigned i = 0; i < x86->info.operand_count_visible; i++) {
        if (x86->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            memory = &x86->operands[i];
        has_register |= x86->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER;
    }
    if (!memory)
        return "";
    if (x86_is_floating_point_stack(x86))
        return floating_point_suffix(memory);

    switch (x86->info.mnemonic) {
    case ZYDIS_MNEMONIC_SHLD:
    case ZYDIS_MNEMONIC_SHRD:
        return "";
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_CRC32:
    case ZYDIS_MNEMONIC_CVTSI2SS:
    case ZYDIS_MNEMONIC_CVTSI2SD:
    case ZYDIS_MNEMONIC_VCVTSI2SS:
    case ZYDIS_MNEMONIC_VCVTSI2SD:
    case ZYDIS_MNEMONIC_VCVTUSI2SS:
    case ZYDIS_MNEMONIC_VCVTUSI2SD:
        return integer_suffix(memory->size);
    case ZYDIS_MNEMONIC_VCVTPD2PS:
    case ZYDIS_MNEMONIC_VCVTPD2DQ:
    case ZYDIS_MNEMONIC_VCVTTPD2DQ:
        return memory->size == 128 ? "x" : memory->size == 256 ? "y" : "";
    default:
        break;
    }
    switch (x86->info.meta.category) {
    case ZYDIS_CATEGORY_SHIFT:
    case ZYDIS_CATEGORY_ROTATE:
        return integer_suffix(memory->size);
    case ZYDIS_CATEGORY_BINARY:
    case ZYDIS_CATEGORY_LOGICAL:
    case ZYDIS_CATEGORY_BITBYTE:
    case ZYDIS_CATEGORY_DATAXFER:
        return has_register ? "" : integer_suffix(memory->size);
    default:
        return "";
    }
}

/* Appends a name such as cmpltsd for cmpsd with the immediate 1, if there is one. */
static bool append_with_predicate(GString *to, const X86Instruction *x86, const char *name)
{
    if (x86->info.raw.imm[0].size != 8 || x86->info.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT)
        return false;
    const size_t value = x86->info.raw.imm[0].value.u & 0xff;
    const bool is_vector_form = name[0] == 'v';
    const char *stem = name + is_vector_form, *predicate = NULL, *rest = NULL;
    if (g_str_has_prefix(stem, "cmp") && value < (is_vector_form ? 32 : 8)) {
        predicate = float_predicates[value];
        rest = stem + strlen("cmp");
    } else if (x86->info.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && g_str_has_prefix(stem, "pcmp") &&
               value < G_N_ELEMENTS(integer_predicates)) {
        predicate = integer_predicates[value];
        rest = stem + strlen("pcmp");
    } else if (g_str_has_prefix(stem, "pclmul") && value < G_N_ELEMENTS(multiplied_halves)) {
        predicate = multiplied_halves[value];
        rest = stem + strlen("pclmul");
    }
    if (!predicate)
        return false;
    g_string_append_len(to, name, rest - name);
    g_string_append(to, predicate);
    g_string_append(to, rest + (rest[0] == 'q' && rest[1] == 'd'));
    return true;
}

static const char *conditional_stem(const ZydisDecodedInstruction *info)
{
    if (info->meta.category == ZYDIS_CATEGORY_CMOV)
        return "cmov";
    if (info->meta.category == ZYDIS_CATEGORY_SETCC)
        return "set";
    const unsigned row = info->opcode >> 4;
    return info->meta.category == ZYDIS_CATEGORY_COND_BR && (row == 7 || row == 8) ? "j" : NULL;
}

/* AT&T assemblers swap fsub with fsubr, and fdiv with fdivr, where the result goes to st(i). */
static bool is_swapped_by_tradition(const ZydisDecodedInstruction *info)
{
    return info->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT && (info->opcode == 0xdc || info->opcode == 0xde) &&
           info->raw.modrm.mod == 3 && info->raw.modrm.reg >= 4;
}

static void append_name(GString *to, const X86Instruction *x86, const char *name)
{
    const ZydisDecodedInstruction *info = &x86->info;
    const char *stem = conditional_stem(info);
    if (stem) {
        g_string_append(g_string_append(to, stem), conditions[info->opcode & 15]);
    } else if (renamed[info->mnemonic]) {
        g_string_append(to, renamed[info->mnemonic]);
        if (info->operand_count_visible == 2)
            g_string_append(g_string_append(to, integer_suffix(x86->operands[1].size)),
                            integer_suffix(x86->operands[0].size));
    } else if (x86_is_string_operation(x86)) {
        g_string_append_len(to, name, (gssize)strlen(name) - 1);
        const ZydisDecodedOperand *memory =
            &x86->operands[x86->operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY];
        if (info->opcode < 0xa8) /* the others use a register of the same size */
            g_string_append(to, integer_suffix(memory->size));
    } else if (is_swapped_by_tradition(info)) {
        g_string_append_printf(to, "%.4s%s%s", name, name[4] == 'r' ? "" : "r", name + 4 + (name[4] == 'r'));
    } else if (x86_is_two_byte_nop(x86)) {
        g_string_append(to, "xchg");
    } else if (info->raw.imm[0].size == 64 || info->raw.disp.size == 64) {
        g_string_append(to, "movabs");
    } else {
        if (info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
            g_string_append_c(to, 'l');
        g_string_append(g_string_append(to, name), size_suffix(x86));
    }
}

bool x86_append_mnemonic(GString *to, const X86Instruction *x86)
{
    for (unsigned i = 0; i < x86->info.raw.prefix_count; i++) {
        const char *prefix = prefix_name(x86, i);
        if (prefix)
            g_string_append_c(g_string_append(to, prefix), ' ');
    }
    const char *name = ZydisMnemonicGetString(x86->info.mnemonic);
    if (append_with_predicate(to, x86, name))
        return true;
    append_name(to, x86, name);
    return false;
}
