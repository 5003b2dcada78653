#include "annotate/branches.h"

static void measure_subject(const BlockIndex *index, Subject *subject)
{
    FunctionSums sums = {0};
    subject->branch_figures = g_new(BranchFigures, subject->instruction_count);
    for (guint part = 0; part < subject->parts->len; part++) {
        const Disassembly *code = subject->parts->pdata[part];
        g_autofree BranchFigures *figures = NULL;
        for (uint32_t i = 0; i < subject->instruction_count; i++) {
            AnnotatedInstruction *instruction = &subject->instructions[i];
            if (disassembly_find(code, instruction->code->address) != instruction->code)
                continue;
            if (!figures)
                figures = block_index_measure(index, instruction->part, code, &sums);
            subject->branch_figures[i] = figures[instruction->code - code->instructions];
            instruction->branches = &subject->branch_figures[i];
        }
    }
    subject->branches = function_figures_of(sums);
}

void annotation_add_branches(Annotation *annotation)
{
    const Profile *recorded = annotation->selection->whole->profile;
    annotation->has_branches = recorded->block_count > 0;
    annotation->has_cycles = recorded->has_block_cycles;
    g_autoptr(BlockIndex) index = block_index_new(annotation->profile);
    for (uint32_t i = 0; annotation->has_branches && i < annotation->subject_count; i++)
        if (annotation->subjects[i].instruction_count)
            measure_subject(index, &annotation->subjects[i]);
}
