#include "binary/source_cache.h"

#include "base/interner.h"

#include <pthread.h>

typedef struct {
    uint64_t address;
    SourceChain chain;
} Answer;

struct SourceCache {
    pthread_mutex_t lock;
    /* New answers enter the table only when it is next asked, which most commands never do. */
    GArray *recent;
    Interner answers;
    GPtrArray *blocks;
};

SourceCache *source_cache_new(void)
{
    SourceCache *cache = g_new(SourceCache, 1);
    *cache = (SourceCache){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .recent = g_array_new(false, false, sizeof(Answer)),
        .blocks = g_ptr_array_new_with_free_func(g_free),
    };
    return cache;
}

void source_cache_free(SourceCache *cache)
{
    if (cache->answers.slots)
        interner_clear(&cache->answers);
    g_array_unref(cache->recent);
    g_ptr_array_unref(cache->blocks);
    g_free(cache);
}

static void enter_recent(SourceCache *cache)
{
    if (!cache->answers.slots)
        cache->answers = interner_new(1, sizeof(SourceChain));
    for (size_t i = 0; i < cache->recent->len; i++) {
        const Answer *answer = &g_array_index(cache->recent, Answer, i);
        *(Answer *)intern_record(&cache->answers, &answer->address, 1) = *answer;
    }
    g_array_set_size(cache->recent, 0);
}

size_t source_cache_answer(SourceCache *cache, SortItem *items, size_t count, SourceRequest *requests)
{
    pthread_mutex_lock(&cache->lock);
    size_t left = count;
    if (cache->blocks->len) {
        enter_recent(cache);
        left = 0;
        for (size_t i = 0; i < count; i++) {
            const Answer *answer = intern_record(&cache->answers, &items[i].key, 1);
            if (answer->chain.frames)
                requests[items[i].value].chain = answer->chain;
            else
                items[left++] = items[i];
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return left;
}

void source_cache_add(SourceCache *cache, const SortItem *items, size_t count, const SourceRequest *requests,
                      SourceFrame *frames)
{
    pthread_mutex_lock(&cache->lock);
    g_ptr_array_add(cache->blocks, frames);
    const size_t start = cache->recent->len;
    g_array_set_size(cache->recent, (unsigned)(start + count));
    for (size_t i = 0; i < count; i++)
        g_array_index(cache->recent, Answer, start + i) =
            (Answer){items[i].key, requests[items[i].value].chain};
    pthread_mutex_unlock(&cache->lock);
}
