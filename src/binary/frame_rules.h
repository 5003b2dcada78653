/* How to get from an instruction to its function's caller, from a binary's call frame information.
 *
 * A rule gives the canonical frame address (CFA), which is the caller's stack pointer, and says where the
 * caller's registers are. Nearly always the CFA is the stack or frame pointer plus a constant, and the saved
 * registers are a few words below it: that fits in the rule itself. The rest (PLT stubs, signal frames,
 * realigned stacks, hand-written assembly) point to DWARF expressions.
 *
 * libdw runs a function's program from its start for each address. That takes under a microsecond on a C++
 * compiler's hot addresses, which is too little to be worth a table of rows. */
#pragma once

#include "arch/registers.h"
#include "binary/store.h"

#include <elfutils/libdw.h>

/* In libdw's form: a register's expression gives the address at which it is saved, unless it ends in
 * DW_OP_stack_value or is a lone DW_OP_regx. */
typedef struct {
    const Dwarf_Op *operations;
    size_t count;
} FrameExpression;

typedef struct {
    FrameExpression cfa;
    FrameExpression registers[MAX_REGISTERS]; /* empty if the register keeps its value */
    uint8_t return_register;
} GeneralRule;

typedef enum {
    RULE_UNKNOWN,
    RULE_OUTERMOST,
    RULE_FROM_STACK_POINTER,
    RULE_FROM_FRAME_POINTER,
    RULE_GENERAL,
    RULE_SIGNAL, /* a general rule whose "caller" was interrupted, and made no call */
} FrameRuleKind;

/* A small value, to be cached by address. All zeros means that no rule is known. */
typedef struct {
    uint8_t kind;
    bool switches_stacks; /* the caller may be on another stack, which the rule does not know of */
    int32_t cfa_offset;
    union {
        int8_t slots[MAX_SLOTS]; /* where each is saved, in words from the CFA; 0 if it is not */
        const GeneralRule *general;
    };
} FrameRule;

/* One thread's reader of one binary's rules. */
typedef struct FrameRules FrameRules;

/* Never NULL: a binary without call frame information has no rule anywhere. */
FrameRules *frame_rules_open(Binary *binary);
void frame_rules_free(FrameRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameRules, frame_rules_free)

/* The result is valid until `rules` is freed. */
FrameRule frame_rules_at(FrameRules *rules, uint64_t address);
