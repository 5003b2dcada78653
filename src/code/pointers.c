#include "code/pointers.h"

#include "binary/elf_image.h"

static bool is_slot(Elf *elf, uint64_t address)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_WRITE &&
            address - header.sh_addr < header.sh_size &&
            g_strv_contains((const char *[]){".got", ".got.plt", ".toc", NULL}, section_name(elf, &header)))
            return true;
    }
    return false;
}

static const char *name_in(Binary *binary, Elf *elf, Elf_Scn *section, const GElf_Shdr *header,
                           uint64_t address)
{
    const ElfSymbols symbols = elf_symbols_in(elf, elf_getscn(elf, header->sh_link));
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        if (entry.r_offset != address)
            continue;
        const size_t index = GELF_R_SYM(entry.r_info);
        if (index)
            return index < symbols.count ? elf_symbol_get(&symbols, index, &(GElf_Sym){0}) : NULL;
        const Symbol *symbol = binary_symbol_at(binary, (uint64_t)entry.r_addend);
        return symbol && symbol->start == (uint64_t)entry.r_addend ? symbol->name : NULL;
    }
    return NULL;
}

const char *pointer_slot_name(Binary *binary, Elf *elf, uint64_t address)
{
    if (!is_slot(elf, address))
        return NULL;
    const char *name = NULL;
    for (Elf_Scn *section = NULL; !name && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
            name = name_in(binary, elf, section, &header, address);
    }
    return name;
}
