/* What a profile's blocks say about code: IPC, the cycles of blocks, and how branches went.
 *
 * Blocks overlap wherever a branch is only sometimes taken. So an instruction's IPC is the instructions of
 * all blocks that cover it over their cycles, and a function's likewise: never a mean of ratios. */
#pragma once

#include "code/disassembly.h"
#include "profile/profile.h"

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

/* The sums behind FunctionFigures, to which each part of a function adds. */
typedef struct {
    uint64_t executed, cycles;
    uint64_t instructions, covered;
} FunctionSums;

FunctionFigures function_figures_of(FunctionSums sums);

/* A profile's blocks by the function that they end in. It is for one thread. */
typedef struct BlockIndex BlockIndex;

BlockIndex *block_index_new(const Profile *profile);
void block_index_free(BlockIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlockIndex, block_index_free)

/* Returns an array with the figures of each instruction of `code`, which is that of `function`. */
BranchFigures *block_index_measure(const BlockIndex *index, const Symbol *function, const Disassembly *code,
                                   FunctionSums *sums);

/* The figures of the symbol at a location. It is disassembled when first asked for. */
FunctionFigures block_index_function(BlockIndex *index, const Location *location);
