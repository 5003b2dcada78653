/* The sections and paragraphs of a COBOL source file or copybook, in fixed or free format. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A new array of SourceRegion, by first line. The names are kept in `names`. */
GArray *cobol_regions(const char *const *lines, uint32_t count, GStringChunk *names);
