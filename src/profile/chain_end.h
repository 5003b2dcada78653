/* Whether a chain of frame pointers can be believed to its end.
 *
 * The kernel follows the register whatever it holds. So past a caller that keeps no frame pointer, a chain
 * skips frames, stops or turns to garbage. That does no harm where the caller only starts a thread. */
#pragma once

#include "profile/locator.h"

/* `places` are the user's frames: the interrupted one, then at least its callers. */
StackEnd chain_end(Locator *locator, const uint32_t *places, uint32_t count, bool is_full);
