#include "code/linkage.h"

#include "binary/binary.h"
#include "binary/elf_image.h"

enum { VERSION_HIDDEN = 0x8000 };

static void read_definitions(Linkage *linkage, Elf_Scn *section, Elf_Data *versions)
{
    const ElfSymbols symbols = elf_symbols_in(linkage->elf, section);
    for (size_t i = 0; i < symbols.count; i++) {
        GElf_Sym symbol;
        GElf_Versym version;
        const char *name = elf_symbol_get(&symbols, i, &symbol);
        if (!name || symbol.st_shndx == SHN_UNDEF ||
            (gelf_getversym(versions, (int)i, &version) && version & VERSION_HIDDEN))
            continue;
        const Definition definition = {symbol.st_value, GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC};
        if (definition.is_resolver || GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            g_hash_table_insert(linkage->definitions, (char *)name,
                                g_memdup2(&definition, sizeof definition));
    }
}

static void read_slots(Linkage *linkage, Elf_Scn *section, const GElf_Shdr *header)
{
    const ElfSymbols symbols = elf_symbols_in(linkage->elf, elf_getscn(linkage->elf, header->sh_link));
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        const uint64_t type = GELF_R_TYPE(entry.r_info), index = GELF_R_SYM(entry.r_info);
        Slot slot = {0};
        if (type == R_X86_64_IRELATIVE)
            slot.resolver = (uint64_t)entry.r_addend;
        else if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) && index < symbols.count)
            slot.name = elf_symbol_get(&symbols, index, &(GElf_Sym){0});
        if (slot.name || slot.resolver)
            g_hash_table_insert(linkage->slots, GSIZE_TO_POINTER(entry.r_offset),
                                g_memdup2(&slot, sizeof slot));
    }
}

static void read_dynamic(Linkage *linkage, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++) {
        char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(linkage->elf, header->sh_link, entry.d_un.d_val) : NULL;
        if (name)
            g_ptr_array_add(linkage->needed, name);
        linkage->is_program |= entry.d_tag == DT_DEBUG;
    }
}

bool linkage_is_go(Binary *binary)
{
    g_autoptr(Elf) elf = binary_open_elf(binary, ELF_CODE);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && g_str_equal(section_name(elf, &header), ".go.buildinfo"))
            return true;
    }
    return false;
}

Linkage *linkage_read(Binary *binary)
{
    Linkage *linkage = g_new0(Linkage, 1);
    linkage->elf = binary ? binary_open_elf(binary, ELF_CODE) : NULL;
    linkage->definitions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    linkage->slots = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    linkage->needed = g_ptr_array_new();
    GElf_Ehdr file;
    if (!gelf_getehdr(linkage->elf, &file))
        return linkage;
    linkage->is_go = linkage_is_go(binary);
    linkage->is_program = file.e_type == ET_EXEC;

    Elf_Scn *symbols = NULL;
    Elf_Data *versions = NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(linkage->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
            continue;
        if (header.sh_type == SHT_DYNSYM)
            symbols = section;
        else if (header.sh_type == SHT_GNU_versym)
            versions = elf_getdata(section, NULL);
        else if (header.sh_type == SHT_RELA && file.e_machine == EM_X86_64)
            read_slots(linkage, section, &header);
        else if (header.sh_type == SHT_DYNAMIC)
            read_dynamic(linkage, section, &header);
    }
    read_definitions(linkage, symbols, versions);
    return linkage;
}

void linkage_free(Linkage *linkage)
{
    if (!linkage)
        return;
    g_hash_table_unref(linkage->definitions);
    g_hash_table_unref(linkage->slots);
    g_ptr_array_unref(linkage->needed);
    elf_end(linkage->elf);
    g_free(linkage);
}

uint64_t linkage_offset_of(const Linkage *linkage, uint64_t address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(linkage->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    return address;
}
