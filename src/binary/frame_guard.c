#include "binary/frame_guard.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { MOST_REGISTERS = 2048, MOST_REMEMBERED = 64, PRIMARY_MASK = 0xc0, ROW_SIZE = 8 };
enum { CFA_NEGATE_SIGNING_WITH_PC = 0x2c }; /* of arm64. libdw gives up at it, but only on that function */

/* r is a register that gets a rule, n any other LEB128 number, b a block, a an address, and a digit a size.
 */
static const char *const OPERANDS[DW_CFA_high_user + 1] = {
    [DW_CFA_nop] = "",
    [DW_CFA_set_loc] = "a",
    [DW_CFA_advance_loc1] = "1",
    [DW_CFA_advance_loc2] = "2",
    [DW_CFA_advance_loc4] = "4",
    [DW_CFA_offset_extended] = "rn",
    [DW_CFA_restore_extended] = "r",
    [DW_CFA_undefined] = "r",
    [DW_CFA_same_value] = "r",
    [DW_CFA_register] = "rn",
    [DW_CFA_remember_state] = "",
    [DW_CFA_restore_state] = "",
    [DW_CFA_def_cfa] = "nn",
    [DW_CFA_def_cfa_register] = "n",
    [DW_CFA_def_cfa_offset] = "n",
    [DW_CFA_def_cfa_expression] = "b",
    [DW_CFA_expression] = "rb",
    [DW_CFA_offset_extended_sf] = "rn",
    [DW_CFA_def_cfa_sf] = "nn",
    [DW_CFA_def_cfa_offset_sf] = "n",
    [DW_CFA_val_offset] = "rn",
    [DW_CFA_val_offset_sf] = "rn",
    [DW_CFA_val_expression] = "rb",
    [DW_CFA_MIPS_advance_loc8] = "8",
    [CFA_NEGATE_SIGNING_WITH_PC] = "",
    [DW_CFA_GNU_window_save] = "",
    [DW_CFA_GNU_args_size] = "n",
    [DW_CFA_GNU_negative_offset_extended] = "rn",
};

static Cursor cursor_between(const FrameGuard *guard, const uint8_t *start, const uint8_t *end)
{
    const bool swapped = (guard->identity[EI_DATA] == ELFDATA2MSB) != (G_BYTE_ORDER == G_BIG_ENDIAN);
    return cursor_over((Bytes){start, start < end ? end - start : 0}, swapped);
}

/* An encoding without a fixed size overruns any cursor. */
static uint64_t encoded_size(const FrameGuard *guard, unsigned encoding)
{
    if ((encoding & 0x70) == DW_EH_PE_aligned)
        return UINT64_MAX;
    switch (encoding & 7) {
    case DW_EH_PE_absptr:
        return guard->identity[EI_CLASS] == ELFCLASS32 ? 4 : 8;
    case DW_EH_PE_udata2:
        return 2;
    case DW_EH_PE_udata4:
        return 4;
    case DW_EH_PE_udata8:
        return 8;
    default:
        return UINT64_MAX;
    }
}

/* libdw reads at most ten bytes of a number, and would take the rest for instructions. */
static uint64_t take_number(Cursor *cursor)
{
    enum { LONGEST = 10 };
    const uint8_t *start = cursor->at;
    const uint64_t number = cursor_uleb128(cursor);
    cursor->overrun |= cursor->at - start > LONGEST;
    return number;
}

static bool is_tame_program(Cursor program, uint64_t address_size)
{
    for (int remembered = 0; cursor_left(&program);) {
        const uint8_t opcode = cursor_u8(&program), primary = opcode & PRIMARY_MASK;
        const char *operand = primary == DW_CFA_offset ? "n" : primary ? "" : OPERANDS[opcode];
        remembered += (opcode == DW_CFA_remember_state) - (opcode == DW_CFA_restore_state);
        if (!operand || remembered > MOST_REMEMBERED)
            return false;
        for (; *operand; operand++) {
            const bool is_fixed = *operand == 'a' || g_ascii_isdigit(*operand);
            const uint64_t number = !is_fixed         ? take_number(&program)
                                    : *operand == 'a' ? address_size
                                                      : (uint64_t)(*operand - '0');
            if (*operand == 'r' && number >= MOST_REGISTERS)
                return false;
            if (is_fixed || *operand == 'b')
                cursor_take(&program, number);
        }
    }
    return !program.overrun;
}

/* The size of an address in the entries that refer to this one. */
static uint64_t address_size_of(const FrameGuard *guard, const Dwarf_CIE *common)
{
    Cursor data = cursor_between(
        guard, common->augmentation_data,
        common->augmentation_data_size ? common->augmentation_data + common->augmentation_data_size : NULL);
    const bool is_sized = *common->augmentation == 'z';
    unsigned encoding = DW_EH_PE_absptr;
    for (const char *letter = common->augmentation + is_sized; *letter; letter++) {
        if (!strchr(is_sized ? "SBGLPR" : "SBG", *letter))
            return UINT64_MAX;
        const unsigned byte = strchr("LPR", *letter) ? cursor_u8(&data) : 0;
        if (*letter == 'P')
            cursor_take(&data, encoded_size(guard, byte));
        encoding = *letter == 'R' ? byte : encoding;
    }
    return data.overrun ? UINT64_MAX : encoded_size(guard, encoding);
}

static int read_entry(const FrameGuard *guard, Dwarf_Off offset, Dwarf_Off *next, Dwarf_CFI_Entry *entry)
{
    Elf_Data data = {.d_buf = (void *)guard->entries.data, .d_size = guard->entries.size};
    *next = offset;
    return dwarf_next_cfi(guard->identity, &data, guard->is_eh_frame, offset, next, entry);
}

/* What libdw cannot read, it does not run. */
static bool is_tame_entry(const FrameGuard *guard, const Dwarf_CFI_Entry *entry)
{
    Dwarf_CFI_Entry common;
    if (dwarf_cfi_cie_p(entry) || read_entry(guard, entry->fde.CIE_pointer, &(Dwarf_Off){0}, &common) != 0 ||
        !dwarf_cfi_cie_p(&common))
        return true;
    const uint64_t address_size = address_size_of(guard, &common.cie);
    Cursor own = cursor_between(guard, entry->fde.start, entry->fde.end);
    cursor_array(&own, 2, address_size);
    if (*common.cie.augmentation == 'z')
        cursor_take(&own, take_number(&own));
    return is_tame_program(own, address_size) &&
           is_tame_program(
               cursor_between(guard, common.cie.initial_instructions, common.cie.initial_instructions_end),
               address_size);
}

static bool are_all_tame(const FrameGuard *guard)
{
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0, next;; offset = next) {
        const int status = read_entry(guard, offset, &next, &entry);
        if (status == 0 && !is_tame_entry(guard, &entry))
            return false;
        if (status > 0 || next <= offset)
            return true;
    }
}

/* A row has a function's address, and then its entry's. */
static uint64_t table_cell(const FrameGuard *guard, size_t row, size_t column)
{
    const uint8_t *at = guard->table.data + row * ROW_SIZE + column * sizeof(int32_t);
    Cursor cell = cursor_between(guard, at, at + sizeof(int32_t));
    return guard->table_base + (int32_t)cursor_u32(&cell);
}

/* Reads .eh_frame_hdr, which is at `table_base`. All linkers write it in one form; any other is refused. */
static bool read_table(FrameGuard *guard, Bytes header)
{
    Cursor cursor = cursor_between(guard, header.data, header.data ? header.data + header.size : NULL);
    const unsigned version = cursor_u8(&cursor), of_pointer = cursor_u8(&cursor),
                   of_count = cursor_u8(&cursor), of_rows = cursor_u8(&cursor);
    guard->entries_address = guard->table_base + sizeof(uint32_t) + (int32_t)cursor_u32(&cursor);
    if (version != 1 || of_pointer != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
        return false;
    if (of_count == DW_EH_PE_omit || of_rows == DW_EH_PE_omit)
        return true;
    guard->table = cursor_array(&cursor, cursor_u32(&cursor), ROW_SIZE);
    /* Only in a sorted table do all searches end at one row. */
    for (size_t row = 1; row < guard->table.size / ROW_SIZE; row++)
        if (table_cell(guard, row - 1, 0) > table_cell(guard, row, 0))
            return false;
    return !cursor.overrun && of_count == DW_EH_PE_udata4 && of_rows == (DW_EH_PE_datarel | DW_EH_PE_sdata4);
}

static Bytes part_of(const ElfImage *image, uint64_t offset, uint64_t size)
{
    const Cursor part = cursor_within(image->bytes, offset, size, false);
    return (Bytes){part.at, cursor_left(&part)};
}

/* Without sections, nothing tells where the entries end. */
static bool find_by_segment(FrameGuard *guard, const ElfImage *image, Elf *elf)
{
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf, index, &segment); index++) {
        if (segment.p_type != PT_GNU_EH_FRAME)
            continue;
        guard->table_base = segment.p_vaddr;
        const bool is_read = read_table(guard, part_of(image, segment.p_offset, segment.p_filesz));
        const uint64_t offset = guard->entries_address - segment.p_vaddr + segment.p_offset;
        guard->entries = part_of(image, offset, image->bytes.size - offset);
        return is_read;
    }
    return false;
}

/* libdw takes a table only if it is about the entries. One that comes after them, as gold puts it, is used
 * only by newer versions, so either way to an entry must be safe. Where a name recurs, versions differ in
 * their choice. */
static bool find_entries(FrameGuard *guard, const ElfImage *image, Elf *elf, bool *is_table_late)
{
    GElf_Shdr header, table = {0}, entries = {0};
    for (Elf_Scn *section = NULL; !(table.sh_name && entries.sh_name) &&
                                  (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = section_name(elf, &header);
        GElf_Shdr *found = g_str_equal(name, ".eh_frame_hdr") ? &table
                           : g_str_equal(name, ".eh_frame")   ? &entries
                                                              : NULL;
        if (!found)
            continue;
        if (found->sh_name || !header.sh_name || header.sh_type == SHT_NOBITS)
            return false;
        *found = header;
        *is_table_late = found == &table;
    }
    if (!entries.sh_name)
        return find_by_segment(guard, image, elf);
    guard->entries = part_of(image, entries.sh_offset, entries.sh_size);
    guard->table_base = table.sh_addr;
    if (table.sh_size && !read_table(guard, part_of(image, table.sh_offset, table.sh_size)))
        return false;
    if (guard->entries_address != entries.sh_addr)
        guard->table = (Bytes){0};
    return true;
}

FrameGuard frame_guard_of_eh_frame(const ElfImage *image, Elf *elf)
{
    FrameGuard guard = {image->bytes.data, .is_eh_frame = true};
    bool is_table_late = false;
    if (!find_entries(&guard, image, elf, &is_table_late) || !guard.entries.size ||
        ((is_table_late || !guard.table.size) && !are_all_tame(&guard)))
        return (FrameGuard){0};
    guard.is_tame = true;
    return guard;
}

FrameGuard frame_guard_of_debug_frame(const ElfImage *image, Bytes section)
{
    FrameGuard guard = {image->bytes.data, .entries = section};
    guard.is_tame = are_all_tame(&guard);
    return guard;
}

bool frame_guard_allows(FrameGuard *guard, uint64_t address)
{
    if (!guard->table.size)
        return guard->is_tame;
    size_t row = 0;
    for (size_t left = guard->table.size / ROW_SIZE; left > 1; left -= left / 2)
        row += table_cell(guard, row + left / 2, 0) <= address ? left / 2 : 0;
    const uint64_t offset = table_cell(guard, row, 1) - guard->entries_address;
    if (offset >= guard->entries.size)
        return false;
    if (guard->judged != offset + 1) {
        Dwarf_CFI_Entry entry;
        guard->judged = offset + 1;
        guard->is_tame =
            read_entry(guard, offset, &(Dwarf_Off){0}, &entry) == 0 && is_tame_entry(guard, &entry);
    }
    return guard->is_tame;
}
