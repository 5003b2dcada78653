/* libarchive, loaded only when an archive is at hand: it brings libxml2 and ICU, which would slow every
 * start. */
#pragma once

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>

typedef struct archive Tar;
typedef struct archive_entry TarEntry;

/* Its functions, without their prefix "archive_". */
#define TAR_FUNCTIONS(F)                                                                                     \
    F(entry_copy_pathname)                                                                                   \
    F(entry_filetype)                                                                                        \
    F(entry_free)                                                                                            \
    F(entry_hardlink)                                                                                        \
    F(entry_new)                                                                                             \
    F(entry_pathname)                                                                                        \
    F(entry_set_mode)                                                                                        \
    F(entry_size)                                                                                            \
    F(entry_set_size)                                                                                        \
    F(entry_sparse_count)                                                                                    \
    F(error_string)                                                                                          \
    F(filter_bytes)                                                                                          \
    F(free)                                                                                                  \
    F(read_data)                                                                                             \
    F(read_data_block)                                                                                       \
    F(read_new)                                                                                              \
    F(read_next_header)                                                                                      \
    F(read_open_fd)                                                                                          \
    F(read_support_filter_zstd)                                                                              \
    F(read_support_format_tar)                                                                               \
    F(write_close)                                                                                           \
    F(write_data)                                                                                            \
    F(write_header)                                                                                          \
    F(write_new)                                                                                             \
    F(write_open)                                                                                            \
    F(write_set_bytes_per_block)                                                                             \
    F(write_set_format_gnutar)

typedef struct {
#define TAR_MEMBER(name) __typeof__(archive_##name) *(name);
    TAR_FUNCTIONS(TAR_MEMBER)
#undef TAR_MEMBER
} TarLibrary;

/* It stays loaded. */
bool tar_library_load(TarLibrary *library, GError **error);

/* What last went wrong, in a few words. */
const char *tar_problem(const TarLibrary *library, Tar *tar);
