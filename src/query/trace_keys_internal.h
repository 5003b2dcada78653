/* What the `trace` key and the keys of single fields share. */
#pragma once

#include "base/parallel.h"
#include "profile/payloads.h"
#include "query/trace_keys.h"

typedef struct {
    const TraceFormat *format; /* NULL for an event without payloads that can be read */
    GArray *pieces;
} Tracepoint;

/* What one thread prints with. */
typedef struct {
    TracePrinter *printer;
    GString *text;
} TraceDesk;

struct TraceKeys {
    const EventList *events;
    uint32_t count;
    bool is_raw;
    TracingData *data;
    Tracepoint *tracepoints; /* one for each event */
    PayloadNeeds needs;
    Key output;
    GPtrArray *field_keys;
    TraceParser *parser;
    TraceDesk desks[MAX_JOBS]; /* each made on first use */
};

/* With an empty text. */
const TraceDesk *trace_keys_desk(TraceKeys *keys, const KeyScope *scope);

/* Has the loader keep these fields of an event's payloads. */
void trace_keys_need(TraceKeys *keys, uint32_t event, const TraceField *field, LoadNeeds *needs);
void trace_keys_need_span(TraceKeys *keys, uint32_t event, TraceSpan span, LoadNeeds *needs);

static inline Bytes payload_of(const KeyScope *scope, uint32_t context)
{
    return payload_bytes(GSIZE_TO_POINTER(profile_column(scope->profile, context, COLUMN_PAYLOAD)));
}
