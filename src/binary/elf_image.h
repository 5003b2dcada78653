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

typedef struct {
    Bytes bytes;
    MappedFile *file; /* NULL if the bytes are a copy */
    char *path;       /* NULL if the bytes are a copy */
    unsigned machine;
    BuildId build_id;
    Segment *segments;
    size_t segment_count;
    bool has_symbol_table; /* .symtab, that is */
    bool has_compressed_sections;
} ElfImage;

/* Errors are as from `mapped_file_open`, or say that the file is damaged. */
ElfImage *elf_image_open(const char *path, GError **error);

/* The vdso of this process, or NULL if it has none. */
ElfImage *elf_image_of_own_vdso(void);

void elf_image_free(ElfImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfImage, elf_image_free)

/* A handle over the image's own bytes. Nothing may be inflated through it. */
Elf *elf_image_handle(const ElfImage *image);

/* A handle that libdw may use too. To inflate a section libelf rewrites its header, which would spoil the
 * image for all other handles, so a file with such sections is mapped afresh. NULL if it has been replaced.
 */
Elf *elf_image_handle_for_dwarf(const ElfImage *image);

bool elf_image_address_of(const ElfImage *image, uint64_t offset, uint64_t *address);

/* `data` is NULL unless one segment holds all the bytes. */
Bytes elf_image_bytes(const ElfImage *image, uint64_t address, uint64_t size);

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

/* The name points into the image, and is not read. NULL for a symbol without one. */
const char *elf_symbol_get(const ElfSymbols *symbols, size_t index, GElf_Sym *symbol);
