/* A sample's stack, from its call chain or branch stack, or by unwinding its dump. */
#pragma once

#include "perfdata/sample.h"
#include "profile/locator.h"
#include "unwind/stack_end.h"

/* A record holds less than 64 KiB, so neither a chain nor a dump can give more than half of this. */
enum { MAX_FRAMES = 16384 };

typedef struct {
    uint32_t places[MAX_FRAMES]; /* from the sampled frame's caller outwards */
    uint32_t depth;
    StackEnd end;
} Frames;

/* The thread of the last sample. The next one mostly has the same. */
typedef struct {
    EpochSpan span;
    uint64_t ids;
    ThreadState thread;
} ThreadTracker;

/* Takes the locator to the sample's thread too. */
static inline void tracker_enter(ThreadTracker *tracker, Locator *locator, Machine *machine,
                                 const Recording *recording, const Sample *sample, uint64_t position)
{
    const Instant instant = {recording->is_timed ? sample->time : 0, position};
    const uint64_t ids = pack_pair(sample->pid, sample->tid);
    if (instant_before(instant, tracker->span.after) || !instant_before(instant, tracker->span.before))
        tracker->span = machine_epoch_at(machine, instant);
    else if (ids == tracker->ids)
        return;
    tracker->ids = ids;
    tracker->thread = machine_thread_at(machine, sample->pid, sample->tid, tracker->span.epoch);
    locator_enter(locator, tracker->thread.space, tracker->span.epoch);
}

static inline bool sample_has_callers(const Sample *sample)
{
    return sample->call_chain.size || sample->registers.size || sample->branches.size;
}

/* Appends the callers to `frames`, which is empty and STACK_NOT_RECORDED. `arch` may be NULL. */
void stack_add_callers(Frames *frames, Locator *locator, const Sample *sample, const Arch *arch,
                       const Recording *recording);
