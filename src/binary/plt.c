#include "binary/plt.h"

#include "binary/stub_formats.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    Symbol symbol; /* without a name until its relocation is found */
    uint64_t slot;
    uint64_t offset; /* in the file */
} Stub;

typedef struct {
    const ElfImage *image;
    Elf *elf;
    const StubFormat *format;
    SymbolTable *table;
    GArray *stubs;
    size_t unnamed;
} Plt;

bool plt_is_section(const char *name)
{
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt", NULL};
    return g_strv_contains(names, name);
}

/* Position-independent i386 code counts from here. */
static uint64_t got_address(Elf *elf)
{
    uint64_t address = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        const char *name = section_name(elf, &header);
        if (g_str_equal(name, ".got.plt") || (!address && g_str_equal(name, ".got")))
            address = header.sh_addr;
    }
    return address;
}

static void find_stubs(Plt *plt, const GElf_Shdr *section)
{
    const StubFormat *format = plt->format;
    const uint64_t got = got_address(plt->elf);
    Cursor code =
        cursor_within(plt->image->bytes, section->sh_offset, section->sh_size, G_BYTE_ORDER == G_BIG_ENDIAN);
    while (cursor_left(&code)) {
        const uint64_t distance = section->sh_size - cursor_left(&code);
        Stub stub = {.symbol = {section->sh_addr + distance, MIN(format->longest, cursor_left(&code)), NULL},
                     .offset = section->sh_offset + distance};
        const size_t length = format->decode(code, stub.symbol.start, got, &stub.slot);
        if (length)
            g_array_append_val(plt->stubs, stub);
        cursor_take(&code, length ? length + -length % format->alignment : format->alignment);
    }
}

static int by_slot(const void *a, const void *b)
{
    const uint64_t left = ((const Stub *)a)->slot, right = ((const Stub *)b)->slot;
    return (left > right) - (left < right);
}

static bool get_relocation(Elf_Data *entries, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (entries->d_type == ELF_T_RELA)
        return gelf_getrela(entries, index, relocation);
    if (!gelf_getrel(entries, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

/* Returns NULL if the relocation has no target. */
static char *stub_name(const Plt *plt, const Stub *stub, const GElf_Rela *relocation,
                       const ElfSymbols *symbols)
{
    if (GELF_R_TYPE(relocation->r_info) == plt->format->ifunc_relocation) {
        /* The addend is the function that picks an implementation, which bears the public name. */
        const Symbol *resolver = symbol_table_find(plt->table, relocation->r_addend);
        if (resolver && resolver->start == (uint64_t)relocation->r_addend)
            return g_strconcat(resolver->name, "@plt", NULL);
        return g_strdup_printf("offset_%#" PRIx64 "@plt", stub->offset);
    }
    GElf_Sym symbol;
    const char *name = elf_symbol_get(symbols, GELF_R_SYM(relocation->r_info), &symbol);
    return name ? g_strconcat(name, "@plt", NULL) : NULL;
}

/* Goes backwards and stops early, since a large binary's relocations begin with megabytes of relative ones.
 */
static void name_stubs(Plt *plt, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *entries = elf_getdata(section, NULL);
    if (!entries)
        return;
    const ElfSymbols symbols = elf_symbols_in(plt->elf, elf_getscn(plt->elf, header->sh_link));
    size_t index = entries->d_size / gelf_fsize(plt->elf, entries->d_type, 1, EV_CURRENT);
    GElf_Rela relocation;
    while (plt->unnamed && index-- && get_relocation(entries, (int)index, &relocation)) {
        const Stub wanted = {.slot = relocation.r_offset};
        Stub *stub = bsearch(&wanted, plt->stubs->data, plt->stubs->len, sizeof wanted, by_slot);
        if (!stub || stub->symbol.name)
            continue;
        g_autofree char *name = stub_name(plt, stub, &relocation, &symbols);
        if (name)
            stub->symbol.name = symbol_table_keep_name(plt->table, name, strlen(name));
        plt->unnamed--;
    }
}

static void add_stubs(Plt *plt, SymbolTable *found)
{
    g_array_sort(plt->stubs, by_slot);
    plt->unnamed = plt->stubs->len;
    size_t index = 0;
    elf_getshdrnum(plt->elf, &index);
    while (plt->unnamed && index--) {
        Elf_Scn *section = elf_getscn(plt->elf, index);
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
            (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
            name_stubs(plt, section, &header);
    }
    for (size_t i = 0; i < plt->stubs->len; i++) {
        const Stub *stub = &g_array_index(plt->stubs, Stub, i);
        if (stub->symbol.name)
            symbol_table_add(found, stub->symbol, SYMBOL_UNSIZED);
    }
}

void plt_add_symbols(SymbolTable *table, const ElfImage *image)
{
    g_autoptr(Elf) elf = elf_image_handle(image);
    g_autoptr(GArray) stubs = g_array_new(false, false, sizeof(Stub));
    Plt plt = {image, elf, stub_format_of(image->machine), table, stubs, 0};

    g_auto(SymbolTable) found = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        const char *name = section_name(elf, &header);
        if (header.sh_type != SHT_PROGBITS || !header.sh_size || !plt_is_section(name))
            continue;
        symbol_table_add(&found, (Symbol){header.sh_addr, header.sh_size, name}, SYMBOL_UNSIZED);
        if (plt.format)
            find_stubs(&plt, &header);
    }
    add_stubs(&plt, &found);
    symbol_table_finish(&found, ALIASES_LAST);
    symbol_table_merge(table, &found);
}
