/* How to get from an instruction to its function's caller, from a binary's call frame information. */
#pragma once

#include "binary/binary.h"

/* A small value, to be cached by address. All zeros means that no rule is known. */
typedef struct {
    uint64_t kind;
} FrameRule;

/* One thread's reader of one binary's rules. */
typedef struct FrameRules FrameRules;

/* Never NULL: a binary without call frame information has no rule anywhere. */
FrameRules *frame_rules_open(Binary *binary);
void frame_rules_free(FrameRules *rules);

/* The result is valid until `rules` is freed. */
FrameRule frame_rules_at(FrameRules *rules, uint64_t address);
