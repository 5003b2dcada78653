#include "code/disassembly.h"

#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>

static Decoded show_as_bytes(Bytes bytes, size_t unit, GString *text)
{
    g_string_assign(text, ".byte");
    const Decoded decoded = {.kind = INSTRUCTION_BYTES,
                             .size = (uint8_t)MIN(unit, bytes.size),
                             .mnemonic_length = (uint8_t)text->len};
    for (size_t i = 0; i < decoded.size; i++)
        text_append_hex(g_string_append(text, i ? ",0x" : " 0x"), bytes.data[i], 2);
    return decoded;
}

/* A function is referred to by name, a place in this function by address, and anything else by both. */
static void append_target(GString *text, const Instruction *instruction, const Symbol *function,
                          NameStyle style)
{
    const Decoded *decoded = &instruction->decoded;
    const Symbol *symbol = instruction->target_symbol;
    const bool is_code = decoded->target_kind == TARGET_CODE;
    const bool is_local = is_code && symbol == function;
    g_string_append(text, is_code ? " " : "  # ");
    if (is_code && symbol && decoded->target == symbol->start &&
        (!is_local || decoded->kind == INSTRUCTION_CALL)) {
        demangle_append(text, symbol->name, style);
        return;
    }
    text_append_hex(text, decoded->target, 1);
    if (!symbol || is_local)
        return;
    demangle_append(g_string_append(text, " <"), symbol->name, style);
    if (decoded->target != symbol->start)
        text_append_hex(g_string_append(text, "+0x"), decoded->target - symbol->start, 1);
    g_string_append_c(text, '>');
}

static const Decoder *decoder_of(Binary *binary, GError **error)
{
    const Arch *arch = binary_arch(binary);
    if (arch && arch->decoder)
        return arch->decoder;
    set_error(error, ERROR_NO_RESULT,
              "only x86-64 code can be disassembled; use `hotlens report` for its costs");
    return NULL;
}

Disassembly *disassemble(Binary *binary, const Symbol *function, const DisassemblyOptions *options,
                         GError **error)
{
    Bytes bytes;
    if (!binary_bytes(binary, function->start, function->size, &bytes, error))
        return NULL;
    const Decoder *decoder = decoder_of(binary, error);
    void *state = decoder ? decoder->open(error) : NULL;
    if (!state)
        return NULL;

    Disassembly *code = g_new0(Disassembly, 1);
    code->texts = g_string_chunk_new(1024);
    GArray *instructions = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_autoptr(GString) text = g_string_new(NULL);
    for (Cursor cursor = cursor_over(bytes, false); cursor_left(&cursor);) {
        const Bytes rest = {cursor.at, cursor_left(&cursor)};
        Instruction instruction = {.address = function->start + (bytes.size - rest.size)};
        if (!decoder->decode(state, rest, instruction.address, &instruction.decoded, text))
            instruction.decoded = show_as_bytes(rest, decoder->unit, text);
        if (instruction.decoded.target_kind != TARGET_NONE) {
            instruction.target_symbol = binary_symbol_at(binary, instruction.decoded.target);
            append_target(text, &instruction, function, options->names);
        }
        instruction.bytes = cursor_take(&cursor, instruction.decoded.size);
        instruction.text = g_string_chunk_insert_len(code->texts, text->str, (gssize)text->len);
        g_array_append_val(instructions, instruction);
    }
    decoder->close(state);
    code->count = instructions->len;
    code->instructions = (Instruction *)g_array_free(instructions, FALSE);
    return code;
}

static int compare_to_instruction(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const Instruction *instruction = item;
    return address < instruction->address ? -1 : address - instruction->address >= instruction->decoded.size;
}

const Instruction *disassembly_find(const Disassembly *code, uint64_t address)
{
    if (!code->count)
        return NULL;
    return bsearch(&address, code->instructions, code->count, sizeof(Instruction), compare_to_instruction);
}

void disassembly_free(Disassembly *code)
{
    if (!code)
        return;
    g_string_chunk_free(code->texts);
    g_free(code->instructions);
    g_free(code);
}
