#include "code/disassembly.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "binary/elf_image.h"
#include "code/objdump.h"
#include "code/pointers.h"
#include "code/stretches.h"

#include <stdlib.h>

enum { USUAL_SIZE = 4, PIECE_SIZE = 8192 }; /* in bytes; the first is an instruction's */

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
    GPtrArray *all_texts; /* which owns `texts` */
} Reading;

static int compare_to_instruction(const void *key, const void *item)
{
    const uint64_t address = *(const uint64_t *)key;
    const Instruction *instruction = item;
    return address < instruction->address ? -1 : address - instruction->address >= instruction->decoded.size;
}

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

/* Adds the instructions that start from the offset `from` on, and before `to`. */
static bool read_range(const Reading *reading, const Stretch *stretch, Bytes bytes, size_t from, size_t to,
                       GError **error)
{
    const Decoder *decoder = decoder_of(reading, stretch->kind);
    void *state = open_decoder(reading, decoder, error);
    if (!state)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    for (Cursor cursor = cursor_within(bytes, from, bytes.size - from, false);
         cursor_left(&cursor) > bytes.size - to;) {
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

typedef struct {
    const Stretch *stretch;
    Bytes bytes;
    Reading *pieces;
} Split;

static size_t end_of_piece(Bytes bytes, size_t piece)
{
    return MIN((piece + 1) * PIECE_SIZE, bytes.size);
}

static void read_piece(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Split *split = context;
    Reading *piece = &split->pieces[index];
    g_autoptr(Elf) elf = binary_open_elf(piece->binary, ELF_CODE);
    piece->elf = elf;
    read_range(piece, split->stretch, split->bytes, index * PIECE_SIZE, end_of_piece(split->bytes, index),
               NULL);
}

static uint64_t next_address(const GArray *instructions)
{
    const Instruction *last = &g_array_index(instructions, Instruction, instructions->len - 1);
    return last->address + last->decoded.size;
}

/* A piece may have been begun within an instruction, but its decoding soon falls into step with the true one.
 * Until it does, instructions are read anew. */
static void join_piece(const Reading *reading, const Split *split, size_t index)
{
    g_autoptr(GArray) piece = split->pieces[index].instructions;
    const Instruction *first = (void *)piece->data;
    const uint64_t start = split->stretch->start;
    for (uint64_t at = index ? next_address(reading->instructions) : start;
         at - start < end_of_piece(split->bytes, index); at = next_address(reading->instructions)) {
        const Instruction *found = bsearch(&at, first, piece->len, sizeof *first, compare_to_instruction);
        if (found && found->address == at)
            g_array_append_vals(reading->instructions, found, first + piece->len - found);
        else
            read_range(reading, split->stretch, split->bytes, at - start, at - start + 1, NULL);
    }
}

static bool read_stretch(const Reading *reading, const Stretch *stretch, Bytes bytes, GError **error)
{
    /* Only x86's decoders always open, and carry nothing from one instruction to the next. */
    const Arch *arch = binary_arch(reading->binary);
    const bool is_x86 = arch && (arch->elf_machine == EM_X86_64 || arch->elf_machine == EM_386);
    const size_t count = (bytes.size + PIECE_SIZE - 1) / PIECE_SIZE;
    if (!is_x86 || count < 2 || reading->options->jobs < 2)
        return read_range(reading, stretch, bytes, 0, bytes.size, error);
    g_autofree Reading *pieces = g_new(Reading, count);
    for (size_t i = 0; i < count; i++) {
        pieces[i] = *reading;
        pieces[i].instructions =
            g_array_sized_new(FALSE, FALSE, sizeof(Instruction), PIECE_SIZE / USUAL_SIZE);
        g_ptr_array_add(reading->all_texts, pieces[i].texts = g_string_chunk_new(PIECE_SIZE));
    }
    Split split = {stretch, bytes, pieces};
    parallel_for(reading->options->jobs, count, read_piece, &split);
    for (size_t i = 0; i < count; i++)
        join_piece(reading, &split, i);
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
                       g_string_chunk_new(1024),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_string_chunk_free)};
    g_ptr_array_add(reading.all_texts, reading.texts);
    bool is_read = true;
    for (size_t i = 0; is_read && i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        const size_t from = stretch->start - function->start;
        const size_t to = i + 1 < stretches->len ? stretch[1].start - function->start : bytes.size;
        is_read = read_stretch(&reading, stretch, (Bytes){bytes.data + from, to - from}, error);
    }
    g_autoptr(Disassembly) code = g_new0(Disassembly, 1);
    code->texts = reading.all_texts;
    code->count = reading.instructions->len;
    code->instructions = g_renew(Instruction, g_array_free(reading.instructions, FALSE), code->count);
    return is_read ? g_steal_pointer(&code) : NULL;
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
    g_ptr_array_unref(code->texts);
    g_free(code->instructions);
    g_free(code);
}
