#include "binary/elf_symbols.h"

#include "binary/go_table.h"
#include "binary/plt.h"

/* Where a section's symbols may lie. It is empty for a section whose symbols are ignored. */
typedef struct {
    uint64_t start, size;
    bool has_labels;
    uint64_t shift; /* from a symbol's value to its address */
    bool has_descriptors;
} SectionRange;

typedef struct {
    unsigned machine;
    SectionRange *sections;
    size_t section_count;
    const ElfImage *code;
} Layout;

static SectionRange range_of(Elf *elf, const GElf_Shdr *header, uint64_t shift)
{
    const char *name = section_name(elf, header);
    if (!(header->sh_flags & SHF_ALLOC) || plt_is_section(name) || shift == NOT_PLACED)
        return (SectionRange){0};
    /* Elsewhere, untyped symbols are the linker's marks, such as __bss_start. */
    const bool has_labels = header->sh_flags & SHF_EXECINSTR || strstr(name, "data");
    return (SectionRange){header->sh_addr + shift, header->sh_size, has_labels, shift,
                          g_str_equal(name, ".opd")};
}

/* $x, $d and the like tell a disassembler where code and data begin. */
static bool is_mapping_symbol(unsigned machine, const char *name)
{
    return (machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV) && name[0] == '$';
}

/* In powerpc64's first ABI a function's symbol names a descriptor, whose first word is the code's address.
 * Returns the section of that code. */
static const SectionRange *follow_descriptor(const Layout *layout, Symbol *symbol)
{
    const Bytes word = elf_image_bytes(layout->code, symbol->start, sizeof(uint64_t));
    symbol->start = word.data ? load_u64(word.data, G_BYTE_ORDER != G_BIG_ENDIAN) : 0;
    for (size_t i = 1; i < layout->section_count; i++)
        if (symbol->start - layout->sections[i].start < layout->sections[i].size)
            return &layout->sections[i];
    return &layout->sections[0];
}

static void add_symbol(SymbolTable *table, const Layout *layout, const GElf_Sym *entry, const char *name)
{
    if (entry->st_shndx >= MIN(layout->section_count, SHN_LORESERVE))
        return;
    const SectionRange *section = &layout->sections[entry->st_shndx];
    Symbol symbol = {entry->st_value + section->shift, entry->st_size, name};
    unsigned traits = 0;

    const unsigned type = GELF_ST_TYPE(entry->st_info), binding = GELF_ST_BIND(entry->st_info);
    if (type == STT_FUNC || type == STT_GNU_IFUNC) {
        if (layout->machine == EM_ARM)
            symbol.start &= ~(uint64_t)1; /* the mark of Thumb code */
        else if (layout->machine == EM_PPC64 && section->has_descriptors)
            section = follow_descriptor(layout, &symbol);
    } else if (type == STT_NOTYPE && section->has_labels && !is_mapping_symbol(layout->machine, name)) {
        traits |= SYMBOL_UNTYPED;
    } else if (type != STT_OBJECT) {
        return;
    }

    const uint64_t distance = symbol.start - section->start;
    if (distance >= section->size)
        return;
    if (!symbol.size) {
        symbol.size = section->size - distance;
        traits |= SYMBOL_UNSIZED;
    }
    if (binding != STB_GLOBAL)
        traits |= binding == STB_WEAK ? SYMBOL_WEAK : SYMBOL_LOCAL;
    symbol_table_add(table, symbol, traits);
}

/* Counts from the end, since local symbols come first. */
static size_t count_global_functions(const ElfImage *image, unsigned section_type)
{
    g_autoptr(Elf) elf = elf_image_handle(image);
    const ElfSymbols symbols = elf_symbols_of_type(elf, section_type);
    size_t count = 0;
    GElf_Sym entry;
    for (size_t i = symbols.count; i-- && elf_symbol_get(&symbols, i, &entry);) {
        if (GELF_ST_BIND(entry.st_info) == STB_LOCAL)
            break;
        count += GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF;
    }
    return count;
}

static void add_table(SymbolTable *table, const ElfImage *code, const ElfImage *image, unsigned section_type)
{
    const uint64_t shift = elf_image_shift(code, image);
    g_autoptr(Elf) elf = elf_image_handle(image);
    size_t section_count;
    if (elf_getshdrnum(elf, &section_count) != 0)
        return;

    g_autofree SectionRange *sections = g_new0(SectionRange, section_count);
    for (size_t i = 1; i < section_count; i++) {
        GElf_Shdr header;
        if (gelf_getshdr(elf_getscn(elf, i), &header))
            sections[i] = range_of(elf, &header, image->section_starts ? image->section_starts[i] : shift);
    }

    const ElfSymbols symbols = elf_symbols_of_type(elf, section_type);
    const Layout layout = {image->machine, sections, section_count, code};
    for (size_t i = 0; i < symbols.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbol_get(&symbols, i, &entry);
        if (name)
            add_symbol(table, &layout, &entry, name);
    }
}

void elf_symbols_read(SymbolTable *table, const ElfImage *code, const ElfImage *full)
{
    add_table(table, code, full, SHT_SYMTAB);
    /* A whole .symtab repeats all of .dynsym, but one may have been stripped in part, and
     * MiniDebugInfo, which is no file of its own, leaves those symbols out. */
    const size_t listed = count_global_functions(full, SHT_SYMTAB);
    if (!listed || !full->path || listed < count_global_functions(code, SHT_DYNSYM))
        add_table(table, code, code, SHT_DYNSYM);
    if (!listed) {
        const GoTable go = go_table_find(code);
        go_table_add_symbols(&go, table);
    }
    symbol_table_finish(table, ALIASES_BEST);
    if (!code->section_starts)
        plt_add_symbols(table, code);
}
