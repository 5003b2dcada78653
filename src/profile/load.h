/* From a recording to a profile: replay, fold, merge, name. */
#pragma once

#include "base/progress.h"
#include "profile/needs.h"
#include "profile/profile.h"

typedef struct {
    LoadNeeds needs;
    unsigned jobs;
    Progress progress;
    const char *function; /* one whose lines will be asked for, or NULL */
} LoadOptions;

/* The recording and the binaries must outlive the profile. */
Profile *profile_load(Recording *recording, const LoadOptions *options, BinaryStore *binaries,
                      GError **error);
