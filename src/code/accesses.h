/* Which type an instruction's memory operand lies in, and where in it.
 *
 * DWARF says where variables are, but most accesses go through a pointer that has no name. So the types are
 * followed through each function's code: see docs/type-inference.md. An access through a pointer or into an
 * array that is a variable is credited to the element type. */
#pragma once

#include "base/progress.h"
#include "binary/binary.h"

typedef struct DataType DataType; /* binary/types.h */

typedef enum {
    ACCESS_RESOLVED,
    ACCESS_NO_MEMORY, /* the instruction touches none */
    ACCESS_STACK,     /* push, pop, saved registers, return addresses and spilled temporaries */
    ACCESS_CANARY,
    ACCESS_NO_CODE, /* no symbol, no bytes, or an architecture that is not followed */
    ACCESS_NO_DWARF,
    ACCESS_NO_VARIABLE, /* a fixed address that DWARF has no variable for, such as a literal or a GOT slot */
    ACCESS_NO_TYPE,     /* nothing says what the pointer points to */
    ACCESS_PATHS_DISAGREE,
    ACCESS_OUTSIDE_TYPE,
    ACCESS_STATUSES,
} AccessStatus;

typedef struct {
    AccessStatus status;
    const DataType *type; /* NULL unless resolved; it lives as long as the binary */
    uint64_t offset;      /* within `type`; with `is_indexed`, as if the index were 0 */
    uint32_t size;        /* in bytes; 0 if the instruction touches no memory */
    bool is_load, is_store;
    bool is_indexed; /* a run-time index chooses among the elements of an array inside `type` */
} Access;

typedef struct {
    Binary *binary;         /* may be NULL */
    const Symbol *function; /* or one of its cold parts; may be NULL */
    uint64_t address;       /* of the instruction */
    Access access;          /* the answer */
} AccessRequest;

/* Answers requests, which may come in any order. Each function is analysed once, however many name it. */
void accesses_find(AccessRequest *requests, size_t count, unsigned jobs, const Progress *progress);

/* A few words, such as "paths disagree". */
const char *access_status_name(AccessStatus status);
