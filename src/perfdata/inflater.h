/* The records within a file's compressed records.
 *
 * All of a file's chunks are one zstd stream, and a record may start in one chunk and end in another. So
 * the stream is read from its start, in runs of whole records. Every reading gives the same runs. */
#pragma once

#include "base/cursor.h"

enum { INFLATED_RUN_SIZE = 256 << 10, LARGEST_WINDOW_LOG = 27 /* what perf's highest level needs */ };

typedef struct Inflater Inflater;

Inflater *inflater_new(bool swapped);
void inflater_free(Inflater *inflater);

/* `chunk` is within a mapped file. */
void inflater_add_chunk(Inflater *inflater, Bytes chunk);

/* Fills `buffer`, of INFLATED_RUN_SIZE bytes, and returns the whole records in it: none at the end. */
Bytes inflater_next(Inflater *inflater, uint8_t *buffer);

/* Where in the file the stream has got to. */
const uint8_t *inflater_place(const Inflater *inflater);

typedef enum {
    INFLATED_WHOLE,
    INFLATED_CUT,
    INFLATED_DAMAGED,
    INFLATED_TOO_FAR,
    INFLATED_WINDOW_TOO_LARGE
} InflaterEnd;

/* Says how the stream ended, and goes back to its start. */
InflaterEnd inflater_rewind(Inflater *inflater);
