/* What is known of the registers and the stack at one point of a function, and how an instruction changes it.
 */
#pragma once

#include "code/declarations.h"
#include "code/fixed_data.h"

enum { MAX_SPILLS = 96 }; /* any more are forgotten */

typedef struct {
    int64_t place; /* from the CFA */
    Value value;
} Spill;

/* Only the first `machine_state_size` bytes need to exist, in a state that is joined into and not run. */
typedef struct {
    Value registers[REGISTER_COUNT];
    uint32_t spill_count;
    bool is_partial; /* it comes from code with no known way in, so a slot that is not listed is unseen */
    Spill spills[MAX_SPILLS];
} MachineState;

/* What stays the same throughout a function. */
typedef struct {
    const Arch *arch;
    const FixedData *fixed;
    const FlowGraph *graph;
    Declarations declarations;
    const DataType *result; /* what it returns through memory, or NULL */
} FunctionFacts;

static inline size_t machine_state_size(const MachineState *state)
{
    return offsetof(MachineState, spills) + state->spill_count * sizeof(Spill);
}

/* With `is_entry`, as the function begins; else for a place that is reached in some unknown way. */
void machine_state_start(MachineState *state, const FunctionFacts *facts, bool is_entry);

/* Runs a step. Describes its access to memory, if `access` is not NULL. */
void machine_state_run(MachineState *state, const FunctionFacts *facts, uint32_t step, Access *access);

/* Returns whether `state` changed. It gains no spills. */
bool machine_state_join(MachineState *state, const MachineState *other, const FunctionFacts *facts);
