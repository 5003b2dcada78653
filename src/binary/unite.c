/* Finds the binaries that several recordings have in common, and lets one of them stand in for the rest. */
#include "binary/binary_internal.h"

#include "base/sort.h"
#include "binary/running.h"

#include <inttypes.h>

static bool is_jit(const BinaryIdentity *identity)
{
    return identity->kind == BINARY_JIT_MAP || identity->kind == BINARY_JIT_DUMP;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Without a recorded build id, it is the file that was found which tells. */
static char *file_key(Binary *binary)
{
    const BinaryIdentity *identity = &binary->identity;
    const ElfImage *code = identity->build_id.size ? NULL : binary_code_image(binary);
    BuildId id = code ? code->build_id : identity->build_id;
    if (id.size) {
        id.size = BUILD_ID_MAX; /* as old versions of perf pad it */
        return g_strdup_printf("%d %s", identity->kind, build_id_hex(&id).text);
    }
    return code && code->file ? g_strdup_printf("file %ju %ju", (uintmax_t)code->file->status.st_dev,
                                                (uintmax_t)code->file->status.st_ino)
                              : NULL;
}

/* Equal for binaries that are the same code. NULL if that cannot be known. */
static char *unity_key(Binary *binary)
{
    const BinaryIdentity *own = &binary->identity;
    if (own->kind == BINARY_ELF || own->kind == BINARY_VDSO)
        return file_key(binary);
    if (own->kind == BINARY_LISTED && own->build_id.size)
        return file_key(binary);
    if (is_jit(own) || own->kind == BINARY_KERNEL_CODE)
        return g_strdup_printf("%d %s\n%s", own->kind, own->path, or_empty(own->symfs));
    /* A samples table asks for a kernel as of no part, and its offsets follow no other boot's. */
    if (!own->reference_address || !own->part)
        return NULL;
    if (own->build_id.size)
        return g_strdup_printf("%d %s %s", own->kind, build_id_hex(&own->build_id).text,
                               or_empty(own->reference_name));
    if (!own->kernel_release || !own->host)
        return NULL;
    return g_strdup_printf("%d %" PRIx64 " %" PRIx64 " %s\n%s\n%s\n%s", own->kind, own->reference_address,
                           own->mapped_size, own->path, or_empty(own->reference_name), own->kernel_release,
                           own->host);
}

static int compare_binaries(const void *left, const void *right)
{
    const BinaryIdentity *a = &(*(Binary *const *)left)->identity, *b = &(*(Binary *const *)right)->identity;
    const int orders[] = {
        g_strcmp0(b->kcore_dir, a->kcore_dir), !a->symfs - !b->symfs, strcmp(a->path, b->path),
        compare_numbers(a->reference_address, b->reference_address), compare_numbers(a->part, b->part)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

typedef enum { COPY_MISSING, COPY_STRIPPED, COPY_WITH_SYMBOLS, COPY_WHOLE } Worth;

static Worth worth_of(Binary *binary)
{
    if (binary->identity.kind == BINARY_KERNEL || binary->identity.kind == BINARY_MODULE)
        return binary_status(binary) == BINARY_FINE ? COPY_WHOLE : COPY_MISSING;
    if (binary->identity.kind != BINARY_ELF && binary->identity.kind != BINARY_VDSO)
        return COPY_WHOLE;
    const ElfImage *image = binary_debug_image(binary);
    if (!image)
        return COPY_MISSING;
    return image->has_dwarf ? COPY_WHOLE : image->has_symbol_table ? COPY_WITH_SYMBOLS : COPY_STRIPPED;
}

static void choose_best(const GPtrArray *alike)
{
    Binary *best = alike->pdata[0];
    Worth most = COPY_MISSING;
    for (size_t i = 0; i < alike->len && most != COPY_WHOLE; i++) {
        const Worth worth = worth_of(alike->pdata[i]);
        best = worth > most ? alike->pdata[i] : best;
        most = MAX(most, worth);
    }
    for (size_t i = 0; i < alike->len; i++)
        ((Binary *)alike->pdata[i])->stand_in = best;
}

/* A JIT file is named after a process id. If several hosts had that id, it can only be this host's. */
static void disown_other_hosts(BinaryStore *store, GPtrArray *alike)
{
    const char *host = ((const Binary *)alike->pdata[0])->identity.host;
    bool is_contested = false;
    for (size_t i = 1; i < alike->len; i++)
        is_contested |= g_strcmp0(((const Binary *)alike->pdata[i])->identity.host, host) != 0;
    for (size_t i = alike->len; is_contested && i-- > 0;) {
        Binary *binary = alike->pdata[i];
        if (binary->identity.host && may_be_this_host(&binary->identity))
            continue;
        BinaryIdentity disowned = binary->identity;
        disowned.is_superseded = true;
        binary->stand_in = binary_store_get(store, &disowned);
        g_ptr_array_remove_index(alike, i);
    }
}

void binaries_unite(BinaryStore *store, GPtrArray *binaries)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_sort(binaries, compare_binaries);
    for (size_t i = 0; i < binaries->len; i++) {
        g_autofree char *key = unity_key(binaries->pdata[i]);
        if (!key)
            continue;
        GPtrArray *alike = g_hash_table_lookup(groups, key);
        if (!alike)
            g_hash_table_insert(groups, g_steal_pointer(&key), alike = g_ptr_array_new());
        g_ptr_array_add(alike, binaries->pdata[i]);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, groups);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        GPtrArray *alike = value;
        if (is_jit(binary_identity(alike->pdata[0])))
            disown_other_hosts(store, alike);
        if (alike->len > 1)
            choose_best(alike);
    }
}
