#include "binary/store.h"

#include "binary/binary_internal.h"
#include "binary/folder_index.h"
#include "binary/servers.h"

#include <pthread.h>

struct BinaryStore {
    BinarySearch search;
    pthread_mutex_t lock;
    GHashTable *binaries; /* by their own identities */
    GPtrArray *kernels;
    TextPool *texts;
    uint64_t round;
    bool is_united;
};

static guint hash_identity(const void *key)
{
    const BinaryIdentity *identity = key;
    const guint origin = identity->symfs ? g_str_hash(identity->symfs) : 0;
    return g_str_hash(identity->path) ^ origin ^ (guint)(identity->reference_address >> 12) ^
           (identity->build_id.size ? load_u32(identity->build_id.bytes, false) : identity->part);
}

static bool files_equal(const BinaryIdentity *a, const BinaryIdentity *b)
{
    return a->build_id.size ||
           (memcmp(&a->file, &b->file, sizeof a->file) == 0 && a->recording_time == b->recording_time &&
            a->is_superseded == b->is_superseded && a->part == b->part);
}

static gboolean identities_equal(const void *left, const void *right)
{
    const BinaryIdentity *a = left, *b = right;
    return a->kind == b->kind && g_str_equal(a->path, b->path) &&
           build_id_equal(&a->build_id, &b->build_id) && a->reference_address == b->reference_address &&
           g_strcmp0(a->reference_name, b->reference_name) == 0 &&
           g_strcmp0(a->kernel_release, b->kernel_release) == 0 &&
           g_strcmp0(a->kcore_dir, b->kcore_dir) == 0 && g_strcmp0(a->symfs, b->symfs) == 0 &&
           files_equal(a, b);
}

static void free_binary(void *binary)
{
    binary_free(binary);
}

BinaryStore *binary_store_new(const BinarySearch *search)
{
    elf_version(EV_CURRENT);
    BinaryStore *store = g_new(BinaryStore, 1);
    *store = (BinaryStore){
        .search = {.symfs = search->symfs && *search->symfs ? g_strdup(search->symfs) : NULL,
                   .kallsyms = g_strdup(search->kallsyms),
                   .vmlinux = g_strdup(search->vmlinux),
                   .cache = g_strdup(search->cache),
                   .ignores_vmlinux = search->ignores_vmlinux,
                   .source_prefix = g_strdup(search->source_prefix),
                   .source_prefix_strip = search->source_prefix_strip,
                   .keeps_generated_lines = search->keeps_generated_lines,
                   .index = folder_index_new(search->folders),
                   .servers = servers_new()},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .binaries = g_hash_table_new_full(hash_identity, identities_equal, NULL, free_binary),
        .kernels = g_ptr_array_new(),
        .texts = text_pool_new(),
    };
    return store;
}

void binary_store_free(BinaryStore *store)
{
    if (!store)
        return;
    g_hash_table_unref(store->binaries);
    g_ptr_array_unref(store->kernels);
    g_free((char *)store->search.symfs);
    g_free((char *)store->search.kallsyms);
    g_free((char *)store->search.vmlinux);
    g_free((char *)store->search.cache);
    g_free((char *)store->search.source_prefix);
    folder_index_free(store->search.index);
    servers_free(store->search.servers);
    text_pool_free(store->texts);
    g_free(store);
}

void binary_store_set_progress(BinaryStore *store, Progress progress)
{
    servers_set_progress(store->search.servers, progress);
}

Binary *binary_store_get(BinaryStore *store, const BinaryIdentity *identity)
{
    pthread_mutex_lock(&store->lock);
    Binary *binary = g_hash_table_lookup(store->binaries, identity);
    if (!binary) {
        binary = binary_new(store, &store->search, identity);
        binary->first_round = store->round;
        g_hash_table_insert(store->binaries, (void *)binary_identity(binary), binary);
        if (identity->kind == BINARY_KERNEL)
            g_ptr_array_add(store->kernels, binary);
    }
    binary->last_round = store->round;
    pthread_mutex_unlock(&store->lock);
    return binary->stand_in ? binary->stand_in : binary;
}

void binary_store_unite(BinaryStore *store)
{
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, store->binaries);
    for (void *binary; g_hash_table_iter_next(&iterator, NULL, &binary);)
        g_ptr_array_add(binaries, binary);
    binaries_unite(store, binaries);
    store->is_united = true;
}

bool binary_store_is_united(const BinaryStore *store)
{
    return store->is_united;
}

uint64_t binary_store_begin_round(BinaryStore *store)
{
    return ++store->round;
}

static gboolean is_unused(void *identity, void *value, void *context)
{
    const Binary *binary = value;
    const GArray *rounds = context;
    for (size_t i = 0; i < rounds->len; i++) {
        const uint64_t round = g_array_index(rounds, uint64_t, i);
        if (binary->first_round <= round && round <= binary->last_round)
            return false;
    }
    return !binary->kernel; /* its modules point into it */
}

void binary_store_keep_rounds(BinaryStore *store, const GArray *rounds)
{
    g_hash_table_foreach_remove(store->binaries, is_unused, (void *)rounds);
}

TextPool *binary_store_texts(BinaryStore *store)
{
    return store->texts;
}

Binary *binary_store_kernel(BinaryStore *store, size_t index)
{
    pthread_mutex_lock(&store->lock);
    Binary *kernel = index < store->kernels->len ? store->kernels->pdata[index] : NULL;
    pthread_mutex_unlock(&store->lock);
    return kernel;
}
