/* How far a profile can be trusted: which of its samples were lost, have no name or have an incomplete stack,
 * why, in which binaries, and what would mend that. These are values, so that every view shows the same. */
#pragma once

#include "profile/profile.h"

typedef struct {
    const char *name, *path; /* as in SharedObject */
    uint64_t samples;
} TrustBinary;

typedef struct {
    const char *name; /* a few words, which stay the same from release to release */
    char *remedy;
    uint64_t samples;
    GArray *
        binaries; /* of TrustBinary, the largest first; for lost samples, the parts of a combined recording */
    bool is_fault; /* the profile's own warnings tell of it */
} TrustCause;

typedef enum { SHORTFALL_LOST, SHORTFALL_UNNAMED, SHORTFALL_INCOMPLETE, SHORTFALLS } ShortfallKind;

typedef struct {
    const char *key, *title;
    const char *predicate; /* follows "5% of the samples" */
    uint64_t samples;
    uint64_t out_of; /* 0 if the question does not arise: no stacks were recorded, or none were loaded */
    GArray *causes;  /* of TrustCause, the largest first */
} Shortfall;

typedef struct {
    const Profile *profile;
    Shortfall shortfalls[SHORTFALLS];
} Trust;

typedef enum {
    TRUST_BRIEF, /* causes only for the shortfalls that mislead, which is enough for warnings and the verdict
                  */
    TRUST_FULL,
} TrustDetail;

Trust trust_assess(const Profile *profile, TrustDetail detail);
void trust_clear(Trust *trust);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trust, trust_clear)

/* A new array of the few lines that should go with any result. It is empty if nothing would mislead. */
GPtrArray *trust_warnings(const Trust *trust);

bool trust_is_sound(const Trust *trust);

/* One line, to be freed. */
char *trust_verdict(const Trust *trust);
