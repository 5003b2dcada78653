/* Other tools' formats, one file each. */
#pragma once

#include "base/output.h"
#include "binary/demangle.h"
#include "query/selection.h"

#define EVERY_EVENT UINT32_MAX

typedef struct {
    uint32_t event; /* for a format that has only one */
    NameStyle names;
    bool by_period; /* costs are in the event's own unit, not in samples */
} ExportOptions;

/* The Firefox Profiler's processed profile. It needs moments, lines and these columns. */
#define FIREFOX_COLUMNS                                                                                      \
    (COLUMN_BIT(COLUMN_COMM) | COLUMN_BIT(COLUMN_PROCESS_COMM) | COLUMN_BIT(COLUMN_PID) |                    \
     COLUMN_BIT(COLUMN_TID) | COLUMN_BIT(COLUMN_FILE) | COLUMN_BIT(COLUMN_HOST))
void export_firefox(Output *output, const Selection *selection, const ExportOptions *options);

/* A line "comm;root;…;leaf N" for each distinct stack, N in samples. It needs COLUMN_COMM. */
void export_folded(Output *output, const Selection *selection, const ExportOptions *options);

/* The table of docs/samples.md, of one event or of EVERY_EVENT. It needs moments and these columns. */
void export_samples(Output *output, const Selection *selection, const ExportOptions *options);
#define SAMPLES_COLUMNS                                                                                      \
    (COLUMN_BIT(COLUMN_HOST) | COLUMN_BIT(COLUMN_COMM) | COLUMN_BIT(COLUMN_PID) | COLUMN_BIT(COLUMN_TID) |   \
     COLUMN_BIT(COLUMN_CPU) | COLUMN_BIT(COLUMN_LAST_COMM) | COLUMN_BIT(COLUMN_PROCESS_COMM))

/* An interactive flame graph in one file. Widths go by period, as in a report. */
void export_svg(Output *output, const Selection *selection, const ExportOptions *options);

/* These two hold every event, and need frames with lines and full paths. */
void export_pprof(Output *output, const Selection *selection, const ExportOptions *options);
void export_callgrind(Output *output, const Selection *selection, const ExportOptions *options);

#define PPROF_COLUMNS (COLUMN_BIT(COLUMN_COMM) | COLUMN_BIT(COLUMN_PID) | COLUMN_BIT(COLUMN_TID))
