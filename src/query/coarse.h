/* A profile in which each function, with what is inlined into it, has one location.
 *
 * It has several times fewer stacks than the whole, and gives the same answer to any query that does not tell
 * the addresses within a function apart. A view that asks many such queries makes it once. */
#pragma once

#include "query/query.h"

bool coarse_profile_suits(const Query *query);

/* It borrows all but its locations, nodes and rows from the frames' profile. */
Profile *coarse_profile_new(const FrameSet *frames);
void coarse_profile_free(Profile *profile);
