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

/* The reading of one sample's call chain. */
typedef struct {
    Frames *frames;
    Locator *locator;
    const Sample *sample;
    const Recording *recording;
    const Arch *arch;
    bool is_full; /* the kernel would have added no more */
} Chain;

static inline void add_frame(const Chain *chain, CpuMode mode, uint64_t address, uint32_t flags)
{
    chain->frames->places[chain->frames->depth++] = locator_find(chain->locator, mode, address, flags);
}

/* The chain has the sampled frame again, if a little later for a precise event. */
static void add_interrupted(const Chain *chain, CpuMode mode, uint64_t address)
{
    if (chain->frames->depth || mode != mode_of_record(chain->sample->misc))
        add_frame(chain, mode, address, 0);
}

/* After each marker comes the exact address at which that mode was interrupted, and then return addresses.
 * The user's come last, and are returned instead. */
static Bytes add_system_frames(Chain *chain)
{
    Cursor rest = cursor_over(chain->sample->call_chain, chain->recording->header.swapped);
    CpuMode mode = mode_of_record(chain->sample->misc);
    size_t entries = 0;
    for (bool is_caller = false; cursor_left(&rest);) {
        const uint64_t address = load_u64(rest.at, rest.swapped);
        const bool is_marker = address >= (uint64_t)PERF_CONTEXT_MAX;
        if (mode == MODE_USER && !is_marker)
            break;
        cursor_u64(&rest);
        if (address == CONTEXT_USER_DEFERRED) {
            const Bytes user = deferred_chains_find(chain->recording->deferred_chains, cursor_u64(&rest));
            chain->is_full = user.size / sizeof address >= MAX_DEFERRED_DEPTH;
            chain->frames->end = STACK_NOT_RECORDED;
            return user;
        }
        if (is_marker)
            mode = mode_of_marker(address);
        else if (is_caller)
            add_frame(chain, mode, address - 1, LOCATION_CALLER);
        else
            add_interrupted(chain, mode, address);
        entries += !is_marker;
        is_caller = !is_marker;
    }
    chain->is_full = entries + cursor_left(&rest) / sizeof(uint64_t) >= chain->sample->event->max_stack;
    if (entries)
        chain->frames->end = chain->is_full ? STACK_TOO_DEEP : STACK_COMPLETE;
    return (Bytes){rest.at, cursor_left(&rest)};
}

/* `perf record -g` adds the link register to each sample, where there is one. */
static void add_link_register(const Chain *chain, uint64_t interrupted)
{
    const RegisterLayout *layout = chain->arch ? chain->arch->registers : NULL;
    if (!layout || !layout->has_link_register || chain->sample->register_abi != PERF_SAMPLE_REGS_ABI_64)
        return;
    const uint64_t bit = (uint64_t)1 << layout->slots[SLOT_RETURN_ADDRESS];
    const uint64_t mask = chain->sample->event->user_register_mask;
    if (!(mask & bit) ||
        !chain_needs_link_register(chain->locator, locator_find(chain->locator, MODE_USER, interrupted, 0)))
        return;
    Cursor registers = cursor_over(chain->sample->registers, chain->recording->header.swapped);
    cursor_array(&registers, __builtin_popcountll(mask & (bit - 1)), sizeof(uint64_t));
    const uint64_t address = (cursor_u64(&registers) & layout->address_mask) - 1;
    if (locator_mapping(chain->locator, MODE_USER, address))
        add_frame(chain, MODE_USER, address, LOCATION_CALLER);
}

static void add_user_chain(const Chain *chain, Bytes addresses)
{
    Frames *frames = chain->frames;
    const bool swapped = chain->recording->header.swapped;
    const uint64_t interrupted = load_u64(addresses.data, swapped);
    add_interrupted(chain, MODE_USER, interrupted);
    const uint32_t first = frames->depth;
    add_link_register(chain, interrupted);
    for (size_t at = sizeof(uint64_t); at < addresses.size; at += sizeof(uint64_t)) {
        const uint64_t address = load_u64(addresses.data + at, swapped);
        if (address >= (uint64_t)PERF_CONTEXT_MAX)
            break;
        add_frame(chain, MODE_USER, address - 1, LOCATION_CALLER | LOCATION_CHAINED);
    }
    uint32_t count = frames->depth - first;
    if (count) {
        frames->end = chain_end(chain->locator, frames->places + first, &count, chain->is_full);
        frames->depth = first + count;
    } else {
        const uint32_t only = locator_find(chain->locator, MODE_USER, interrupted, 0);
        frames->end = chain_end(chain->locator, &only, &(uint32_t){1}, chain->is_full);
    }
}

/* With `--call-graph lbr` the processor keeps the calls that have not returned, and forgets the oldest. */
static void add_branch_stack(const Chain *chain, Bytes user)
{
    const bool swapped = chain->recording->header.swapped;
    const Bytes calls = chain->sample->branches;
    add_interrupted(chain, MODE_USER,
                    load_u64(user.size ? user.data : calls.data + sizeof(uint64_t), swapped));
    chain->frames->end = STACK_TOO_DEEP;
    for (size_t at = 0; at < calls.size; at += BRANCH_RECORD_SIZE) {
        const uint64_t call = load_u64(calls.data + at, swapped);
        if (!call)
            break;
        add_frame(chain, MODE_USER, call, LOCATION_CALLER);
        if (chain_starts_at(chain->locator, chain->frames->places[chain->frames->depth - 1]))
            chain->frames->end = STACK_COMPLETE;
    }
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

/* The kernel stops copying at the first page that is not in memory, and knows nothing of a second stack. */
static void explain_end(Frames *frames, Locator *locator, const Sample *sample, const Unwinder *unwinder)
{
    enum { ALWAYS_GRANTED = 60000 }; /* a dump shares its record's 64 KiB with the other fields */
    const size_t dumped = unwinder->state.stack.size;
    if (frames->end == STACK_NO_RULE && unwinder->is_caller &&
        chain_starts_at(locator, locator_find(locator, MODE_USER, unwinder->address + 1, 0)))
        frames->end = STACK_COMPLETE;
    else if (frames->end == STACK_DUMP_TOO_SHORT
                 ? dumped < MIN(sample->event->stack_dump_size, ALWAYS_GRANTED)
                 : frames->end == STACK_NO_RULE && !dumped)
        frames->end = STACK_NOT_DUMPED;
}

void stack_add_callers(Frames *frames, Locator *locator, const Sample *sample, const Arch *arch,
                       const Recording *recording)
{
    Unwinder unwinder;
    const StackDump dump = {.register_mask = sample->event->user_register_mask,
                            .registers = sample->registers,
                            .is_32_bit = sample->register_abi == PERF_SAMPLE_REGS_ABI_32,
                            .stack = sample->stack,
                            .swapped = recording->header.swapped};
    for (size_t offset = 0; offset < MIN(dump.stack.size, PREFETCHED_STACK); offset += 64)
        __builtin_prefetch(dump.stack.data + offset);
    const bool unwinds = arch && sample->event->sample_type & PERF_SAMPLE_STACK_USER &&
                         unwinder_start(&unwinder, arch, &dump) == STACK_CONTINUES;
    Chain chain = {frames, locator, sample, recording, arch, false};
    const Bytes user = add_system_frames(&chain);
    if (unwinds) {
        add_unwound(frames, locator, sample, &unwinder);
        explain_end(frames, locator, sample, &unwinder);
    } else if (sample->branches.size && sample->event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) {
        add_branch_stack(&chain, user);
    } else if (user.size) {
        add_user_chain(&chain, user);
    } else if (sample->stack.size) {
        frames->end = STACK_UNSUPPORTED;
    }
}
