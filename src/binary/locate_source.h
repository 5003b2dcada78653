/* Finding a source file that a line table names. docs/lines.md lists the places. */
#pragma once

#include "base/mapped_file.h"
#include "binary/store.h"

enum { MD5_SIZE = 16 };

/* `md5` is that of the file as it was compiled, or NULL. `is_changed` is set if the file may differ from
 * that. The error has the way out. */
MappedFile *locate_source(Binary *binary, const char *path, const uint8_t *md5, bool *is_changed,
                          GError **error);
