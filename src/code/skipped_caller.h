/* The caller that a chain of frame pointers skips.
 *
 * While a function has no frame, the frame pointer is its caller's, so the chain goes on with that caller's
 * return address. The call just before that address says which function was skipped, and that function's code
 * says which of its calls can lead to the frameless one. */
#pragma once

#include "code/call_map.h"

typedef enum {
    SKIPPED_NOTHING,  /* or the chain makes no sense here */
    SKIPPED_UNKNOWN,  /* some function */
    SKIPPED_FUNCTION, /* this function, in one of several calls */
    SKIPPED_CALL,
} SkippedKind;

typedef struct {
    SkippedKind kind;
    CodeFile *file;
    uint64_t address; /* the function's start, or the call's last byte */
} SkippedCaller;

/* `address`, in `file`, is one byte before the chain's first return address. */
SkippedCaller skipped_caller_find(CallMap *map, const Function *leaf, CodeFile *file, uint64_t address);
