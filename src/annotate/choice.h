/* Which functions to annotate, and in what order. */
#pragma once

#include "binary/demangle.h"
#include "query/selection.h"

typedef struct {
    const SharedObject *object;
    const Symbol *symbol;
    double heat;     /* of its self cost */
    bool is_sampled; /* it is on some stack */
} Candidate;

/* These return Candidates, hottest first, and fail if there is none. */

/* `name` is raw or demangled, with or without parameters, template arguments and @VERSION; it also names the
 * compiler's copies, such as NAME.isra.0. The function needs no samples, but its binary does.
 * `dso` is the only shared object to look in, or NULL. */
GArray *functions_named(const Profile *profile, const char *name, const char *dso, NameStyle style,
                        unsigned jobs, GError **error);

/* Where --dsos or --symbols choose only functions without self cost, it gives those. */
GArray *functions_with_self_cost(const Selection *selection, GError **error);

/* The functions with samples in or beneath an inlined copy of `name`. NULL, and no error, if there is none.
 * `dso` is the only shared object to look in, or NULL. */
GArray *functions_inlining(const Profile *profile, const char *name, const char *dso, unsigned jobs,
                           const Progress *progress);

/* The self costs of each Candidate in turn, one per event, for the caller to free. */
Cost *functions_self_costs(const Profile *profile, const GArray *functions);

/* Removes the functions that --dsos or --symbols leave without a row. */
void functions_keep_rows(const Selection *selection, GArray *functions);

/* The profile's name for a binary: the one under which it has `symbol`, if any. NULL if it has no sample
 * there. */
const SharedObject *object_with(const Profile *profile, const Binary *binary, const Symbol *symbol);

/* Orders costs that have one entry per event: the sum of their shares, so that no event's unit dominates. */
double heat_of(const Profile *profile, const Cost *costs);

bool has_samples(const Profile *profile, const Cost *costs);

static inline int compare_heat(double a, double b)
{
    return (a < b) - (a > b);
}
