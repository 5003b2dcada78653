/* A source file's bytes as lines of UTF-8, numbered as a compiler does: LF, CRLF and CR end one. */
#pragma once

#include "base/cursor.h"

#include <glib.h>

/* A new array of lines, which are kept in `texts`. Very long ones are cut. */
GPtrArray *source_text_lines(Bytes bytes, GStringChunk *texts);
