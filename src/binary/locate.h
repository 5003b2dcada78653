/* Finding the files of a recorded binary. Each kind of file has a list of places, tried in order, and a file
 * is taken only if it has the build id that was recorded. With a symfs, every place lies inside it. */
#pragma once

#include "binary/elf_image.h"
#include "binary/store.h"

/* The file that was mapped, or NULL. `error` is set only if there was a file but it could not be used. */
ElfImage *locate_code(const BinarySearch *search, const BinaryIdentity *identity, GError **error);

/* A separate file with the symbols that were stripped from `code`, or NULL. */
ElfImage *locate_debug(const BinarySearch *search, const ElfImage *code);

/* Where listings of this kernel's symbols may be, the quickest to read first. */
GPtrArray *locate_kallsyms(const BinarySearch *search, const BinaryIdentity *kernel);

/* Where a path of the recorded system is. */
char *locate_path(const BinarySearch *search, const char *path);

/* Whether an error from opening a file says only that there is none. */
bool is_missing_file(const GError *error);
