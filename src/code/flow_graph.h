/* A function and its cold parts as lowered instructions in basic blocks.
 *
 * A jump table is a block without instructions whose successors are its entries. Which jump uses which table
 * is not known until registers are followed, so those edges are left to the one who does. */
#pragma once

#include "arch/operations.h"
#include "binary/binary.h"

#define NO_INDEX UINT32_MAX

typedef struct {
    uint64_t address;
    uint32_t block;
    Lowered lowered;
} FlowStep;

typedef struct {
    uint32_t first, end;           /* steps */
    uint32_t first_edge, end_edge; /* successors */
    uint64_t table;                /* the address of a jump table, else 0 */
} FlowBlock;

typedef struct {
    FlowStep *steps; /* in address order */
    FlowBlock *blocks;
    uint32_t *edges;
    uint32_t step_count, block_count;
    uint32_t first_table; /* tables come last among the blocks, in address order */
} FlowGraph;

/* `parts` may be NULL. Returns NULL if the code cannot be had. The architecture must have a lowering. */
FlowGraph *flow_graph_new(Binary *binary, const Symbol *function, const GPtrArray *parts);
void flow_graph_free(FlowGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlowGraph, flow_graph_free)

/* The first step that ends after `address`, or `step_count`. */
uint32_t flow_graph_step_from(const FlowGraph *graph, uint64_t address);

/* The block of the table that starts at `address`, or NO_INDEX. */
uint32_t flow_graph_table_at(const FlowGraph *graph, uint64_t address);

static inline bool flow_step_jumps_indirectly(const FlowStep *step)
{
    return step->lowered.decoded.kind == INSTRUCTION_JUMP && step->lowered.decoded.target_kind != TARGET_CODE;
}
