#include "binary/relocation.h"

/* Where no sample can be, for what lies in a section that is not placed. */
#define FAR_AWAY (UINT64_C(1) << 48)

bool can_relocate(const ElfImage *module)
{
    return (module->machine == EM_X86_64 || module->machine == EM_AARCH64) &&
           module->bytes.data[EI_DATA] == ELFDATA2LSB;
}

/* 0 for the kinds that only variables need. */
static size_t width_of(unsigned machine, uint64_t type)
{
    if (type == (machine == EM_X86_64 ? R_X86_64_64 : R_AARCH64_ABS64))
        return sizeof(uint64_t);
    return type == (machine == EM_X86_64 ? R_X86_64_32 : R_AARCH64_ABS32) ? sizeof(uint32_t) : 0;
}

static uint64_t address_of(const ElfImage *module, Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) || !(header.sh_flags & SHF_ALLOC))
        return symbol->st_value;
    const uint64_t start = module->section_starts[symbol->st_shndx];
    return symbol->st_value + (start == NOT_PLACED ? FAR_AWAY : start);
}

void relocate_section(const ElfImage *module, size_t index, uint8_t *content, size_t size)
{
    g_autoptr(Elf) elf = elf_image_handle(module);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        if (header.sh_type != SHT_RELA || header.sh_info != index)
            continue;
        Elf_Data *entries = elf_getdata(section, NULL);
        const ElfSymbols symbols = elf_symbols_in(elf, elf_getscn(elf, header.sh_link));
        GElf_Rela entry;
        GElf_Sym symbol;
        for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
            const size_t width = width_of(module->machine, GELF_R_TYPE(entry.r_info));
            if (entry.r_offset > size || width > size - entry.r_offset ||
                !gelf_getsym(symbols.entries, (int)GELF_R_SYM(entry.r_info), &symbol))
                continue;
            const uint64_t value = GUINT64_TO_LE(address_of(module, elf, &symbol) + (uint64_t)entry.r_addend);
            memcpy(content + entry.r_offset, &value, width);
        }
    }
}
