/* Which functions to annotate, and in what order. */
#pragma once

#include "binary/demangle.h"
#include "profile/profile.h"

typedef struct {
    const SharedObject *object;
    const Symbol *symbol;
    double heat;     /* of its self cost */
    bool is_sampled; /* it is on some stack */
} Candidate;

/* Both return Candidates, hottest first, and fail if there is none. */

/* `name` is raw or demangled, with or without parameters and @VERSION. The function needs no samples, but its
 * binary does. */
GArray *functions_named(const Profile *profile, const char *name, NameStyle style, GError **error);

GArray *functions_with_self_cost(const Profile *profile, GError **error);

/* Orders costs that have one entry per event: the sum of their shares, so that no event's unit dominates. */
double heat_of(const Profile *profile, const Cost *costs);

bool has_samples(const Profile *profile, const Cost *costs);

static inline int compare_heat(double a, double b)
{
    return (a < b) - (a > b);
}
