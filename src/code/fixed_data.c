#include "code/fixed_data.h"

#include "binary/elf_image.h"
#include "binary/variables.h"

enum { WORD = 8, LOWEST_ADDRESS = 4096, THREAD_CONTROL_BLOCK = 16 };

static void read_thread_pointer(FixedData *data, Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_TLS)
            continue;
        const uint64_t alignment = MAX(segment.p_align, 1);
        const uint64_t size = segment.p_memsz + (-(segment.p_vaddr + segment.p_memsz) & (alignment - 1));
        data->thread_pointer =
            (int64_t)(data->lowering->has_locals_below ? size : -MAX(alignment, THREAD_CONTROL_BLOCK));
    }
}

static FixedSlot *slot_at(const FixedData *data, uint64_t address)
{
    return g_hash_table_lookup(data->slots, GSIZE_TO_POINTER(address));
}

/* The linker fills in what it knows, and relocations replace the rest. */
static void read_table(FixedData *data, const GElf_Shdr *header)
{
    Bytes bytes;
    if (!binary_bytes(data->binary, header->sh_addr, header->sh_size, &bytes, NULL))
        return;
    for (size_t at = 0; at + WORD <= bytes.size; at += WORD) {
        const int64_t content = (int64_t)load_u64(bytes.data + at, G_BYTE_ORDER == G_BIG_ENDIAN);
        const FixedSlot slot = {.value = value_at(VALUE_NUMBER, content)};
        g_hash_table_insert(data->slots, GSIZE_TO_POINTER(header->sh_addr + at),
                            g_memdup2(&slot, sizeof slot));
    }
}

static void relocate(const FixedData *data, FixedSlot *slot, const GElf_Rela *entry,
                     const ElfSymbols *symbols)
{
    GElf_Sym symbol = {0};
    const size_t index = GELF_R_SYM(entry->r_info);
    const char *name = index && index < symbols->count ? elf_symbol_get(symbols, index, &symbol) : NULL;
    const uint64_t place = symbol.st_value + (uint64_t)entry->r_addend;
    *slot = (FixedSlot){.name = name, .value = ANY_VALUE};
    if (g_strcmp0(name, "__stack_chk_guard") == 0)
        slot->value = value_at(VALUE_CANARY, 0);
    if (index && symbol.st_shndx == SHN_UNDEF) {
        const uint64_t type = GELF_R_TYPE(entry->r_info);
        slot->is_foreign = name && slot->value.kind != VALUE_CANARY &&
                           GELF_ST_TYPE(symbol.st_info) != STT_FUNC &&
                           (type == R_X86_64_GLOB_DAT || type == R_AARCH64_GLOB_DAT);
        return;
    }
    const FixedSlot *next = slot_at(data, entry->r_offset + WORD);
    switch (GELF_R_TYPE(entry->r_info)) {
    case R_X86_64_GLOB_DAT:
    case R_X86_64_RELATIVE:
    case R_AARCH64_GLOB_DAT:
    case R_AARCH64_RELATIVE:
        slot->value = value_at(VALUE_GLOBAL, (int64_t)place);
        break;
    case R_X86_64_TLSDESC:
    case R_AARCH64_TLSDESC:
        slot->kind = FIXED_DESCRIPTOR;
        G_GNUC_FALLTHROUGH;
    case R_X86_64_TPOFF64:
    case R_AARCH64_TLS_TPREL:
        slot->value = value_at(VALUE_NUMBER, (int64_t)(place - (uint64_t)data->thread_pointer));
        break;
    case R_X86_64_DTPMOD64:
    case R_AARCH64_TLS_DTPMOD:
        slot->kind = FIXED_MODULE;
        slot->value = value_at(VALUE_THREAD, index || !next ? (int64_t)place : next->value.offset);
        break;
    default:
        break;
    }
}

static void read_relocations(const FixedData *data, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    const ElfSymbols symbols = elf_symbols_in(elf, elf_getscn(elf, header->sh_link));
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        FixedSlot *slot = slot_at(data, entry.r_offset);
        if (slot)
            relocate(data, slot, &entry, &symbols);
    }
}

/* Compilers for arm64 do not say in DWARF where a thread-local is. */
static void read_thread_locals(FixedData *data)
{
    g_autoptr(Elf) elf = binary_open_elf(data->binary, ELF_DEBUG);
    const ElfSymbols symbols = elf_symbols_of_type(elf, SHT_SYMTAB);
    for (size_t i = 0; i < symbols.count; i++) {
        GElf_Sym symbol;
        const char *name = elf_symbol_get(&symbols, i, &symbol);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_TLS && symbol.st_shndx != SHN_UNDEF)
            g_array_append_vals(data->thread_locals, &(Symbol){symbol.st_value, symbol.st_size, name}, 1);
    }
}

FixedData *fixed_data_read(Binary *binary)
{
    FixedData *data = g_new(FixedData, 1);
    *data = (FixedData){binary, binary_arch(binary)->lowering,
                        .slots = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                        .thread_locals = g_array_new(FALSE, FALSE, sizeof(Symbol))};
    g_autoptr(Elf) elf = binary_open_elf(binary, ELF_CODE);
    GElf_Ehdr file;
    if (!gelf_getehdr(elf, &file))
        return data;
    data->is_absolute = file.e_type == ET_EXEC;
    read_thread_pointer(data, elf);
    if (data->thread_pointer < 0)
        read_thread_locals(data);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && g_str_has_prefix(section_name(elf, &header), ".got"))
            read_table(data, &header);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
            read_relocations(data, elf, section, &header);
    return data;
}

void fixed_data_free(FixedData *data)
{
    if (!data)
        return;
    g_hash_table_unref(data->slots);
    g_array_unref(data->thread_locals);
    g_free(data);
}

const FixedSlot *fixed_data_slot(const FixedData *data, Value address)
{
    return value_is_exactly(address, VALUE_GLOBAL) ? slot_at(data, (uint64_t)address.offset) : NULL;
}

static bool find_thread_local(const FixedData *data, uint64_t offset, GlobalVariable *found)
{
    if (variables_thread_local_at(data->binary, offset, found))
        return true;
    for (size_t i = 0; i < data->thread_locals->len; i++) {
        const Symbol *symbol = &g_array_index(data->thread_locals, Symbol, i);
        if (offset - symbol->start < symbol->size) {
            *found = (GlobalVariable){symbol->name, variables_unplaced_type(data->binary, symbol->name),
                                      symbol->start};
            return found->type != NULL;
        }
    }
    return false;
}

Value fixed_data_content(const FixedData *data, const FixedSlot *slot)
{
    return slot->is_foreign ? value_pointing_to(variables_unplaced_type(data->binary, slot->name), 0)
                            : slot->value;
}

Value fixed_data_pointer(const FixedData *data, Value address)
{
    const uint64_t place = (uint64_t)address.offset;
    /* A small negative number is a displacement, though the kernel's addresses are negative too. */
    const bool is_global =
        address.kind == VALUE_GLOBAL || (address.kind == VALUE_NUMBER && data->is_absolute &&
                                         place + LOWEST_ADDRESS >= 2 * (uint64_t)LOWEST_ADDRESS);
    GlobalVariable variable;
    if (is_global ? !variables_global_at(data->binary, place, &variable)
                  : address.kind != VALUE_THREAD || !find_thread_local(data, place, &variable))
        return address;
    const Value pointer =
        value_into_variable(variable.type, (int64_t)(place - variable.start), address.stride);
    return pointer.kind == VALUE_POINTER ? pointer : address;
}
