#include "arch/decoder.h"

#include "arch/x86_syntax.h"

static void *open_64_bit(GError **error G_GNUC_UNUSED)
{
    ZydisDecoder *decoder = g_new(ZydisDecoder, 1);
    ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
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
    }
}

static bool decode(void *state, Bytes bytes, uint64_t address, Decoded *decoded, GString *text)
{
    X86Instruction x86;
    if (!ZYAN_SUCCESS(text ? ZydisDecoderDecodeFull(state, bytes.data, bytes.size, &x86.info, x86.operands)
                           : ZydisDecoderDecodeInstruction(state, NULL, bytes.data, bytes.size, &x86.info)))
        return false;
    *decoded = (Decoded){.kind = kind_of(&x86.info), .size = x86.info.length};
    decoded->is_conditional =
        decoded->kind == INSTRUCTION_JUMP && x86.info.meta.category == ZYDIS_CATEGORY_COND_BR;
    find_target(&x86.info, address, decoded);
    if (!text)
        return true;

    g_string_truncate(text, 0);
    const bool names_immediate = x86_append_mnemonic(text, &x86);
    decoded->mnemonic_length = (uint8_t)text->len;
    x86_append_operands(text, &x86, names_immediate);
    return true;
}

const Decoder x86_64_decoder = {.unit = 1, .open = open_64_bit, .close = g_free, .decode = decode};
