#include "binary/debug_sections.h"

#include "base/exhaustion.h"
#include "base/inflation.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "binary/relocation.h"

#include <errno.h>
#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { NOT_COMPRESSED = 0, COMPRESSED_BY_ZSTD = 2, UNREADABLE = -1 };
enum { USUAL_RATIO = 16 };

static const char *const NAMES[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = "debug_info",
    [DEBUG_LINE] = "debug_line",
    [DEBUG_STR] = "debug_str",
    [DEBUG_RNGLISTS] = "debug_rnglists",
    [DEBUG_RANGES] = "debug_ranges",
    [DEBUG_ABBREV] = "debug_abbrev",
    [DEBUG_LINE_STR] = "debug_line_str",
    [DEBUG_STR_OFFSETS] = "debug_str_offsets",
    [DEBUG_ADDR] = "debug_addr",
    [DEBUG_LOCLISTS] = "debug_loclists",
    [DEBUG_LOC] = "debug_loc",
    [DEBUG_TYPES] = "debug_types",
    [DEBUG_FRAME] = "debug_frame",
    [DEBUG_CU_INDEX] = "debug_cu_index",
    [DEBUG_ALTLINK] = "gnu_debugaltlink",
    [DEBUG_SUP] = "debug_sup",
};

typedef struct {
    size_t index;
    Bytes stored; /* after any header of the compression */
    int64_t compression;
    uint64_t inflated_size;

    Once once;
    void *inflated;
    Bytes content;
} Section;

struct DebugSections {
    const ElfImage *image;
    bool is_split, swapped;
    uint64_t code_start;
    atomic_bool damaged, past_limit;
    Section all[DEBUG_SECTION_COUNT];
    GString *names; /* the string table of a handle's file */
    size_t name_offsets[DEBUG_SECTION_COUNT];
};

static void describe(const DebugSections *sections, Section *section, const GElf_Shdr *header, bool is_zdebug)
{
    const Bytes file = sections->image->bytes;
    Cursor cursor = cursor_within(file, header->sh_offset, header->sh_size, sections->swapped);
    section->compression = NOT_COMPRESSED;
    if (header->sh_flags & SHF_COMPRESSED) {
        const bool is_wide = file.data[EI_CLASS] == ELFCLASS64;
        section->compression = cursor_u32(&cursor);
        cursor_take(&cursor, is_wide ? 4 : 0);
        section->inflated_size = cursor_unsigned(&cursor, is_wide ? 8 : 4);
        cursor_take(&cursor, is_wide ? 8 : 4);
    } else if (is_zdebug) {
        section->compression = ELFCOMPRESS_ZLIB;
        cursor_take(&cursor, strlen("ZLIB"));
        cursor.swapped = G_BYTE_ORDER != G_BIG_ENDIAN;
        section->inflated_size = cursor_u64(&cursor);
    }
    section->stored = (Bytes){cursor.at, cursor_left(&cursor)};
    if (cursor.overrun) {
        section->compression = UNREADABLE;
        section->stored.size = header->sh_size;
    }
}

static void notice_section(DebugSections *sections, size_t index, const GElf_Shdr *header, const char *name)
{
    if (header->sh_flags & SHF_EXECINSTR)
        sections->code_start = MIN(sections->code_start, header->sh_addr);
    if (header->sh_type == SHT_NOBITS || header->sh_flags & SHF_GROUP || *name != '.')
        return;
    const bool is_zdebug = g_str_has_prefix(name, ".zdebug");
    name += 1 + is_zdebug;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        if (g_str_has_prefix(name, NAMES[i]) &&
            g_str_equal(name + strlen(NAMES[i]), sections->is_split && i != DEBUG_CU_INDEX ? ".dwo" : "")) {
            sections->all[i].index = index;
            describe(sections, &sections->all[i], header, is_zdebug);
        }
}

DebugSections *debug_sections_new(const ElfImage *image, bool is_split)
{
    DebugSections *sections = g_new0(DebugSections, 1);
    sections->image = image;
    sections->is_split = is_split;
    sections->swapped = (image->bytes.data[EI_DATA] == ELFDATA2MSB) != (G_BYTE_ORDER == G_BIG_ENDIAN);
    sections->code_start = UINT64_MAX;
    sections->names = g_string_new_len("", 1);
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
        sections->all[i].once = ONCE_INIT;
        sections->name_offsets[i] = sections->names->len;
        g_string_append_printf(sections->names, ".%s%s", NAMES[i], is_split ? ".dwo" : "");
        g_string_append_c(sections->names, 0);
    }
    g_autoptr(Elf) elf = elf_image_handle(image);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
        notice_section(sections, elf_ndxscn(section), &header, section_name(elf, &header));
    return sections;
}

void debug_sections_free(DebugSections *sections)
{
    if (!sections)
        return;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        if (sections->all[i].inflated)
            table_memory_free(sections->all[i].inflated, sections->all[i].inflated_size);
    g_string_free(sections->names, true);
    g_free(sections);
}

const ElfImage *debug_sections_image(const DebugSections *sections)
{
    return sections->image;
}

bool debug_sections_swapped(const DebugSections *sections)
{
    return sections->swapped;
}

uint64_t debug_sections_code_start(const DebugSections *sections)
{
    return sections->code_start;
}

size_t debug_section_stored_size(const DebugSections *sections, DebugSection section)
{
    return sections->all[section].stored.size;
}

bool debug_sections_damaged(const DebugSections *sections)
{
    return sections->damaged;
}

bool debug_sections_past_limit(const DebugSections *sections)
{
    return sections->past_limit;
}

/* These return how much was written: 0 for damage, and SIZE_MAX if the room is too small. */
static size_t inflate_zstd(Bytes from, void *to, size_t room)
{
    const size_t size = ZSTD_decompress(to, room, from.data, from.size);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
        end_out_of_memory();
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall)
        return SIZE_MAX;
    return ZSTD_isError(size) ? 0 : size;
}

static size_t inflate_zlib(Bytes from, void *to, size_t room)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        end_out_of_memory();
    size_t size;
    const enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, from.data, from.size, to, room, &size);
    libdeflate_free_decompressor(inflater);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return SIZE_MAX;
    return result == LIBDEFLATE_SUCCESS ? size : 0;
}

/* The size in the header is believed only as far as the data bears it out. */
static bool inflate_section(DebugSections *sections, Section *section)
{
    const Bytes from = section->stored;
    const uint64_t size = section->inflated_size;
    if (section->compression != ELFCOMPRESS_ZLIB && section->compression != COMPRESSED_BY_ZSTD)
        return false;
    if (size > MIN(inflation_limit(from.size, BINARY_RATIO), SIZE_MAX / 2)) {
        sections->past_limit = true;
        return false;
    }
    for (size_t room = MIN(size, (uint64_t)USUAL_RATIO * (from.size + 1));; room = MIN(size, 2 * room)) {
        void *bytes = table_memory_new(room);
        const size_t written = section->compression == COMPRESSED_BY_ZSTD ? inflate_zstd(from, bytes, room)
                                                                          : inflate_zlib(from, bytes, room);
        if (written == size) {
            section->inflated = bytes;
            return true;
        }
        table_memory_free(bytes, room);
        if (written != SIZE_MAX || room == size)
            return false;
    }
}

static Bytes read_content(DebugSections *sections, Section *section)
{
    const bool needs_relocation = sections->image->section_starts && !sections->is_split;
    if (section->compression == NOT_COMPRESSED) {
        if (!needs_relocation || !section->stored.size)
            return section->stored;
        section->inflated_size = section->stored.size;
        section->inflated = table_memory_new(section->inflated_size);
        memcpy(section->inflated, section->stored.data, section->stored.size);
    } else if (!inflate_section(sections, section)) {
        sections->damaged = true;
        return (Bytes){0};
    }
    if (needs_relocation)
        relocate_section(sections->image, section->index, section->inflated, section->inflated_size);
    if (sections->image->file)
        mapped_file_release(section->stored);
    return (Bytes){section->inflated, section->inflated_size};
}

Bytes debug_section(DebugSections *sections, DebugSection section)
{
    Section *own = &sections->all[section];
    if (once_begin(&own->once)) {
        own->content = read_content(sections, own);
        /* libdw trusts that the last string ends. */
        if (section == DEBUG_STR || section == DEBUG_LINE_STR)
            while (own->content.size && own->content.data[own->content.size - 1])
                own->content.size--;
        once_end(&own->once);
    }
    return own->content;
}

DebugView debug_sections_view(DebugSections *sections, DebugSection end)
{
    DebugView view = {0};
    for (DebugSection section = 0; section < end; section++)
        view.of[section] = debug_section(sections, section);
    return view;
}

static bool add_section(Elf *elf, size_t name, unsigned type, Bytes content)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        return false;
    data->d_buf = (void *)content.data;
    data->d_size = content.size;
    return gelf_update_shdr(
        section, &(GElf_Shdr){.sh_name = (GElf_Word)name, .sh_type = type, .sh_size = content.size});
}

/* An ELF file that exists only as libelf's description of it, with the real one's class and machine. */
static Elf *elf_of_view(const DebugSections *sections, const DebugView *view)
{
    g_autoptr(Elf) real = elf_image_handle(sections->image);
    g_autoptr(Elf) elf = elf_clone(real, ELF_C_EMPTY);
    GElf_Ehdr header;
    if (!gelf_getehdr(real, &header) || !gelf_newehdr(elf, gelf_getclass(real)))
        return NULL;
    header.e_phoff = header.e_shoff = header.e_phnum = header.e_shnum = 0;
    header.e_shstrndx = 1;
    const Bytes names = {(const uint8_t *)sections->names->str, sections->names->len};
    if (!gelf_update_ehdr(elf, &header) || !add_section(elf, 0, SHT_STRTAB, names))
        return NULL;
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        if (view->of[i].size && !add_section(elf, sections->name_offsets[i], SHT_PROGBITS, view->of[i]))
            return NULL;
    return g_steal_pointer(&elf);
}

Dwarf *dwarf_handle_open(const DebugSections *sections, const DebugView *view)
{
    errno = 0;
    Elf *elf = elf_of_view(sections, view);
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf && errno == ENOMEM)
        end_out_of_memory();
    if (dwarf)
        dwarf_new_oom_handler(dwarf, end_out_of_memory);
    else
        elf_end(elf);
    return dwarf;
}

void dwarf_handle_close(Dwarf *dwarf)
{
    Elf *elf = dwarf_getelf(dwarf);
    dwarf_end(dwarf);
    elf_end(elf);
}
