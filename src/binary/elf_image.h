/* An ELF file in memory, of either class and byte order, with the few facts that every thread asks for.
 * It never changes once opened. Anything more is read through a handle of one's own. */
#pragma once

#include "base/build_id.h"
#include "base/mapped_file.h"

#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

typedef struct {
    uint64_t offset, address, size; /* of the part that is in the file */
    bool is_executable;
} Segment;

#define NOT_PLACED UINT64_MAX

typedef struct {
    Bytes bytes;
    MappedFile *file; /* NULL if the bytes are a copy */
    char *path;       /* NULL if they are not from a file of their own */
    unsigned machine;
    BuildId build_id;
    Segment *segments;
    size_t segment_count;
    bool has_symbol_table; /* .symtab, that is */
    bool has_dwarf;
    bool lacks_code; /* as a separate debug file does */
    uint64_t text_address, entry;
    uint64_t thread_block_address; /* of what each thread's local storage starts as */

    /* For a module, which has no addresses of its own: where the kernel puts each section, counted from the
     * module's start. Its segments are the sections of code. NULL for any other file. */
    uint64_t *section_starts;
} ElfImage;

/* Errors are as from `mapped_file_open`, or say that the file is damaged. A compressed one is unpacked. */
ElfImage *elf_image_open(const char *path, GError **error);

/* Of size 0 if the file has none, or is no ELF file as it stands. */
BuildId elf_file_build_id(const char *path);

/* The small file of symbols that some distributions pack into .gnu_debugdata (MiniDebugInfo), or NULL. */
ElfImage *elf_image_of_mini_debug(const ElfImage *code);

/* The vdso of this process, or NULL if it has none. */
ElfImage *elf_image_of_own_vdso(void);

void elf_image_free(ElfImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfImage, elf_image_free)

/* A handle over the image's own bytes. Nothing may be inflated through it. */
Elf *elf_image_handle(const ElfImage *image);

bool elf_image_address_of(const ElfImage *image, uint64_t offset, uint64_t *address);

/* `data` is NULL unless one segment holds all the bytes. */
Bytes elf_image_bytes(const ElfImage *image, uint64_t address, uint64_t size);

/* What to add to the addresses in a debug file: prelink moves a library after that was split off. */
static inline uint64_t elf_image_shift(const ElfImage *code, const ElfImage *debug)
{
    return code->text_address && debug->text_address ? code->text_address - debug->text_address : 0;
}

/* A section as it is stored. `data` is NULL if there is none. */
Bytes elf_image_section(const ElfImage *image, const char *name);

/* The value of a symbol of any type in .symtab, or 0. */
uint64_t elf_image_symbol_address(const ElfImage *image, const char *name);

/* Finds the build id among ELF notes that are padded to `alignment`. */
BuildId build_id_in_notes(Cursor notes, size_t alignment);

/* "" if the section has none. */
const char *section_name(Elf *elf, const GElf_Shdr *header);

/* A table of symbols with its strings. */
typedef struct {
    Elf_Data *entries;
    size_t count;
    Bytes names;
} ElfSymbols;

/* Empty if the section is NULL or damaged. */
ElfSymbols elf_symbols_in(Elf *elf, Elf_Scn *section);

/* The first table of a type, such as SHT_SYMTAB. */
ElfSymbols elf_symbols_of_type(Elf *elf, unsigned section_type);

/* The name points into the image, and is not read. NULL for a symbol without one. */
const char *elf_symbol_get(const ElfSymbols *symbols, size_t index, GElf_Sym *symbol);

/* Gives back the memory of sections, which can still be read. `names` ends with NULL; `image` may be NULL. */
void elf_image_release_sections(const ElfImage *image, const char *const *names);
