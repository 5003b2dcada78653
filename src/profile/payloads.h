/* Tracepoint payloads, cut down to the fields that a command asked for.
 *
 * All other bytes become zeros, so samples that agree on those fields share one payload and merge. What is
 * kept stays at its offset, so the event's format still describes it. */
#pragma once

#include "base/text_pool.h"
#include "perfdata/sample.h"

typedef struct PayloadNeeds {
    GPtrArray **fields; /* for each event, the TraceFields to keep */
    bool swapped;
} PayloadNeeds;

/* What COLUMN_PAYLOAD points to. Equal payloads are one pointer. */
typedef struct {
    uint64_t size;
    uint8_t bytes[];
} Payload;

static inline Bytes payload_bytes(const Payload *payload)
{
    return payload ? (Bytes){payload->bytes, payload->size} : (Bytes){0};
}

/* Returns the pool's own copy. */
const Payload *payload_pool_add(TextPool *pool, const Payload *payload);

/* One thread's way into the pool. It takes one of the pool's locks only for payloads that it has not seen
 * lately. */
typedef struct PayloadCutter PayloadCutter;

PayloadCutter *payload_cutter_new(TextPool *pool, const PayloadNeeds *needs);
void payload_cutter_free(PayloadCutter *cutter);

/* NULL if no field of the sample's event is needed. */
const Payload *payload_cut(PayloadCutter *cutter, const Sample *sample);
