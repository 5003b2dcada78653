/* Other tools' formats, one file each. */
#pragma once

#include "base/output.h"
#include "binary/demangle.h"
#include "profile/profile.h"

typedef struct {
    uint32_t event;
    NameStyle names;
} ExportOptions;

/* A line "comm;root;…;leaf N" for each distinct stack, N in samples. It needs COLUMN_COMM. */
void export_folded(Output *output, const Profile *profile, const ExportOptions *options);
