/* A filter that is applied to one sample at a time, for a profile that has a guide; see profile/guide.h.
 *
 * Which threads and frames pass is decided once, as for a selection. Any thread may then use it. */
#pragma once

#include "profile/guide.h"
#include "query/filter.h"
#include "query/frames.h"

enum { SIEVE_COLUMNS = 4 };

typedef struct {
    const FrameSet *frames;
    GHashTable *values[SIEVE_COLUMNS]; /* those that pass, of comm, pid, tid and cpu; NULL for all */
    GArray *spans;                     /* of NumberRange, or NULL */
    GArray *tests;                     /* of SieveTest */
    bool *is_hidden;                   /* by frame, or NULL */
    unsigned max_stack;
    GPtrArray *warnings;
} Sieve;

/* In place of `filter_add_needs`. Also fails for the parts that only make sense of summed stacks. */
bool sieve_add_needs(const Filter *filter, const Recording *recording, LoadNeeds *needs, GError **error);

/* Start with `g_auto(Sieve) sieve = {0}`. Fails if a part matches nothing. */
bool sieve_init(Sieve *sieve, const FrameSet *frames, const Filter *filter, GError **error);
void sieve_clear(Sieve *sieve);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sieve, sieve_clear)

bool sieve_passes_sample(const Sieve *sieve, const Sample *sample, const char *comm);

/* Fills `shown` with the frames that are left of the reader's stack, innermost first, unless it fails. */
bool sieve_passes_stack(const Sieve *sieve, const StackReader *reader, GArray *shown);
