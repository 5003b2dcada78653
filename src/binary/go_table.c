#include "binary/go_table.h"

/* A table starts with the mark of the version that brought its layout. */
#define GO_1_2 0xfffffffbU
#define GO_1_16 0xfffffffaU
#define GO_1_18 0xfffffff0U
#define GO_1_20 0xfffffff1U

enum { HEADER_SIZE = 8, MODULE_TEXT_WORD = 22 };

typedef struct {
    const ElfImage *image;
    Elf *elf;
    unsigned word;
    bool swapped;
} GoFile;

static uint64_t take_number(Cursor *cursor, unsigned width)
{
    return width == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

static Bytes bytes_from(Bytes bytes, uint64_t offset)
{
    return offset < bytes.size ? (Bytes){bytes.data + offset, bytes.size - offset} : (Bytes){0};
}

static bool find_section(const GoFile *file, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(file->elf, section), header);)
        if (g_str_equal(section_name(file->elf, header), name))
            return true;
    return false;
}

/* Some linkers leave a pointer's value to its relocation alone. */
static uint64_t pointer_at(const GoFile *file, uint64_t address)
{
    Cursor stored = cursor_over(elf_image_bytes(file->image, address, file->word), file->swapped);
    const uint64_t value = take_number(&stored, file->word);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         !value && gelf_getshdr(section = elf_nextscn(file->elf, section), &header);) {
        Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;
        GElf_Rela relocation;
        for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
            if (relocation.r_offset == address)
                return relocation.r_addend;
    }
    return value;
}

/* Go 1.26 moved this from the table to the module's description. */
static uint64_t text_start(const GoFile *file, uint64_t table_address)
{
    const uint64_t text = pointer_at(file, table_address + HEADER_SIZE + 2 * (uint64_t)file->word);
    GElf_Shdr module;
    if (text || !find_section(file, ".go.module", &module) ||
        pointer_at(file, module.sh_addr) != table_address)
        return text;
    return pointer_at(file, module.sh_addr + MODULE_TEXT_WORD * (uint64_t)file->word);
}

static uint64_t start_of(const GoTable *go, size_t function)
{
    Cursor entry = cursor_within(go->index, 2 * function * go->width, go->width, go->swapped);
    return go->text + take_number(&entry, go->width);
}

/* The record goes on with the place of the name. It is overrun unless it agrees with the index. */
static Cursor record_of(const GoTable *go, size_t function)
{
    Cursor entry = cursor_within(go->index, (2 * function + 1) * go->width, go->width, go->swapped);
    Cursor record = cursor_over(bytes_from(go->records, take_number(&entry, go->width)), go->swapped);
    record.overrun |= go->text + take_number(&record, go->width) != start_of(go, function);
    return record;
}

static GoTable read_table(const GoFile *file, Bytes bytes, uint64_t address)
{
    Cursor header = cursor_over(bytes, file->swapped);
    const uint32_t version = cursor_u32(&header);
    const bool is_relative = version == GO_1_18 || version == GO_1_20;
    if ((!is_relative && version != GO_1_16 && version != GO_1_2) || cursor_u16(&header))
        return (GoTable){0};
    GoTable go = {.records = bytes, .names = bytes, .programs = bytes, .swapped = file->swapped};
    go.width = is_relative ? 4 : file->word;
    go.flags_place = version == GO_1_2 ? 0 : version == GO_1_20 ? 37 : 33;
    go.instruction_unit = cursor_u8(&header);
    if (cursor_u8(&header) != file->word)
        return (GoTable){0};
    go.count = take_number(&header, file->word);

    Cursor index = header;
    if (version != GO_1_2) {
        cursor_array(&header, 1 + is_relative, file->word); /* the number of files, the start of text */
        go.names = bytes_from(bytes, take_number(&header, file->word));
        cursor_array(&header, 2, file->word); /* units, files */
        go.programs = bytes_from(bytes, take_number(&header, file->word));
        go.records = bytes_from(bytes, take_number(&header, file->word));
        index = cursor_over(go.records, file->swapped);
    }
    go.index = cursor_array(&index, 2 * (uint64_t)MIN(go.count, bytes.size) + 1, go.width);
    if (header.overrun || index.overrun || !go.count || record_of(&go, 0).overrun)
        return (GoTable){0};
    go.text = is_relative ? text_start(file, address) : 0;
    return !is_relative || go.text ? go : (GoTable){0};
}

static GoTable search(const GoFile *file, uint64_t address, uint64_t size)
{
    const Bytes bytes = elf_image_bytes(file->image, address, size);
    GoTable go = {0};
    for (size_t at = -address % file->word; !go.count && at < bytes.size; at += file->word)
        go = read_table(file, bytes_from(bytes, at), address + at);
    return go;
}

static bool is_from_go(const GoFile *file)
{
    static const char owner[4] = "Go";
    GElf_Phdr notes;
    for (int i = 0; gelf_getphdr(file->elf, i, &notes); i++) {
        const Bytes bytes = notes.p_type == PT_NOTE
                                ? elf_image_bytes(file->image, notes.p_vaddr, notes.p_filesz)
                                : (Bytes){0};
        if (bytes.data && memmem(bytes.data, bytes.size, owner, sizeof owner))
            return true;
    }
    return find_section(file, ".go.buildinfo", &(GElf_Shdr){0});
}

GoTable go_table_find(const ElfImage *image)
{
    g_autoptr(Elf) elf = elf_image_handle(image);
    const char *identity = elf_getident(elf, NULL);
    if (!identity)
        return (GoTable){0};
    const GoFile file = {image, elf, identity[EI_CLASS] == ELFCLASS64 ? 8 : 4,
                         (identity[EI_DATA] == ELFDATA2MSB) != (G_BYTE_ORDER == G_BIG_ENDIAN)};
    GElf_Shdr section;
    if (find_section(&file, ".gopclntab", &section) ||
        find_section(&file, ".data.rel.ro.gopclntab", &section))
        return search(&file, section.sh_addr, section.sh_size);

    /* A C linker joins the section with its neighbours, and some ways of stripping lose its name. */
    GoTable go = {0};
    for (size_t i = is_from_go(&file) ? image->segment_count : 0; !go.count && i--;)
        go = search(&file, image->segments[i].address, image->segments[i].size);
    return go;
}

void go_table_add_symbols(const GoTable *go, SymbolTable *table)
{
    for (size_t i = 0; i < go->count; i++) {
        Cursor record = record_of(go, i);
        Cursor names = cursor_over(bytes_from(go->names, cursor_u32(&record)), false);
        const char *name = cursor_string(&names);
        const uint64_t start = start_of(go, i), end = start_of(go, i + 1);
        if (!record.overrun && *name && start < end)
            symbol_table_add(table, (Symbol){start, end - start, name}, 0);
    }
}

static uint32_t take_varint(Cursor *cursor)
{
    uint32_t value = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; shift < 32 && byte & 0x80; shift += 7) {
        byte = cursor_u8(cursor);
        value |= (uint32_t)(byte & 0x7f) << shift;
    }
    return value;
}

/* How many functions start at or below the address. */
static size_t functions_up_to(const GoTable *go, uint64_t address)
{
    size_t low = 0, high = go->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (start_of(go, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool go_table_switches_stacks(const GoTable *go, uint64_t address)
{
    enum { WRITES_STACK_POINTER = 1 << 1 };
    const size_t count = functions_up_to(go, address);
    if (!count || !go->flags_place || address >= start_of(go, count))
        return false;
    Cursor record = record_of(go, count - 1);
    cursor_take(&record, go->flags_place);
    return cursor_u8(&record) & WRITES_STACK_POINTER && !record.overrun;
}

bool go_table_frame_size(const GoTable *go, uint64_t address, uint32_t *size)
{
    const size_t low = functions_up_to(go, address);
    if (!low)
        return false;
    Cursor record = record_of(go, low - 1);
    cursor_take(&record, 12); /* name, size of arguments, place of deferred return */
    const uint32_t place = cursor_u32(&record);
    if (record.overrun || !place)
        return false;

    /* Pairs of a change in the value, with its sign in the lowest bit, and the length for which it holds. */
    Cursor program = cursor_over(bytes_from(go->programs, place), false);
    *size = UINT32_MAX;
    for (uint64_t end = start_of(go, low - 1); end <= address;) {
        const uint32_t change = take_varint(&program);
        if (!change)
            return false;
        *size += change & 1 ? ~(change >> 1) : change >> 1;
        end += (uint64_t)take_varint(&program) * go->instruction_unit;
    }
    return *size < INT32_MAX / 2;
}

bool go_is_outermost(const char *function)
{
    static const char *const names[] = {"runtime.goexit", "runtime.mstart", "runtime.rt0_go"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *rest = g_str_has_prefix(function, names[i]) ? function + strlen(names[i]) : NULL;
        if (rest && (!*rest || g_str_equal(rest, ".abi0")))
            return true;
    }
    return false;
}
