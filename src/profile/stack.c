#include "profile/stack.h"

#include "profile/chain_end.h"
#include "unwind/unwind.h"

enum { PREFETCHED_STACK = 4096 };

static CpuMode mode_of_marker(uint64_t marker)
{
    switch (marker) {
    case PERF_CONTEXT_KERNEL:
        return MODE_KERNEL;
    case PERF_CONTEXT_USER:
        return MODE_USER;
    case PERF_CONTEXT_HV:
        return MODE_HYPERVISOR;
    case PERF_CONTEXT_GUEST_KERNEL:
        return MODE_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST_USER:
        return MODE_GUEST_USER;
    default:
        return MODE_UNKNOWN;
    }
}

/* After each marker comes the exact address at which that mode was interrupted, and then return addresses.
 * In the sample's own mode the first is the sampled frame again, if a little later for a precise event. */
static void add_chain(Frames *frames, Locator *locator, const Sample *sample, bool swapped, bool skip_user)
{
    const CpuMode sampled_mode = mode_of_record(sample->misc);
    CpuMode mode = sampled_mode;
    bool is_caller = false;
    uint32_t entries = 0, first_user = UINT32_MAX;
    for (size_t at = 0; at < sample->call_chain.size; at += sizeof(uint64_t)) {
        const uint64_t address = load_u64(sample->call_chain.data + at, swapped);
        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            mode = mode_of_marker(address);
            is_caller = false;
            continue;
        }
        if (mode == MODE_USER && skip_user)
            return;
        entries++;
        if (mode == MODE_USER && first_user == UINT32_MAX)
            first_user = frames->depth;
        if (is_caller)
            frames->places[frames->depth++] = locator_find(locator, mode, address - 1, LOCATION_CALLER);
        else if (frames->depth || mode != sampled_mode)
            frames->places[frames->depth++] = locator_find(locator, mode, address, 0);
        is_caller = true;
    }
    const bool is_full = entries >= sample->event->max_stack;
    if (first_user == UINT32_MAX)
        frames->end = is_full ? STACK_TOO_DEEP : STACK_COMPLETE;
    else if (first_user == frames->depth)
        frames->end = STACK_NO_FRAME_POINTER;
    else
        frames->end = chain_end(locator, frames->places + first_user, frames->depth - first_user, is_full);
}

static void add_unwound(Frames *frames, Locator *locator, const Sample *sample, Unwinder *unwinder)
{
    uint32_t place = locator_find(locator, MODE_USER, unwinder->address, 0);
    if (mode_of_record(sample->misc) != MODE_USER)
        frames->places[frames->depth++] = place;
    while ((frames->end = unwinder_step(unwinder, locator_rule(locator, place))) == STACK_CONTINUES) {
        if (frames->depth == MAX_FRAMES || !locator_mapping(locator, MODE_USER, unwinder->address)) {
            frames->end = locator_rule(locator, place)->kind == RULE_UNKNOWN ? STACK_NO_RULE : STACK_BROKEN;
            return;
        }
        place =
            locator_find(locator, MODE_USER, unwinder->address, unwinder->is_caller ? LOCATION_CALLER : 0);
        /* A signal handler returns to the first byte of code that never called it. */
        if (unwinder->is_caller && locator_rule(locator, place)->kind == RULE_SIGNAL)
            place = locator_find(locator, MODE_USER, unwinder->address + 1, 0);
        frames->places[frames->depth++] = place;
    }
}

void stack_add_callers(Frames *frames, Locator *locator, const Sample *sample, const Arch *arch, bool swapped)
{
    Unwinder unwinder;
    const StackDump dump = {.register_mask = sample->event->user_register_mask,
                            .registers = sample->registers,
                            .is_32_bit = sample->register_abi == PERF_SAMPLE_REGS_ABI_32,
                            .stack = sample->stack,
                            .swapped = swapped};
    for (size_t offset = 0; offset < MIN(dump.stack.size, PREFETCHED_STACK); offset += 64)
        __builtin_prefetch(dump.stack.data + offset);
    const bool unwinds = arch && sample->event->sample_type & PERF_SAMPLE_STACK_USER &&
                         unwinder_start(&unwinder, arch, &dump) == STACK_CONTINUES;
    add_chain(frames, locator, sample, swapped, unwinds);
    if (unwinds)
        add_unwound(frames, locator, sample, &unwinder);
    else if (sample->stack.size)
        frames->end = STACK_UNSUPPORTED;
}
