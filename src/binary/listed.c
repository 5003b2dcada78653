#include "binary/binary_internal.h"

static guint hash_symbol(const void *key)
{
    const Symbol *symbol = key;
    return g_direct_hash(symbol->name) ^ (guint)symbol->start;
}

static gboolean symbols_equal(const void *left, const void *right)
{
    const Symbol *a = left, *b = right;
    return a->name == b->name && a->start == b->start;
}

const Symbol *binary_listed_symbol(Binary *binary, const char *name, uint64_t start)
{
    const Symbol wanted = {start, 0, text_pool_add(binary_store_texts(binary->store), name)};
    pthread_mutex_lock(&binary->listed_lock);
    if (!binary->listed)
        binary->listed = g_hash_table_new_full(hash_symbol, symbols_equal, g_free, NULL);
    Symbol *symbol = g_hash_table_lookup(binary->listed, &wanted);
    if (!symbol) {
        symbol = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(binary->listed, symbol);
    }
    pthread_mutex_unlock(&binary->listed_lock);
    return symbol;
}
