#include "profile/payloads.h"

#include "base/interner.h"
#include "perfdata/tracing_data.h"

#include <pthread.h>

enum { RECENT_PAYLOADS = 4096, WORD = sizeof(uint64_t) };

struct PayloadPool {
    GHashTable *payloads;
    pthread_mutex_t lock;
};

struct PayloadCutter {
    PayloadPool *pool;
    const PayloadNeeds *needs;
    Payload *scratch; /* its words are zeros between calls */
    const Payload *recent[RECENT_PAYLOADS];
};

static size_t words_in(size_t size)
{
    return (size + WORD - 1) / WORD;
}

static guint payload_hash(const void *payload)
{
    return ((const Payload *)payload)->hash;
}

static gboolean payloads_equal(const void *left, const void *right)
{
    const Payload *a = left, *b = right;
    return a->size == b->size && memcmp(a->words, b->words, a->size) == 0;
}

PayloadPool *payload_pool_new(void)
{
    PayloadPool *pool = g_new(PayloadPool, 1);
    *pool = (PayloadPool){g_hash_table_new_full(payload_hash, payloads_equal, g_free, NULL),
                          PTHREAD_MUTEX_INITIALIZER};
    return pool;
}

void payload_pool_free(PayloadPool *pool)
{
    if (pool)
        g_hash_table_unref(pool->payloads);
    g_free(pool);
}

const Payload *payload_pool_add(PayloadPool *pool, const Payload *payload)
{
    pthread_mutex_lock(&pool->lock);
    Payload *known = g_hash_table_lookup(pool->payloads, payload);
    if (!known) {
        known = g_memdup2(payload, sizeof(Payload) + words_in(payload->size) * WORD);
        g_hash_table_add(pool->payloads, known);
    }
    pthread_mutex_unlock(&pool->lock);
    return known;
}

PayloadCutter *payload_cutter_new(PayloadPool *pool, const PayloadNeeds *needs)
{
    PayloadCutter *cutter = g_new(PayloadCutter, 1);
    *cutter = (PayloadCutter){pool, needs, g_malloc0(sizeof(Payload) + MAX_PAYLOAD), {0}};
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
    memcpy((uint8_t *)payload->words + offset, part.data, part.size);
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
    payload->hash = hash_words(payload->words, words_in(payload->size)) + payload->size;
    const Payload **recent = &cutter->recent[payload->hash % RECENT_PAYLOADS];
    if (!*recent || !payloads_equal(*recent, payload))
        *recent = payload_pool_add(cutter->pool, payload);
    memset(payload->words, 0, payload->size);
    return *recent;
}
