/* Other tools' formats, one file each. */
#pragma once

#include "base/output.h"
#include "binary/demangle.h"
#include "query/selection.h"

typedef struct {
    uint32_t event; /* for a format that has only one */
    NameStyle names;
    bool by_period; /* costs are in the event's own unit, not in samples */
} ExportOptions;

/* A line "comm;root;…;leaf N" for each distinct stack, N in samples. It needs COLUMN_COMM. */
void export_folded(Output *output, const Selection *selection, const ExportOptions *options);
