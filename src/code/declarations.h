/* DWARF's places of a function's variables, arranged for walking through its instructions. */
#pragma once

#include "binary/variables.h"
#include "code/flow_graph.h"
#include "code/values.h"

/* A register that holds a pointer just before a step. */
typedef struct {
    Value pointer;
    uint32_t next; /* 1 + the index of the step's next one, or 0 */
    uint8_t subject;
    bool is_hint; /* it counts only where the code shows nothing */
} Declaration;

typedef struct {
    /* 1 + the index of each step's first declaration, or 0. One is repeated only where it may say something
     * new: where a block starts, after its register was written, and where that is the base of an access. */
    uint32_t *first;
    GArray *in_registers; /* of Declaration */
    GArray *in_memory;    /* of VariablePlace */
} Declarations;

Declarations declarations_arrange(const FunctionVariables *variables, const FlowGraph *graph,
                                  const Arch *arch);
void declarations_clear(Declarations *declarations);

/* The address of the stack variable that holds `place`, a VALUE_FRAME, at an instruction: a VALUE_POINTER
 * into it, or else `place`. For a slot that holds a variable's address, `indirect` is set to that variable's
 * type. */
Value declarations_on_stack(const Declarations *declarations, uint64_t instruction, const Value *registers,
                            Value place, const DataType **indirect);
