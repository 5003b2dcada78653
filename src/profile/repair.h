/* Mends two faults of recorded stacks, once for each distinct pair of places.
 *
 * A chain of frame pointers skips the caller of a function without a frame; see code/skipped_caller.h. And
 * under a system call the kernel reports where the thread will resume, which is the next instruction. */
#pragma once

#include "profile/guide.h"

/* The locations must have their names. Those that this adds have them too. `guide` may be NULL. */
void repair_stacks(Profile *profile, const Arch *arch, unsigned jobs, StackGuide *guide);
