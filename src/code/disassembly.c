#include "code/disassembly.h"

#include "base/error.h"
#include "base/text.h"
#include "binary/elf_image.h"
#include "code/objdump.h"
#include "code/pointers.h"
#include "code/stretches.h"

#include <stdlib.h>

enum { USUAL_SIZE = 4 }; /* of an instruction */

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

typedef struct {
    Binary *binary;
    Elf *elf; /* NULL for code that is not from an ELF file */
    const Symbol *function;
    const DisassemblyOptions *options;
    GArray *instructions;
    GStringChunk *texts;
} Reading;

/* An arm function keeps the addresses that it needs as words among its own code. */
static const char *literal_name(const Reading *reading, uint64_t address)
{
    Bytes word;
    if (binary_arch(reading->binary) != arch_by_elf_machine(EM_ARM) || !reading->elf)
        return NULL;
    GElf_Ehdr header;
    if (!gelf_getehdr(reading->elf, &header) || header.e_type != ET_EXEC ||
        !binary_bytes(reading->binary, address, 4, &word, NULL))
        return NULL;
    const uint32_t value = load_u32(word.data, G_BYTE_ORDER == G_BIG_ENDIAN);
    const Symbol *symbol = binary_symbol_at(reading->binary, value);
    return symbol && symbol->start == value ? symbol->name : NULL;
}

static void name_target(const Reading *reading, Instruction *instruction, GString *text)
{
    const uint64_t target = instruction->decoded.target;
    instruction->target_symbol = binary_symbol_at(reading->binary, target);
    append_target(text, instruction, reading->function, reading->options->names);
    if (instruction->decoded.target_kind != TARGET_DATA)
        return;
    const char *name = instruction->target_symbol == reading->function
                           ? literal_name(reading, target)
                           : pointer_slot_name(reading->binary, reading->elf, target);
    if (name)
        demangle_append(g_string_append(text, " = &"), name, reading->options->names);
}

static const Decoder *decoder_of(const Reading *reading, StretchKind kind)
{
    const Arch *arch = binary_arch(reading->binary);
    const char *identity = elf_getident(reading->elf, NULL);
    if (!arch)
        return &objdump_decoder;
    if (kind == STRETCH_THUMB)
        return &thumb_decoder;
    if (arch->elf_machine == EM_PPC64 && identity && identity[EI_DATA] == ELFDATA2MSB)
        return &powerpc_big_decoder;
    return reading->options->intel_syntax && arch->decoder->intel ? arch->decoder->intel : arch->decoder;
}

static void *open_decoder(const Reading *reading, const Decoder *decoder, GError **error)
{
    if (decoder->open)
        return decoder->open(error);
    if (reading->options->objdump)
        return objdump_run(reading->options->objdump, reading->binary, reading->function, error);
    set_error(error, ERROR_NO_RESULT,
              "its architecture is not built in; give --objdump an objdump that knows it");
    return NULL;
}

static bool read_stretch(Reading *reading, const Stretch *stretch, Bytes bytes, GError **error)
{
    const Decoder *decoder = decoder_of(reading, stretch->kind);
    void *state = open_decoder(reading, decoder, error);
    if (!state)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    for (Cursor cursor = cursor_over(bytes, false); cursor_left(&cursor);) {
        const Bytes rest = {cursor.at, cursor_left(&cursor)};
        Instruction instruction = {.address = stretch->start + (bytes.size - rest.size)};
        Decoded *decoded = &instruction.decoded;
        if (stretch->kind == STRETCH_DATA ||
            !decoder->decode(state, rest, instruction.address, decoded, text))
            *decoded = show_as_bytes(rest, decoder->unit, text);
        else if (decoded->kind == INSTRUCTION_BYTES)
            *decoded = show_as_bytes(rest, decoded->size, text);
        if (decoded->target_kind != TARGET_NONE)
            name_target(reading, &instruction, text);
        instruction.bytes = cursor_take(&cursor, decoded->size);
        instruction.text = g_string_chunk_insert_len(reading->texts, text->str, (gssize)text->len);
        g_array_append_val(reading->instructions, instruction);
    }
    decoder->close(state);
    return true;
}

Disassembly *disassemble(Binary *binary, const Symbol *function, const DisassemblyOptions *options,
                         GError **error)
{
    Bytes bytes;
    if (!binary_bytes(binary, function->start, function->size, &bytes, error))
        return NULL;
    g_autoptr(Elf) elf = binary_open_elf(binary, ELF_CODE);
    g_autoptr(GArray) stretches = stretches_of(binary, function);
    Reading reading = {binary,
                       elf,
                       function,
                       options,
                       g_array_sized_new(FALSE, FALSE, sizeof(Instruction), bytes.size / USUAL_SIZE),
                       g_string_chunk_new(1024)};
    bool is_read = true;
    for (size_t i = 0; is_read && i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        const size_t from = stretch->start - function->start;
        const size_t to = i + 1 < stretches->len ? stretch[1].start - function->start : bytes.size;
        is_read = read_stretch(&reading, stretch, (Bytes){bytes.data + from, to - from}, error);
    }
    g_autoptr(Disassembly) code = g_new0(Disassembly, 1);
    code->texts = reading.texts;
    code->count = reading.instructions->len;
    code->instructions = g_renew(Instruction, g_array_free(reading.instructions, FALSE), code->count);
    return is_read ? g_steal_pointer(&code) : NULL;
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
