/* Building a subject: its instructions and lines, still without costs. */
#pragma once

#include "annotate/annotation.h"
#include "base/interner.h"

/* Gives a function's subject its instructions, and those of its cold parts: Symbols, or NULL. */
bool subject_disassemble(Subject *subject, const GPtrArray *cold_parts, const DisassemblyOptions *options,
                         GError **error);

enum { NOTED_LINE_WORDS = 2 }; /* a file and a number */

/* Notes that the subject has code on each line of the chain. */
void subject_note_lines(const Subject *subject, SourceChain chain, Interner *lines);

/* Gives the subject the noted lines, and finds their files. */
void subject_settle_lines(Subject *subject, const Interner *lines);

/* Each returns NULL where there is none. */
AnnotatedInstruction *subject_instruction_at(const Subject *subject, uint64_t address);
AnnotatedLine *subject_line(const Subject *subject, const SourceFrame *frame);
AnnotatedFile *subject_file(const Subject *subject, const char *path);

void subject_clear(Subject *subject);

/* What the user should know about the text of one of its files, or NULL. */
const char *subject_complaint(const Subject *subject, const AnnotatedFile *file);
