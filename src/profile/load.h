/* From a recording to a profile: scan, replay, fold, merge, name. */
#pragma once

#include "base/progress.h"
#include "profile/profile.h"

typedef struct {
    const char *path;
    bool force;
    uint64_t columns; /* COLUMN_BITs */
    bool stacks;      /* without, a row has only the frame that was sampled */
    unsigned jobs;
    Progress progress;
} LoadOptions;

/* `binaries` must outlive the profile. */
Profile *profile_load(const LoadOptions *options, BinaryStore *binaries, GError **error);
