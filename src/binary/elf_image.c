#include "binary/elf_image.h"

#include "base/error.h"
#include "base/exhaustion.h"
#include "base/inflation.h"
#include "binary/unpack.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>

BuildId build_id_in_notes(Cursor notes, size_t alignment)
{
    enum { HEADER_SIZE = 12 };
    while (cursor_left(&notes)) {
        const size_t name_size = cursor_u32(&notes), size = cursor_u32(&notes), type = cursor_u32(&notes);
        const uint8_t *name = cursor_take(&notes, name_size);
        cursor_take(&notes, -(HEADER_SIZE + name_size) % alignment);
        const uint8_t *content = cursor_take(&notes, size);
        if (!notes.overrun && type == NT_GNU_BUILD_ID && name_size == sizeof ELF_NOTE_GNU &&
            memcmp(name, ELF_NOTE_GNU, name_size) == 0)
            return build_id_from(content, size);
        cursor_take(&notes, -size % alignment);
    }
    return (BuildId){0};
}

static void read_notes(ElfImage *image, uint64_t offset, uint64_t size, uint64_t alignment)
{
    const bool swapped = (image->bytes.data[EI_DATA] == ELFDATA2MSB) != (G_BYTE_ORDER == G_BIG_ENDIAN);
    if (!image->build_id.size)
        image->build_id =
            build_id_in_notes(cursor_within(image->bytes, offset, size, swapped), alignment == 8 ? 8 : 4);
}

static bool read_sections(ElfImage *image, Elf *elf, const GElf_Ehdr *file_header)
{
    size_t count;
    /* libelf reports no sections where their headers lie beyond the end. */
    if (elf_getshdrnum(elf, &count) != 0 || (file_header->e_shoff && !count))
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header))
            return false;
        const char *name = section_name(elf, &header);
        const bool is_stored = header.sh_type != SHT_NOBITS;
        if (is_stored && header.sh_size &&
            cursor_within(image->bytes, header.sh_offset, header.sh_size, false).overrun)
            return false;
        if (g_str_equal(name, ".text")) {
            image->text_address = header.sh_addr;
            image->lacks_code = !is_stored;
        }
        image->has_dwarf |=
            is_stored && (g_str_equal(name, ".debug_info") || g_str_equal(name, ".zdebug_info"));
        image->has_symbol_table |= header.sh_type == SHT_SYMTAB;
        if (header.sh_type == SHT_NOTE)
            read_notes(image, header.sh_offset, header.sh_size, header.sh_addralign);
    }
    return true;
}

static bool read_segments(ElfImage *image, Elf *elf)
{
    size_t count;
    if (elf_getphdrnum(elf, &count) != 0)
        return false;
    image->segments = g_new(Segment, count);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(elf, (int)i, &header))
            return false;
        if (header.p_type == PT_LOAD)
            image->segments[image->segment_count++] =
                (Segment){header.p_offset, header.p_vaddr, header.p_filesz, header.p_flags & PF_X};
        else if (header.p_type == PT_TLS)
            image->thread_block_address = header.p_vaddr;
        else if (header.p_type == PT_NOTE)
            read_notes(image, header.p_offset, header.p_filesz, header.p_align);
    }
    return true;
}

/* The kernel puts a module's lasting code first, section after section. It sizes stub sections itself, so
 * what follows one cannot be placed. */
static void place_module_sections(ElfImage *image, Elf *elf)
{
    size_t count = 0;
    elf_getshdrnum(elf, &count);
    image->section_starts = g_new(uint64_t, count + 1);
    image->segments = g_renew(Segment, image->segments, count);
    image->segment_count = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        GElf_Shdr header;
        image->section_starts[i] = NOT_PLACED;
        if (!gelf_getshdr(elf_getscn(elf, i), &header) || ~header.sh_flags & (SHF_ALLOC | SHF_EXECINSTR))
            continue;
        const char *name = section_name(elf, &header);
        if (g_str_equal(name, ".plt"))
            end = NOT_PLACED;
        if (end == NOT_PLACED || g_str_has_prefix(name, ".init"))
            continue;
        const uint64_t start = end + (-end & (MAX(header.sh_addralign, 1) - 1));
        image->section_starts[i] = start;
        image->segments[image->segment_count++] = (Segment){header.sh_offset, start, header.sh_size, true};
        end = start + header.sh_size;
    }
}

static bool read_headers(ElfImage *image)
{
    g_autoptr(Elf) elf = elf_image_handle(image);
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return false;
    image->machine = header.e_machine;
    image->entry = header.e_entry;
    if (!read_sections(image, elf, &header) || !read_segments(image, elf))
        return false;
    if (header.e_type == ET_REL)
        place_module_sections(image, elf);
    return true;
}

ElfImage *elf_image_open(const char *path, GError **error)
{
    g_autoptr(ElfImage) image = g_new0(ElfImage, 1);
    image->file = mapped_file_open(path, error);
    if (!image->file)
        return NULL;
    image->bytes = image->file->bytes;
    image->path = g_strdup(path);
    if (is_packed(image->bytes)) {
        bool is_past_limit = false;
        image->bytes = unpack(image->bytes, &is_past_limit);
        g_clear_pointer(&image->file, mapped_file_free);
        if (is_past_limit) {
            set_error(error, ERROR_NO_RESULT, "%s " INFLATES_TOO_FAR, path, BINARY_RATIO);
            return NULL;
        }
    }
    if (!read_headers(image)) {
        set_error(error, ERROR_NO_RESULT, "%s is damaged or is not an ELF file", path);
        return NULL;
    }
    return g_steal_pointer(&image);
}

BuildId elf_file_build_id(const char *path)
{
    g_autoptr(ElfImage) image = g_new0(ElfImage, 1);
    image->file = mapped_file_open(path, NULL);
    if (image->file && image->file->bytes.size > SELFMAG &&
        memcmp(image->file->bytes.data, ELFMAG, SELFMAG) == 0) {
        image->bytes = image->file->bytes;
        read_headers(image);
    }
    return image->build_id;
}

ElfImage *elf_image_of_mini_debug(const ElfImage *code)
{
    g_autoptr(ElfImage) image = g_new0(ElfImage, 1);
    image->bytes = unpack(elf_image_section(code, ".gnu_debugdata"), &(bool){false});
    return image->bytes.data && read_headers(image) ? g_steal_pointer(&image) : NULL;
}

ElfImage *elf_image_of_own_vdso(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as a number
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    /* The section headers come last. It is copied because libelf wants memory that it may write to. */
    const size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    g_autoptr(ElfImage) image = g_new0(ElfImage, 1);
    image->bytes = (Bytes){g_memdup2(header, size), size};
    return read_headers(image) ? g_steal_pointer(&image) : NULL;
}

void elf_image_free(ElfImage *image)
{
    if (!image)
        return;
    if (image->file)
        mapped_file_free(image->file);
    else
        g_free((void *)image->bytes.data);
    g_free(image->path);
    g_free(image->segments);
    g_free(image->section_starts);
    g_free(image);
}

Elf *elf_image_handle(const ElfImage *image)
{
    errno = 0;
    Elf *elf = elf_memory((char *)image->bytes.data, image->bytes.size);
    if (!elf && errno == ENOMEM)
        end_out_of_memory();
    return elf;
}

bool elf_image_address_of(const ElfImage *image, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const Segment *segment = &image->segments[i];
        if (offset - segment->offset < segment->size) {
            *address = segment->address + (offset - segment->offset);
            return true;
        }
    }
    return false;
}

Bytes elf_image_bytes(const ElfImage *image, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const Segment *segment = &image->segments[i];
        if (address - segment->address < segment->size) {
            Cursor content = cursor_within(image->bytes, segment->offset, segment->size, false);
            cursor_take(&content, address - segment->address);
            return cursor_array(&content, size, 1);
        }
    }
    return (Bytes){0};
}

Bytes elf_image_section(const ElfImage *image, const char *name)
{
    g_autoptr(Elf) elf = elf_image_handle(image);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);) {
        if (header.sh_type != SHT_NOBITS && g_str_equal(section_name(elf, &header), name)) {
            Cursor content = cursor_within(image->bytes, header.sh_offset, header.sh_size, false);
            return cursor_array(&content, header.sh_size, 1);
        }
    }
    return (Bytes){0};
}

uint64_t elf_image_symbol_address(const ElfImage *image, const char *name)
{
    g_autoptr(Elf) elf = elf_image_handle(image);
    const ElfSymbols symbols = elf_symbols_of_type(elf, SHT_SYMTAB);
    GElf_Sym symbol = {0};
    for (size_t i = symbols.count; name && i--;)
        if (g_strcmp0(elf_symbol_get(&symbols, i, &symbol), name) == 0)
            return symbol.st_value;
    return 0;
}

const char *section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names;
    const char *name = elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

ElfSymbols elf_symbols_in(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return (ElfSymbols){0};
    Elf_Data *entries = elf_getdata(section, NULL);
    const Elf_Data *strings = elf_rawdata(elf_getscn(elf, header.sh_link), NULL);
    if (!entries || entries->d_type != ELF_T_SYM || !strings || !strings->d_buf)
        return (ElfSymbols){0};

    /* With a NUL at the end of the table, every name in it has one. */
    Bytes names = {strings->d_buf, strings->d_size};
    while (names.size && names.data[names.size - 1])
        names.size--;
    return (ElfSymbols){entries, entries->d_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT), names};
}

ElfSymbols elf_symbols_of_type(Elf *elf, unsigned section_type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getshdr(section = elf_nextscn(elf, section), &header);)
        if (header.sh_type == section_type)
            return elf_symbols_in(elf, section);
    return (ElfSymbols){0};
}

const char *elf_symbol_get(const ElfSymbols *symbols, size_t index, GElf_Sym *symbol)
{
    if (index >= symbols->count || !gelf_getsym(symbols->entries, (int)index, symbol) || !symbol->st_name ||
        symbol->st_name >= symbols->names.size)
        return NULL;
    return (const char *)symbols->names.data + symbol->st_name;
}

void elf_image_release_sections(const ElfImage *image, const char *const *names)
{
    for (; image && image->file && *names; names++)
        mapped_file_release(elf_image_section(image, *names));
}
