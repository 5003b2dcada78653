/* Follows types along every path through a function, until nothing changes. */
#pragma once

#include "binary/frame_rules.h"
#include "code/machine_state.h"

/* Sets the status, type and offset in `accesses`, which has one for each step, of those that touch memory. */
void type_flow_follow(const FunctionFacts *facts, uint64_t entry, FrameRules *rules, Access *accesses);
