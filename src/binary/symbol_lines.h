/* Reading the text files that list one symbol a line: kallsyms and JIT maps. They are streamed, not mapped:
 * /proc cannot be mapped, and a running JIT may cut its file short. */
#pragma once

#include "base/cursor.h"

#include <glib.h>

/* The line is valid during the call, and has no line ending or trailing blanks. */
typedef void LineReader(void *context, Cursor line);

/* Reads nothing but a regular file. A failure of the system has the domain G_FILE_ERROR. */
bool symbol_lines_read(const char *path, LineReader *reader, void *context, GError **error);

/* Takes a hexadecimal number, with or without 0x, and the blanks around it. Text must follow. */
bool line_take_hex(Cursor *line, uint64_t *number);
