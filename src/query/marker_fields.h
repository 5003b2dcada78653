/* The fields of one tracepoint sample, read from the recording when someone asks.
 *
 * Payloads are nearly all distinct, so a profile that held them would have a row for each sample. Instead the
 * first question notes which times each batch spans, and later ones parse only the batches that can have the
 * sample. */
#pragma once

#include "perfdata/recording.h"
#include "profile/profile.h"

typedef struct MarkerReader MarkerReader;

/* The recording must outlive the reader. */
MarkerReader *marker_reader_new(Recording *recording, unsigned jobs);
void marker_reader_free(MarkerReader *reader);

typedef struct {
    uint64_t time;
    uint32_t event;
    uint64_t tid; /* as in COLUMN_TID */
    uint32_t cpu;
    size_t twins; /* how many samples that agree on all this come before it in the recording */
} MarkerName;

/* Returns each field's name, then its value as the kernel prints it; NULL if the recording lacks the payload
 * or its format. The profile gives the kernel's symbols. */
char **marker_fields(MarkerReader *reader, const MarkerName *name, const Profile *profile);
