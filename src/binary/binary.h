/* One binary's symbols and bytes. Each part is read on first use, by any thread.
 *
 * An "offset" is what a mapping gives: a file offset, or the run-time address for the kernel and for a JIT
 * map, or the distance from a module's start. An "address" is the ELF file's own, as objdump prints it;
 * without an ELF file it equals the offset. */
#pragma once

#include "arch/arch.h"
#include "base/cursor.h"
#include "binary/store.h"

#include <libelf.h>

typedef struct {
    uint64_t start, size; /* addresses; a symbol recorded without a size reaches to the next one */
    const char *name;     /* not demangled */
} Symbol;

const BinaryIdentity *binary_identity(const Binary *binary);

/* The recorded one, or else that of the file that was found. */
BuildId binary_build_id(Binary *binary);

/* Returns false if the binary was not found, or if no segment holds the offset. */
bool binary_address_of(Binary *binary, uint64_t offset, uint64_t *address);

/* Returns NULL where there is none. */
const Symbol *binary_symbol_at(Binary *binary, uint64_t address);

/* One that a samples table names. Its size is not known, and it is not among the binary's own. */
const Symbol *binary_listed_symbol(Binary *binary, const char *name, uint64_t start);

/* Every symbol, by address, with one name chosen among aliases. */
const Symbol *binary_symbols(Binary *binary, size_t *count);

/* False for a variable's address. Without an ELF file, every symbol counts as code. */
bool binary_is_code(Binary *binary, uint64_t address);

/* NULL if there is no ELF file, or no descriptor for its architecture. */
const Arch *binary_arch(Binary *binary);

/* The loaded bytes at an address. The error says why they cannot be had, and what to do about it. */
bool binary_bytes(Binary *binary, uint64_t address, uint64_t size, Bytes *bytes, GError **error);

/* Gives back the memory of the code, and of the tables beside it. They can still be read. */
void binary_release_code(Binary *binary);

typedef enum {
    ELF_CODE,  /* the file that was mapped */
    ELF_DEBUG, /* its separate debug file if there is one, else the same */
} ElfRole;

/* A new handle over the shared image, for one thread, to be closed with elf_end. NULL if there is no file.
 * Nothing may be inflated through it: DWARF comes from binary/debug_info.h. */
Elf *binary_open_elf(Binary *binary, ElfRole role);

/* What to add to an address in the DWARF to get the binary's. It is 0 unless the binary was prelinked. */
uint64_t binary_debug_shift(Binary *binary);

/* Why the binary lacks names although a file for it exists (it changed, is damaged or cannot be read), as
 * one line with the way out. NULL if all is well, or if there simply is no such file. */
const char *binary_warning(Binary *binary);

/* How well a binary can be named. */
typedef enum {
    BINARY_FINE,
    BINARY_NOT_FOUND,
    BINARY_CHANGED,
    BINARY_DAMAGED,  /* or unreadable; it may be the debug file that is */
    BINARY_STRIPPED, /* and without a debug file, so that only its exports have names */
    BINARY_KERNEL_HIDDEN,
    BINARY_OTHER_BOOT,
    BINARY_NO_JIT_MAP,
    BINARY_STATUSES,
} BinaryStatus;

BinaryStatus binary_status(Binary *binary);

/* A few words, such as "not found"; and one line on what would help, which is "" for BINARY_FINE. */
const char *binary_status_name(BinaryStatus status);
const char *binary_status_remedy(BinaryStatus status);

typedef enum { FILE_CODE, FILE_DEBUG, FILE_DEBUG_ALT, FILE_KALLSYMS, FILE_VDSO, FILE_JIT_MAP } FileRole;

/* A file that has passed the checks, and that a binary takes names or code from. */
typedef struct {
    FileRole role;
    char *place; /* where in a --symfs folder it would be found again; relative, and without ".." */
    char *path;  /* where it is now, or NULL if only in memory. A file in /proc does not know its size */
    Bytes bytes; /* owned by the binary. `data` is NULL for a text file, which is to be read from `path` */
} BinaryFile;

/* A new array of BinaryFile pointers, which frees them. Several binaries may list one place. */
GPtrArray *binary_files(Binary *binary);
