/* What branch records say about instructions: IPC, the cycles of blocks, and how branches went. */
#pragma once

#include <stdint.h>

/* All zero without data. */
typedef struct {
    double ipc;

    /* Of the blocks that end at this branch. */
    double mean_cycles;
    uint32_t least_cycles, most_cycles;

    uint64_t reached, taken, mispredicted;
} BranchFigures;

typedef struct {
    double ipc;
    double coverage; /* the share of its instructions that have an IPC, from 0 to 1 */
} FunctionFigures;
