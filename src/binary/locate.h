/* Finding the files of a recorded binary. Each kind of file has a list of places, and a file is taken only if
 * it belongs to the recording: docs/symbols.md has both. With a symfs, the system's places lie inside it.
 *
 * Each function returns NULL if there is no file. `error` is then set only if there was one that could not be
 * used, as in binary/hunt.h. */
#pragma once

#include "binary/elf_image.h"
#include "binary/store.h"

#define DEBUG_FOLDER "usr/lib/debug"

/* The file that was mapped: a program, a library or a module. */
ElfImage *locate_code(const BinarySearch *search, const BinaryIdentity *identity, GError **error);

/* `is_this_boot` says that the recorded kernel is known to be the running one. */
ElfImage *locate_vdso(const BinarySearch *search, const BinaryIdentity *identity, bool is_this_boot,
                      GError **error);

/* Servers are asked only if `may_download`, for the file is huge. */
ElfImage *locate_vmlinux(const BinarySearch *search, const BinaryIdentity *kernel, bool may_download,
                         GError **error);

/* A separate file with the symbols or DWARF that were stripped from `code`. */
ElfImage *locate_debug(const BinarySearch *search, const BinaryIdentity *identity, const ElfImage *code,
                       GError **error);

/* The file into which dwz moved what `debug` shares with others. */
ElfImage *locate_debug_alt(const BinarySearch *search, const BinaryIdentity *identity, const ElfImage *debug);

/* Where in a symfs the debug file of `code` would be found. */
char *debug_place(const BinaryIdentity *identity, const ElfImage *code);

/* Where the process's JIT map or jitdump is, or would be. */
char *locate_jit_map(const BinarySearch *search, const BinaryIdentity *identity);

/* Where a path of the recorded system is. */
char *locate_path(const BinarySearch *search, const char *path);

/* Whether an error from opening a file says only that there is none. */
bool is_missing_file(const GError *error);
