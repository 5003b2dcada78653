#include "base/text_pool.h"

#include <glib.h>
#include <pthread.h>

struct TextPool {
    pthread_mutex_t lock;
    GStringChunk *texts;
};

TextPool *text_pool_new(void)
{
    TextPool *pool = g_new(TextPool, 1);
    *pool = (TextPool){PTHREAD_MUTEX_INITIALIZER, g_string_chunk_new(1 << 16)};
    return pool;
}

void text_pool_free(TextPool *pool)
{
    g_string_chunk_free(pool->texts);
    g_free(pool);
}

const char *text_pool_add(TextPool *pool, const char *text)
{
    pthread_mutex_lock(&pool->lock);
    const char *kept = g_string_chunk_insert_const(pool->texts, text);
    pthread_mutex_unlock(&pool->lock);
    return kept;
}
