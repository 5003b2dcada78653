/* The members that every JSON form of an annotation has: see docs/json.md. Each adds to an open object,
 * and leaves out what does not apply. */
#pragma once

#include "base/json.h"
#include "query/block_figures.h"

/* "address", "text", "kind", "conditional" and "target". */
void json_instruction(Json *json, const Instruction *code);

/* "ipc", "cycles" and "branch". */
void json_branches(Json *json, const BranchFigures *figures);

/* "ipc" and "ipc_coverage". */
void json_function_figures(Json *json, const FunctionFigures *figures);
