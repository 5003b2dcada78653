/* From a sample's registers and stack dump to its callers.
 *
 * The caller of this module knows what is mapped where, and caches a rule for each address:
 *
 *     StackEnd end = unwinder_start(&unwinder, arch, &dump);
 *     while (end == STACK_CONTINUES) {
 *         ...a frame is at unwinder.address; find its rule...
 *         end = unwinder_step(&unwinder, &rule);
 *     }
 *
 * Few rules need a callee-saved register, so a step only notes where each was saved, and reads it on demand.
 */
#pragma once

#include "arch/arch.h"
#include "base/cursor.h"
#include "binary/frame_rules.h"
#include "unwind/frame_state.h"

typedef struct {
    uint64_t register_mask; /* the event's sample_regs_user */
    Bytes registers;        /* one word for each bit of the mask; empty for a kernel thread */
    bool is_32_bit;
    Bytes stack; /* the valid part of the dump, from the stack pointer up */
    bool swapped;
} StackDump;

typedef struct {
    /* Within the current frame's instruction: one byte before the return address if `is_caller`. */
    uint64_t address;
    bool is_caller;

    const RegisterLayout *layout; /* NULL for a 32-bit process, of which only the first frame is known */
    size_t steps_left;
    int32_t saved_at[MAX_SLOTS]; /* an offset in the dump; negative if `state` has the slot's value */
    FrameState state;
} Unwinder;

StackEnd unwinder_start(Unwinder *unwinder, const Arch *arch, const StackDump *dump);

/* Moves to the caller, and returns STACK_CONTINUES if there is one. A zeroed rule means that none is known.
 * Every stack ends, whatever the dump holds. */
StackEnd unwinder_step(Unwinder *unwinder, const FrameRule *rule);
