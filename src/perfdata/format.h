/* The numbers of the perf.data format that the kernel's own header lacks, or lacked in Linux 6.1. */
#pragma once

#include "base/cursor.h"

#include <glib.h>
#include <linux/perf_event.h>

#define CONTEXT_USER_DEFERRED ((uint64_t)-640) /* in a call chain; a cookie follows */

enum {
    RECORD_CALLCHAIN_DEFERRED = 22,
    RECORD_FIRST_OF_PERF = 64, /* from here on, records come from perf and have no sample id */
    RECORD_ATTRIBUTE = 64,
    RECORD_EVENT_TYPE = 65,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_TYPES = 128, /* more than there are */
};

enum {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST_NAME = 3,
    FEATURE_OS_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_PROCESSORS = 7,
    FEATURE_PROCESSOR_MODEL = 8,
    FEATURE_PROCESSOR_ID = 9,
    FEATURE_MEMORY = 10,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENTS = 12,
    FEATURE_TOPOLOGY = 13,
    FEATURE_NUMA_NODES = 14,
    FEATURE_PMUS = 16,
    FEATURE_GROUPS = 17,
    FEATURE_CACHES = 20,
    FEATURE_SAMPLE_TIMES = 21,
    FEATURE_MEMORY_NODES = 22,
    FEATURE_DIRECTORY = 24,
    FEATURE_COMPRESSION = 27,
    FEATURE_CPU_CAPABILITIES = 28,
    FEATURE_CLOCK = 29,
    FEATURE_HYBRID_CPUS = 30,
    FEATURE_PMU_CAPABILITIES = 31,
    FEATURES = 256,
};

enum {
    MISC_BUILD_ID_SIZE = 1 << 15,
    MISC_FILTERED_SAMPLES = 1 << 15, /* "lost" samples that a filter dropped on purpose */
    BRANCH_SAMPLE_COUNTERS = 1 << 19,
    RECORD_HEADER_SIZE = 8,
};

typedef struct {
    uint32_t type;
    uint16_t misc;
    uint16_t size; /* header included */
    Cursor body;
} Record;

/* Each record's place depends on the one before, so the processor cannot see what will be read next. Small
 * records touch nearly every line; large ones are stack dumps, which all have about one size. */
static inline void prefetch_records(const uint8_t *at, size_t size)
{
    enum { LINE = 64, SMALL = 1024, AHEAD = 2048 };
    const size_t address = GPOINTER_TO_SIZE(at); /* what lies ahead may be past the end */
    if (size > SMALL)
        __builtin_prefetch(GSIZE_TO_POINTER(address + 4 * size));
    for (size_t offset = 0; size <= SMALL && offset < size; offset += LINE)
        __builtin_prefetch(GSIZE_TO_POINTER(address + AHEAD + offset));
}

/* Takes the next record. Returns false, and leaves `cursor` where it was, if no whole one is there. */
static inline bool record_next(Cursor *cursor, Record *record)
{
    const uint8_t *at = cursor->at;
    const size_t left = cursor_left(cursor);
    record->size = RECORD_HEADER_SIZE;
    if (left < RECORD_HEADER_SIZE)
        return false;
    record->type = load_u32(at, cursor->swapped);
    record->misc = load_u16(at + 4, cursor->swapped);
    record->size = load_u16(at + 6, cursor->swapped);
    if (record->size < RECORD_HEADER_SIZE || record->size > left)
        return false;
    record->body = (Cursor){at + RECORD_HEADER_SIZE, at + record->size, cursor->swapped, false};
    cursor->at += record->size;
    prefetch_records(at, record->size);
    return true;
}

/* After `record_next` failed: whether more bytes could not have helped. */
static inline bool record_is_damaged(const Record *record)
{
    return record->size < RECORD_HEADER_SIZE;
}
