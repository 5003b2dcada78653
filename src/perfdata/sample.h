/* The fields of a sample record. Which of them are there is up to its event. */
#pragma once

#include "perfdata/event.h"
#include "perfdata/format.h"

#define NOT_RECORDED UINT32_MAX

/* From here on, times are those that `perf record --off-cpu` gives its sums, so that they sort last. */
#define MADE_UP_TIMES (UINT64_MAX << 32)

typedef struct {
    const Event *event;
    uint16_t misc;
    uint32_t pid, tid, cpu; /* NOT_RECORDED where absent; other absent fields are zero or empty */
    uint64_t ip, time, address, period;
    Bytes counters; /* see perfdata/counters.h */
    Bytes call_chain, raw, branches;
    uint64_t register_abi;
    Bytes registers, stack; /* the user's; `stack` is the valid part of the dump */
    uint64_t interrupt_abi; /* these two are set only with PERF_SAMPLE_REGS_INTR */
    Bytes interrupt_registers;
    uint64_t weight, data_source, transaction, physical_address, cgroup, data_page_size, code_page_size;
} Sample;

enum { BRANCH_RECORD_SIZE = 24 };

/* Remembers the last id, since neighbouring samples mostly share it. Start with `{list}`. */
typedef struct {
    const EventList *list;
    const Event *last_event;
    uint64_t last_id;
} SampleReader;

/* Returns false for a sample that is damaged, or of no known event. */
bool sample_read(SampleReader *reader, const Record *record, Sample *sample);

/* The same for its time alone, which is faster. */
uint64_t sample_time(SampleReader *reader, const Record *record);

/* The event in the sample id that ends a kernel record other than a sample; else the first, if any. */
Event *record_event(const EventList *list, const Record *record);

typedef struct {
    uint64_t time, id;      /* 0 where absent */
    uint32_t pid, tid, cpu; /* NOT_RECORDED where absent */
} RecordOrigin;

/* All of that sample id. */
RecordOrigin record_origin(const EventList *list, const Record *record);

/* The time in the sample id that ends a kernel record other than a sample; 0 if there is none. */
uint64_t record_time(const EventList *list, const Record *record);
