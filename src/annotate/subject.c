#include "annotate/subject.h"

#include "base/sort.h"

#include <stdlib.h>

static const BranchFigures no_branches;

static void free_part(void *code)
{
    disassembly_free(code);
}

static void add_part(Subject *subject, const Symbol *part, Disassembly *code)
{
    g_ptr_array_add(subject->parts, code);
    subject->instructions =
        g_renew(AnnotatedInstruction, subject->instructions, subject->instruction_count + code->count);
    for (uint32_t i = 0; i < code->count; i++)
        subject->instructions[subject->instruction_count++] = (AnnotatedInstruction){
            .code = &code->instructions[i], .part = part, .jump_target = NO_INDEX, .branches = &no_branches};
}

static void link_jumps(Subject *subject)
{
    for (uint32_t i = 0; i < subject->instruction_count; i++) {
        const Decoded *decoded = &subject->instructions[i].code->decoded;
        const bool is_direct_jump = decoded->kind == INSTRUCTION_JUMP && decoded->target_kind == TARGET_CODE;
        AnnotatedInstruction *target =
            is_direct_jump ? subject_instruction_at(subject, decoded->target) : NULL;
        if (target) {
            subject->instructions[i].jump_target = target - subject->instructions;
            target->jump_sources++;
        }
    }
}

bool subject_disassemble(Subject *subject, const GPtrArray *cold_parts, const DisassemblyOptions *options,
                         GError **error)
{
    Binary *binary = subject->object->binary;
    Disassembly *code = disassemble(binary, subject->symbol, options, error);
    if (!code)
        return false;
    subject->parts = g_ptr_array_new_with_free_func(free_part);
    add_part(subject, subject->symbol, code);
    for (size_t i = 0; cold_parts && i < cold_parts->len; i++)
        if ((code = disassemble(binary, g_ptr_array_index(cold_parts, i), options, NULL)))
            add_part(subject, g_ptr_array_index(cold_parts, i), code);
    link_jumps(subject);
    return true;
}

AnnotatedInstruction *subject_instruction_at(const Subject *subject, uint64_t address)
{
    AnnotatedInstruction *first = subject->instructions;
    for (size_t i = 0; subject->parts && i < subject->parts->len; i++) {
        const Disassembly *code = g_ptr_array_index(subject->parts, i);
        const Instruction *found = disassembly_find(code, address);
        if (found)
            return first + (found - code->instructions);
        first += code->count;
    }
    return NULL;
}

void subject_note_lines(const Subject *subject, SourceChain chain, Interner *lines)
{
    for (uint32_t i = 0; i < chain.count; i++) {
        const SourceFrame *frame = &chain.frames[i];
        if (frame->file && frame->line && (subject->symbol || frame->file == subject->file))
            intern(lines, (uint64_t[]){(uintptr_t)frame->file, frame->line}, NOTED_LINE_WORDS);
    }
}

static int compare_lines(const void *left, const void *right)
{
    const AnnotatedLine *a = left, *b = right;
    return a->file != b->file ? strcmp(a->file, b->file) : compare_numbers(a->number, b->number);
}

void subject_settle_lines(Subject *subject, const Interner *lines)
{
    AnnotatedLine *all = subject->lines = g_new(AnnotatedLine, lines->count + 1);
    subject->line_count = lines->count;
    for (uint32_t i = 0; i < lines->count; i++) {
        const uint64_t *noted = interner_record(lines, i);
        all[i] =
            (AnnotatedLine){GSIZE_TO_POINTER(noted[0]), (uint32_t)noted[1], .hottest_instruction = NO_INDEX};
    }
    qsort(all, lines->count, sizeof *all, compare_lines);
    GArray *files = g_array_new(FALSE, FALSE, sizeof(AnnotatedFile));
    for (uint32_t i = 0; i < lines->count; i++) {
        if (!i || all[i - 1].file != all[i].file) {
            const SourceFile *source = source_file_get(subject->object->binary, all[i].file);
            g_array_append_vals(
                files, &(AnnotatedFile){all[i].file, source, &all[i], 0, g_new0(Costs, source->region_count)},
                1);
        }
        g_array_index(files, AnnotatedFile, files->len - 1).line_count++;
    }
    subject->file_count = files->len;
    subject->files = (AnnotatedFile *)(void *)g_array_free(files, FALSE);
}

AnnotatedFile *subject_file(const Subject *subject, const char *path)
{
    for (uint32_t i = 0; i < subject->file_count; i++)
        if (subject->files[i].path == path)
            return &subject->files[i];
    return NULL;
}

AnnotatedLine *subject_line(const Subject *subject, const SourceFrame *frame)
{
    const AnnotatedFile *file = subject_file(subject, frame->file);
    if (!file)
        return NULL;
    AnnotatedLine *line = file->lines;
    for (uint32_t count = file->line_count; count > 1; count -= count / 2)
        line += line[count / 2].number <= frame->line ? count / 2 : 0;
    return line->number == frame->line ? line : NULL;
}

void subject_clear(Subject *subject)
{
    for (uint32_t i = 0; i < subject->file_count; i++)
        g_free(subject->files[i].regions);
    g_clear_pointer(&subject->parts, g_ptr_array_unref);
    g_free(subject->instructions);
    g_free(subject->branch_figures);
    g_free(subject->lines);
    g_free(subject->files);
}

const char *subject_complaint(const Subject *subject, const AnnotatedFile *file)
{
    /* Generated C is not missed beside what it was generated from. */
    for (uint32_t i = 0; file->source->is_generated && i < subject->file_count; i++)
        if (!subject->files[i].source->is_generated)
            return file->source->doubt;
    return file->source->problem ? file->source->problem : file->source->doubt;
}
