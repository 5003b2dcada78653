/* The stack machine of DWARF expressions, as far as call frame information uses it. */
#pragma once

#include "binary/frame_rules.h"
#include "unwind/frame_state.h"

/* Returns the top of the stack at the end. An expression that is malformed or runs too long is
 * STACK_BROKEN, and one with an operation that is not known here is STACK_NO_RULE. */
Value expression_evaluate(FrameExpression expression, const FrameState *state, Value cfa);
