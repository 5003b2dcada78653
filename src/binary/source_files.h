/* The text of the source files that line tables name. */
#pragma once

#include "binary/store.h"

#include <stdbool.h>

/* A named run of lines that costs are totalled for, such as a COBOL paragraph or section. */
typedef struct {
    const char *kind, *name;
    uint32_t first_line, last_line;
} SourceRegion;

typedef struct {
    const char *const *lines; /* without their ends, and not yet safe for a terminal; line 1 comes first */
    uint32_t line_count;
    const SourceRegion *regions; /* by first line; they may nest */
    uint32_t region_count;
    const char *problem; /* why there is no text, with the way out; NULL if there is */
    const char *doubt;   /* why the text may not match the binary, or NULL */
    bool is_generated;   /* C whose lines are charged to the statements that it was made from */
} SourceFile;

/* `path` is as a SourceFrame of this binary gives it. Never NULL; the result lives as long as the store. */
const SourceFile *source_file_get(Binary *binary, const char *path);

/* What a line table knows of a file that it names. `md5` may be NULL. `sections` is NULL unless the file is
 * COBOL, and then an array of SourceRegion to use if there is no text, which this takes over. */
void source_file_note(Binary *binary, const char *path, const uint8_t *md5, GArray *sections);

void source_file_note_generated(Binary *binary, const char *path);
