/* Building a subject: its instructions and lines, still without costs. */
#pragma once

#include "annotate/annotation.h"
#include "code/cold_parts.h"

/* Gives a function's subject its instructions, those of its cold parts included. */
bool subject_disassemble(Subject *subject, ColdParts *cold, const DisassemblyOptions *options,
                         GError **error);

/* Notes that the subject has code on each line of the chain. `lines` is an array of AnnotatedLine. */
void subject_note_lines(const Subject *subject, SourceChain chain, GArray *lines);

/* Takes the noted lines over, and finds their files. */
void subject_settle_lines(Subject *subject, GArray *lines);

/* Each returns NULL where there is none. */
AnnotatedInstruction *subject_instruction_at(const Subject *subject, uint64_t address);
AnnotatedLine *subject_line(const Subject *subject, const SourceFrame *frame);
AnnotatedFile *subject_file(const Subject *subject, const char *path);

void subject_clear(Subject *subject);

/* What the user should know about the text of one of its files, or NULL. */
const char *subject_complaint(const Subject *subject, const AnnotatedFile *file);
