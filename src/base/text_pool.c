#include "base/text_pool.h"

#include "base/byte_set.h"

#include <pthread.h>

enum { SHARD_BITS = 6, SHARDS = 1 << SHARD_BITS };

/* Threads seldom meet at a lock, since the hash chooses one of many. */
typedef struct {
    pthread_mutex_t lock;
    ByteSet *texts; /* made on first use */
} Shard;

struct TextPool {
    Shard shards[SHARDS];
};

TextPool *text_pool_new(void)
{
    TextPool *pool = g_new(TextPool, 1);
    for (size_t i = 0; i < SHARDS; i++)
        pool->shards[i] = (Shard){.lock = PTHREAD_MUTEX_INITIALIZER};
    return pool;
}

void text_pool_free(TextPool *pool)
{
    for (size_t i = 0; i < SHARDS; i++)
        g_clear_pointer(&pool->shards[i].texts, byte_set_free);
    g_free(pool);
}

const void *text_pool_add_bytes(TextPool *pool, const void *bytes, size_t size, uint64_t hash)
{
    Shard *shard = &pool->shards[hash >> (64 - SHARD_BITS)];
    pthread_mutex_lock(&shard->lock);
    if (!shard->texts)
        shard->texts = byte_set_new();
    const void *kept = byte_set_add(shard->texts, bytes, size, hash);
    pthread_mutex_unlock(&shard->lock);
    return kept;
}

const char *text_pool_add(TextPool *pool, const char *text)
{
    const size_t length = strlen(text);
    return text_pool_add_bytes(pool, text, length, hash_bytes(text, length));
}
