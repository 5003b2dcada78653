/* The part of the scan that any thread can do: stepping over the samples.
 *
 * Only the record before tells where one begins. So the file is cut into plots, and each plot's first record
 * is guessed from what follows it. The scan believes a plot only if the one before ends exactly there. */
#pragma once

#include "base/mapped_file.h"

typedef struct {
    const uint8_t *limit; /* the plot has the records that begin before this */

    /* Those that were read. They stop short at one that describes the recording, or is not whole. */
    Bytes records;
    uint64_t samples;
    GByteArray *others; /* a copy of all but the samples */
    GArray *offsets;    /* of uint32_t: where each of those is in `records` */
} Plot;

/* Returns the first plots of `rest`, which begins with a record: at least one, and at most `most`. */
GArray *survey(const MappedFile *file, Cursor rest, size_t most, unsigned jobs);
