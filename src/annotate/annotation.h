/* Functions, or source files, with what each instruction and line of them cost. Views only show this.
 *
 * Self cost is the samples that hit something. Inclusive cost adds those whose stack passes through it, or
 * that hit code which was inlined there, each counted once. */
#pragma once

#include "binary/source_files.h"
#include "binary/sources.h"
#include "code/accesses.h"
#include "code/disassembly.h"
#include "query/block_figures.h"
#include "query/selection.h"

#define NO_INDEX UINT32_MAX

/* Each has one entry per event of the profile. */
typedef struct {
    const Cost *self, *inclusive;
    uint32_t counter; /* for annotate/costs.c */
} Costs;

/* What ran directly beneath an instruction: the function it called, or the kernel's way in after a system
 * call, a fault or an interrupt. A shared object's code without symbols is one callee. */
typedef struct {
    const SharedObject *object;
    const Symbol *symbol; /* NULL where there is none */
    const char *name;
    const Cost *inclusive;
} Callee;

typedef struct {
    const Instruction *code;
    const Symbol *part; /* the function, or its cold part */
    SourceChain source;
    Costs costs;
    const Callee *callees; /* hottest first */
    uint32_t callee_count;
    uint32_t jump_target;  /* the index of the instruction that it jumps to, or NO_INDEX */
    uint32_t jump_sources; /* how many of the function's jumps lead here */
    const BranchFigures *branches;
    const Access *access; /* NULL without `annotation_add_types` */
} AnnotatedInstruction;

/* Whether it has cost that only stacks can show. */
static inline bool instruction_calls(const AnnotatedInstruction *instruction)
{
    const Decoded *decoded = &instruction->code->decoded;
    return decoded->kind == INSTRUCTION_CALL || decoded->kind == INSTRUCTION_SYSTEM_CALL;
}

/* A line that has code. */
typedef struct {
    const char *file;
    uint32_t number;
    Costs costs;
    uint32_t hottest_instruction; /* the first of those that cost most; NO_INDEX where there are none */
    bool has_calls;               /* among its instructions, inlined ones too */
} AnnotatedLine;

typedef struct {
    const char *path;
    const SourceFile *source;
    AnnotatedLine *lines; /* by number */
    uint32_t line_count;
    Costs *regions; /* parallel to the source's */
} AnnotatedFile;

/* One function with its cold parts, or one source file of one binary. */
typedef struct {
    const SharedObject *object;
    const Symbol *symbol; /* NULL for a file */
    const char *name;
    const char *heading; /* the name, with parameters where it has namesakes */
    const char *file;    /* where it starts; NULL if that is not known */
    uint32_t line;
    Costs costs;
    Costs unplaced; /* beneath the function, but not known to be beneath any one call */
    FunctionFigures branches;

    GPtrArray *parts;                   /* of Disassembly */
    AnnotatedInstruction *instructions; /* none for a file, and where the code cannot be had */
    uint32_t instruction_count;
    AnnotatedLine *lines; /* by file and number */
    uint32_t line_count;
    AnnotatedFile *files; /* by path */
    uint32_t file_count;
    BranchFigures *branch_figures; /* what the instructions point into, or NULL */
} Subject;

/* The first of these that is set says what to annotate. With none, it is every function that has samples of
 * its own, by self cost. */
typedef struct {
    const SharedObject *object; /* together with `function` */
    const Symbol *function;
    const char *name; /* of functions, or else of source files, or else of an inlined function */

    unsigned max_functions; /* 0 for all */
    double percent_limit;   /* for the last case: leaves out functions with a lower share */
    DisassemblyOptions code;
    unsigned jobs;
    Progress progress;
} AnnotationQuery;

typedef struct Annotation {
    const Selection *selection;
    const Profile *profile; /* the selection's */
    Subject *subjects;      /* hottest first; there is at least one */
    uint32_t subject_count;
    uint32_t left_out;             /* functions that the query's limits cut off */
    bool has_branches, has_cycles; /* whether the recording has any for `BranchFigures` */
    bool has_types;
    uint64_t *samples;   /* for each event, if stacks were loaded */
    double *incomplete;  /* the share of those whose stack is incomplete */
    GPtrArray *warnings; /* lines for the user: what is left out, and why */

    /* What the subjects point into. */
    Cost *self_costs, *inclusive_costs;
    Callee *callees;
    AccessRequest *accesses;
    GStringChunk *names;
} Annotation;

/* The selection needs its stacks, and must outlive the result. Fails if nothing can be shown. */
Annotation *annotate(const Selection *selection, const AnnotationQuery *query, GError **error);

/* Finds the data that each instruction touches. */
void annotation_add_types(Annotation *annotation, const AnnotationQuery *query);

/* Whether most stacks are incomplete, and too many for all to have reached the subject. Its calls then cost
 * at least what is shown. */
bool annotation_misses_calls(const Annotation *annotation, const Subject *subject, uint32_t event);

/* The events that the recording has samples of, as an array of uint32_t. */
GArray *annotation_events(const Annotation *annotation);

void annotation_free(Annotation *annotation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annotation, annotation_free)
