/* Whether a chain of frame pointers can be believed to its end.
 *
 * The kernel follows the register whatever it holds. So past a caller that keeps no frame pointer, a chain
 * skips frames, stops or turns to garbage. That does no harm where the caller only starts a thread. */
#pragma once

#include "profile/locator.h"
#include "unwind/stack_end.h"

/* `places` are the user's callers, innermost first, or the interrupted frame if it has none. `count` is
 * lowered to leave out what follows the start of a thread. */
StackEnd chain_end(Locator *locator, const uint32_t *places, uint32_t *count, bool is_full);

/* Whether nothing that matters can have called the code at a place. */
bool chain_starts_at(Locator *locator, uint32_t place);

/* Whether the function that was interrupted at a place has not linked its frame, so that only the link
 * register leads to its caller. */
bool chain_needs_link_register(Locator *locator, uint32_t place);

/* Whether this names one of the functions by which a runtime starts a program or a thread. */
bool is_thread_start(const char *name);
