/* The records that say how threads and their memory change: all that is needed to make sense of a sample. */
#pragma once

#include "base/build_id.h"
#include "perfdata/format.h"

#include <glib.h>

/* Orders records: by time, then by place in the recording. Time is 0 throughout one that has none. */
typedef struct {
    uint64_t time, position;
} Instant;

static inline bool instant_before(Instant a, Instant b)
{
    return a.time != b.time ? a.time < b.time : a.position < b.position;
}

typedef enum { SIDE_BAND_MAP, SIDE_BAND_NAME, SIDE_BAND_FORK, SIDE_BAND_KERNEL_CODE } SideBandKind;

typedef struct {
    Instant instant;
    SideBandKind kind;
    uint16_t misc;
    uint32_t pid, tid;
    const char *text; /* a path or a name; equal texts are one pointer */
    union {
        struct {
            uint64_t start, size, offset;
            bool is_executable;
            BuildId build_id;
            uint32_t major, minor; /* these four are 0 where the record has a build id instead */
            uint64_t inode, generation;
        } map;
        struct {
            uint32_t pid, tid;
        } parent;
        struct {
            uint64_t start, size;
            bool is_gone;
        } code; /* that the kernel generated, such as a BPF program */
    };
} SideBand;

/* Fills in all but the instant. Returns false for a record of another kind, or a damaged one. */
bool side_band_read(const Record *record, GStringChunk *texts, SideBand *result);
