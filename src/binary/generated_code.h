/* Which COBOL statement a line of GnuCOBOL's generated C belongs to. docs/cobol.md has the rule.
 *
 * The compiler gives the statement's own line to a single call, its "tag", and leaves the work on the lines
 * of C that follow. The line table does not say where in the C a tag stood, but the rows on either side of it
 * do. */
#pragma once

#include "binary/line_table.h"
#include "binary/sources.h"

typedef struct GeneratedCode GeneratedCode;

/* NULL for any other unit, which is told from the names of its files alone. */
GeneratedCode *generated_code_open(DebugUnit *unit, LineTable *table);
void generated_code_free(GeneratedCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GeneratedCode, generated_code_free)

/* Moves the frames of one chain to their statements. The result leaves out generated helpers that were
 * inlined into a statement. */
SourceChain generated_code_fold(const GeneratedCode *code, SourceFrame *frames, uint32_t count);

/* Whether this file of a generated unit is COBOL, whatever it is called. */
bool generated_code_is_origin(const char *path);

/* A new array of SourceRegion: the sections of one COBOL file, from their labels. Paragraphs have none. */
GArray *generated_code_sections(const GeneratedCode *code, DebugUnit *unit, const char *path);

/* The function with the statements of the COBOL program of this name, or NULL. The function that has the
 * program's own name only calls it. */
const Symbol *generated_code_body(Binary *binary, const char *program);
