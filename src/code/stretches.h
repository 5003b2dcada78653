/* An arm function can mix two instruction sets and data. Mapping symbols ($a, $t, $d) say where each begins;
 * in a stripped file only the low bit of the function's own symbol is left to go by. */
#pragma once

#include "binary/binary.h"

typedef enum { STRETCH_CODE, STRETCH_THUMB, STRETCH_DATA } StretchKind;

typedef struct {
    uint64_t start;
    StretchKind kind;
} Stretch;

/* An array of Stretch by address. The first starts with the function; of several at one address the last
 * counts. */
GArray *stretches_of(Binary *binary, const Symbol *function);
