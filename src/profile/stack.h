/* A sample's stack, from its call chain or branch stack, or by unwinding its dump. */
#pragma once

#include "perfdata/sample.h"
#include "profile/locator.h"

/* A record holds less than 64 KiB, so neither a chain nor a dump can give more than half of this. */
enum { MAX_FRAMES = 16384 };

typedef struct {
    uint32_t places[MAX_FRAMES]; /* from the sampled frame's caller outwards */
    uint32_t depth;
    StackEnd end;
} Frames;

/* Appends the callers to `frames`, which is empty and STACK_NOT_RECORDED. `arch` may be NULL. */
void stack_add_callers(Frames *frames, Locator *locator, const Sample *sample, const Arch *arch,
                       const Recording *recording);
