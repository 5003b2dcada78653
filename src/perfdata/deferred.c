#include "perfdata/deferred.h"

#include <glib.h>

struct DeferredChains {
    GHashTable *by_cookie; /* the values belong to `distinct` */
    GHashTable *distinct;  /* a set of GBytes */
};

static void free_chain(void *chain)
{
    g_bytes_unref(chain);
}

DeferredChains *deferred_chains_new(void)
{
    DeferredChains *chains = g_new(DeferredChains, 1);
    chains->by_cookie = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    chains->distinct = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, free_chain, NULL);
    return chains;
}

void deferred_chains_free(DeferredChains *chains)
{
    if (!chains)
        return;
    g_hash_table_unref(chains->by_cookie);
    g_hash_table_unref(chains->distinct);
    g_free(chains);
}

/* GLib may hash only the low half, which is the processor's number. This keeps cookies distinct. */
static uint64_t key_of(uint64_t cookie)
{
    return cookie ^ (cookie >> 32) * 0x9e3779b1 % ((uint64_t)1 << 32);
}

void deferred_chains_add(DeferredChains *chains, Cursor body)
{
    const uint64_t key = key_of(cursor_u64(&body));
    const Bytes addresses = cursor_array(&body, cursor_u64(&body), sizeof(uint64_t));
    if (body.overrun)
        return;
    g_autoptr(GBytes) chain = g_bytes_new(addresses.data, addresses.size);
    GBytes *kept = g_hash_table_lookup(chains->distinct, chain);
    if (!kept) {
        kept = g_bytes_ref(chain);
        g_hash_table_add(chains->distinct, kept);
    }
    g_hash_table_insert(chains->by_cookie, g_memdup2(&key, sizeof key), kept);
}

Bytes deferred_chains_find(const DeferredChains *chains, uint64_t cookie)
{
    GBytes *chain = chains ? g_hash_table_lookup(chains->by_cookie, &(uint64_t){key_of(cookie)}) : NULL;
    return chain ? (Bytes){g_bytes_get_data(chain, NULL), g_bytes_get_size(chain)} : (Bytes){0};
}
