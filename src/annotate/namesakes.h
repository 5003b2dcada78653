/* Everything that a function's name can stand for: the functions that have it, and those that it is inlined
 * into. A view annotates one and offers the others, so none is disassembled here. A name is never taken for
 * that of a file. */
#pragma once

#include "annotate/annotation.h"

typedef struct {
    const SharedObject *object;
    const Symbol *symbol;
    SourceFrame start; /* where it begins; all zero if that is not known */
    bool is_host;      /* it has another name, and holds an inlined copy */
    uint64_t
        weight; /* for the order: the period in or beneath the named code, with recursion counted again */
} Namesake;

/* Returns an array of Namesake, and fails if there is none. Sampled functions of exactly that name come
 * first, and otherwise the hottest in `event`. Of `query` it takes the name, the options of code, the jobs
 * and the progress. `dso` is the name of a shared object, or NULL for any. */
GArray *namesakes_find(const Profile *profile, const AnnotationQuery *query, const char *dso, uint32_t event,
                       GError **error);

/* Whether the instruction or address with this chain lies in an inlined copy of the function. */
bool chain_inlines(SourceChain chain, const char *function);
