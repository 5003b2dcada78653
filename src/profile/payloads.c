#include "profile/payloads.h"

#include "base/byte_set.h"
#include "perfdata/tracing_data.h"

enum { RECENT_PAYLOADS = 4096 };

typedef struct {
    uint64_t hash;
    const Payload *payload;
} RecentPayload;

struct PayloadCutter {
    TextPool *pool;
    const PayloadNeeds *needs;
    Payload *scratch; /* its bytes are zeros between calls */
    RecentPayload recent[RECENT_PAYLOADS];
};

static size_t whole_size(const Payload *payload)
{
    return sizeof *payload + payload->size;
}

const Payload *payload_pool_add(TextPool *pool, const Payload *payload)
{
    return text_pool_add_bytes(pool, payload, whole_size(payload), hash_bytes(payload, whole_size(payload)));
}

PayloadCutter *payload_cutter_new(TextPool *pool, const PayloadNeeds *needs)
{
    PayloadCutter *cutter = g_new(PayloadCutter, 1);
    *cutter = (PayloadCutter){pool, needs, g_malloc0(sizeof(Payload) + MAX_PAYLOAD), {{0}}};
    return cutter;
}

void payload_cutter_free(PayloadCutter *cutter)
{
    if (cutter)
        g_free(cutter->scratch);
    g_free(cutter);
}

static void keep(Payload *payload, Bytes raw, Bytes part)
{
    if (!part.data)
        return;
    const size_t offset = part.data - raw.data;
    /* Most fields are numbers, and a copy of a known size needs no call. */
    if (part.size == sizeof(uint64_t))
        memcpy(payload->bytes + offset, part.data, sizeof(uint64_t));
    else
        memcpy(payload->bytes + offset, part.data, part.size);
    payload->size = MAX(payload->size, offset + part.size);
}

const Payload *payload_cut(PayloadCutter *cutter, const Sample *sample)
{
    const GPtrArray *fields = cutter->needs->fields[sample->event->index];
    if (!fields->len)
        return NULL;
    Payload *payload = cutter->scratch;
    payload->size = 0;
    for (size_t i = 0; i < fields->len; i++) {
        const TraceField *field = g_ptr_array_index(fields, i);
        keep(payload, sample->raw, trace_field_bytes(field, sample->raw, cutter->needs->swapped));
        if (field->kind == TRACE_DATA_LOC || field->kind == TRACE_REL_LOC) {
            const Cursor place = cursor_within(sample->raw, field->offset, field->size, false);
            keep(payload, sample->raw, (Bytes){place.at, cursor_left(&place)});
        }
    }
    const uint64_t hash = hash_bytes(payload, whole_size(payload));
    RecentPayload *recent = &cutter->recent[hash % RECENT_PAYLOADS];
    if (!recent->payload || recent->hash != hash || recent->payload->size != payload->size ||
        memcmp(recent->payload->bytes, payload->bytes, payload->size) != 0)
        *recent =
            (RecentPayload){hash, text_pool_add_bytes(cutter->pool, payload, whole_size(payload), hash)};
    memset(payload->bytes, 0, payload->size);
    return recent->payload;
}
