/* Every sample as text, in the layout of `perf script`.
 *
 * Threads take turns at short shares of the samples, and write them in order. */
#pragma once

#include "base/output.h"
#include "query/selection.h"
#include "query/sieve.h"

typedef enum { TIMES_RECORDED, TIMES_SINCE_FIRST, TIMES_SINCE_LAST } ScriptTimes;

typedef struct {
    const uint32_t *fields; /* for each event; see text/script_fields.h */
    bool reads_callers;     /* as the profile did */
    bool nanoseconds;
    ScriptTimes times;
    NameStyle names;
    unsigned jobs;
} ScriptOptions;

/* Returns how many samples passed. It stops as soon as `output` fails. */
uint64_t script_write(Output *output, const StackGuide *guide, const Sieve *sieve,
                      const ScriptOptions *options);

#define SCRIPT_COLUMNS                                                                                       \
    (COLUMN_BIT(COLUMN_COMM) | COLUMN_BIT(COLUMN_PID) | COLUMN_BIT(COLUMN_TID) | COLUMN_BIT(COLUMN_CPU) |    \
     COLUMN_BIT(COLUMN_MODE))

/* The same from a selection's moments, where there are no records to read. It needs SCRIPT_COLUMNS. */
uint64_t script_write_moments(Output *output, Selection *selection, const ScriptOptions *options);
