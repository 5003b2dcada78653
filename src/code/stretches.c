#include "code/stretches.h"

#include "base/sort.h"
#include "binary/elf_image.h"

static void add_stretches(GArray *stretches, Elf *elf, unsigned section_type, const Symbol *function)
{
    const ElfSymbols symbols = elf_symbols_of_type(elf, section_type);
    for (size_t i = 0; i < symbols.count; i++) {
        GElf_Sym entry;
        const char *name = elf_symbol_get(&symbols, i, &entry);
        GElf_Shdr section;
        if (!name || entry.st_value - function->start >= function->size ||
            !gelf_getshdr(elf_getscn(elf, entry.st_shndx), &section) || !(section.sh_flags & SHF_EXECINSTR))
            continue;
        const unsigned type = GELF_ST_TYPE(entry.st_info);
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && entry.st_value == function->start + 1) {
            g_array_index(stretches, Stretch, 0).kind = STRETCH_THUMB;
        } else if (name[0] == '$') {
            const Stretch stretch = {entry.st_value, name[1] == 'd'   ? STRETCH_DATA
                                                     : name[1] == 't' ? STRETCH_THUMB
                                                                      : STRETCH_CODE};
            g_array_append_val(stretches, stretch);
        }
    }
}

static int compare_starts(const void *left, const void *right)
{
    const Stretch *a = left, *b = right;
    return compare_numbers(a->start, b->start);
}

GArray *stretches_of(Binary *binary, const Symbol *function)
{
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    const Stretch whole = {function->start, STRETCH_CODE};
    g_array_append_val(stretches, whole);
    if (binary_arch(binary) != arch_by_elf_machine(EM_ARM))
        return stretches;
    g_autoptr(Elf) code = binary_open_elf(binary, ELF_CODE);
    g_autoptr(Elf) debug = binary_open_elf(binary, ELF_DEBUG);
    add_stretches(stretches, code, SHT_DYNSYM, function);
    add_stretches(stretches, debug, SHT_SYMTAB, function);
    g_array_sort(stretches, compare_starts);
    return stretches;
}
