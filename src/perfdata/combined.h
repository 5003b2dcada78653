/* Several recordings, to be read as one.
 *
 * A combined recording has no files or records of its own. Its events are those of its parts, matched by
 * name, and its header has the features that all parts agree on. profile/parts.h loads it. */
#pragma once

#include "perfdata/recording.h"

/* Takes `parts`, an array of Recording that frees them. Their order is that of the events and warnings. */
Recording *recording_combine(GPtrArray *parts);

/* A new array with the combined recording's index for each of the part's events. */
uint32_t *combined_event_indexes(const Recording *combined, const Recording *part);

/* An ordinary recording is its own only part. */
static inline size_t recording_part_count(const Recording *recording)
{
    return recording->parts ? recording->parts->len : 1;
}

static inline Recording *recording_part(Recording *recording, size_t index)
{
    return recording->parts ? recording->parts->pdata[index] : recording;
}
