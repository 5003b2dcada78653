/* What the jitdump files of a recording add to its side-band: each load and move, as a mapping at its time.
 *
 * A compiler announces its file by mapping it. If the file and the recording have different clocks, all the
 * code is placed at that moment instead, and memory that several functions had gets no name. */
#pragma once

#include "process/objects.h"

typedef struct {
    Instant instant;
    uint32_t pid;
    Mapping mapping; /* without `since`; and without an object where code is gone */
} CodeChange;

/* Returns an array of CodeChange, in order of their instants. */
GArray *jit_code_changes(ObjectList *objects);
