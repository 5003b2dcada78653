/* Which source line an address came from, and through which inlined calls.
 *
 * Addresses are asked for in bulk, so that each compilation unit is read once, and only if it holds one of
 * them. Equal texts are one pointer across the whole store. */
#pragma once

#include "base/progress.h"
#include "binary/store.h"

typedef struct {
    /* The inlined function: its linkage name, not demangled, or else its name with any scopes around it.
     * NULL for the real, outermost function. */
    const char *function;
    const char *file;    /* the full path; NULL if unknown */
    uint32_t line;       /* 0 if unknown */
    uint32_t first_line; /* where the function is defined; 0 if unknown */
} SourceFrame;

typedef struct {
    /* Innermost first. Each outer one has the line of the call, and the last is the real function. */
    const SourceFrame *frames;
    uint32_t count; /* 0 if nothing is known */
} SourceChain;

typedef struct {
    Binary *binary; /* may be NULL */
    uint64_t address;
    SourceChain chain; /* the answer, which lives as long as the store */
} SourceRequest;

/* Takes requests in any order, with repeats, over many binaries of one store. Answers are remembered. */
void sources_find(SourceRequest *requests, size_t count, unsigned jobs, const Progress *progress);

/* Does what the first request for the binary would have to wait for. */
void sources_prepare(Binary *binary, unsigned jobs, const Progress *progress);

/* Why lines that were asked for are missing although the binary has debug information, as one line with the
 * way out. NULL if all is well. */
const char *sources_warning(Binary *binary);
