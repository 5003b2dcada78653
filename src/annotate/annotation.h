/* Functions' instructions, each with what it cost. Views only print this.
 *
 * Self cost is the samples that hit an instruction. Inclusive cost adds those whose stack passes through it,
 * each counted once. Every `Cost *` here has one entry per event of the profile. */
#pragma once

#include "code/disassembly.h"
#include "profile/profile.h"

/* What ran directly beneath an instruction: the function it called, or the kernel's way in after a system
 * call, a fault or an interrupt. A shared object's code without symbols is one callee. */
typedef struct {
    const Symbol *symbol; /* NULL where there is none */
    const char *name, *dso;
    const Cost *inclusive;
} Callee;

typedef struct {
    const Cost *self, *inclusive;
    const Callee *callees; /* hottest first */
    uint32_t callee_count;
} InstructionCosts;

typedef struct {
    const SharedObject *object;
    const Symbol *symbol;
    const char *name;
    Disassembly *code;
    const Cost *self, *inclusive;
    InstructionCosts *costs; /* parallel to `code->instructions` */
} AnnotatedFunction;

typedef struct {
    const char *symbol;     /* NULL for the functions with samples of their own, by self cost */
    unsigned max_functions; /* 0 for all */
    NameStyle names;
} AnnotationQuery;

typedef struct {
    const Profile *profile;
    AnnotatedFunction *functions; /* hottest first; there is at least one */
    uint32_t function_count;
    GPtrArray *warnings; /* lines for the user: what is left out, and why */

    /* What the functions point into. */
    Cost *self_costs, *inclusive_costs;
    Callee *callees;
    GStringChunk *names;
} Annotation;

/* `profile` needs its stacks, and must outlive the result. Fails if no function can be shown. */
Annotation *annotate(const Profile *profile, const AnnotationQuery *query, GError **error);

void annotation_free(Annotation *annotation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annotation, annotation_free)
