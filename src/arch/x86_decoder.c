#include "arch/decoder.h"

#include "arch/x86_syntax.h"

static void *open_64_bit(GError **error G_GNUC_UNUSED)
{
    ZydisDecoder *decoder = g_new(ZydisDecoder, 1);
    ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return decoder;
}

static void *open_32_bit(GError **error G_GNUC_UNUSED)
{
    ZydisDecoder *decoder = g_new(ZydisDecoder, 1);
    ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    return decoder;
}

static InstructionKind kind_of(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return INSTRUCTION_CALL;
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_UNCOND_BR: {
        /* Zydis files the ends of a transaction here, though they name no place to go. */
        const bool ends_transaction =
            instruction->mnemonic == ZYDIS_MNEMONIC_XEND || instruction->mnemonic == ZYDIS_MNEMONIC_XABORT;
        return ends_transaction ? INSTRUCTION_PLAIN : INSTRUCTION_JUMP;
    }
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_SYSRET:
        return INSTRUCTION_RETURN;
    case ZYDIS_CATEGORY_SYSCALL:
        return INSTRUCTION_SYSTEM_CALL;
    default:
        return instruction->mnemonic == ZYDIS_MNEMONIC_INT && instruction->raw.imm[0].value.u == 0x80
                   ? INSTRUCTION_SYSTEM_CALL
                   : INSTRUCTION_PLAIN;
    }
}

static void find_target(const ZydisDecodedInstruction *instruction, uint64_t address, Decoded *decoded)
{
    enum { RELATIVE_TO_INSTRUCTION = 5 };
    if (instruction->raw.imm[0].is_relative) {
        decoded->target_kind = TARGET_CODE;
        decoded->target = address + decoded->size + instruction->raw.imm[0].value.u;
    } else if (instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM && instruction->raw.modrm.mod == 0 &&
               instruction->raw.modrm.rm == RELATIVE_TO_INSTRUCTION && instruction->raw.disp.size &&
               instruction->address_width == 64) {
        decoded->target_kind = TARGET_DATA;
        decoded->target = address + decoded->size + (uint64_t)instruction->raw.disp.value;
    } else if (instruction->stack_width == 32 && instruction->raw.disp.size == 32 &&
               !(instruction->attributes & ZYDIS_ATTRIB_HAS_SEGMENT) && instruction->raw.modrm.mod == 0 &&
               !(instruction->attributes & ZYDIS_ATTRIB_HAS_SIB)) {
        decoded->target_kind = TARGET_DATA;
        decoded->target = (uint64_t)instruction->raw.disp.value;
    }
    if (instruction->stack_width == 32)
        decoded->target &= UINT32_MAX;
}

Decoded x86_describe(const ZydisDecodedInstruction *instruction, uint64_t address)
{
    Decoded decoded = {.kind = kind_of(instruction), .size = instruction->length};
    decoded.is_conditional =
        decoded.kind == INSTRUCTION_JUMP && instruction->meta.category == ZYDIS_CATEGORY_COND_BR;
    find_target(instruction, address, &decoded);
    return decoded;
}

static bool decode(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    X86Instruction x86;
    if (!ZYAN_SUCCESS(text ? ZydisDecoderDecodeFull(state, bytes.data, bytes.size, &x86.info, x86.operands)
                           : ZydisDecoderDecodeInstruction(state, NULL, bytes.data, bytes.size, &x86.info)))
        return false;
    *decoded = x86_describe(&x86.info, address);
    if (!text)
        return true;

    g_string_truncate(text, 0);
    const bool names_immediate = x86_append_mnemonic(text, &x86);
    decoded->mnemonic_length = (uint8_t)text->len;
    x86_append_operands(text, &x86, names_immediate);
    return true;
}

static bool decode_intel(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    if (!decode(state, bytes, address, decoded, text))
        return false;
    if (!text || decoded->target_kind == TARGET_CODE) /* a direct branch reads the same in both */
        return true;
    X86Instruction x86;
    ZydisFormatter formatter;
    char line[256] = "";
    ZydisDecoderDecodeFull(state, bytes.data, bytes.size, &x86.info, x86.operands);
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
    ZydisFormatterFormatInstruction(&formatter, &x86.info, x86.operands, x86.info.operand_count_visible, line,
                                    sizeof line, ZYDIS_RUNTIME_ADDRESS_NONE, NULL);
    g_string_assign(text, line);
    const char *name = strstr(line, ZydisMnemonicGetString(x86.info.mnemonic));
    name = name ? name : line;
    decoded->mnemonic_length = (uint8_t)(name + strcspn(name, " ") - line);
    return true;
}

static const Decoder intel_64_bit = {1, open_64_bit, g_free, decode_intel, NULL};
static const Decoder intel_32_bit = {1, open_32_bit, g_free, decode_intel, NULL};
const Decoder x86_64_decoder = {1, open_64_bit, g_free, decode, &intel_64_bit};
const Decoder i386_decoder = {1, open_32_bit, g_free, decode, &intel_32_bit};
