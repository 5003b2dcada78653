#include "base/byte_set.h"

enum { WORD = sizeof(uint64_t), FIRST_BLOCK = 128, LARGEST_BLOCK = 64 << 10 };

/* Runs of one hash and size have their own numbers, from 0 on. */
typedef struct {
    uint64_t hash, size_and_number;
    const void *bytes;
} Entry;

struct ByteSet {
    Interner entries;
    GPtrArray *blocks;
    uint8_t *next;
    size_t room, block_size;
};

ByteSet *byte_set_new(void)
{
    const ByteSet set = {interner_new(2, sizeof(void *)), g_ptr_array_new_with_free_func(g_free),
                         .block_size = FIRST_BLOCK};
    return g_memdup2(&set, sizeof set);
}

void byte_set_free(ByteSet *set)
{
    interner_clear(&set->entries);
    g_ptr_array_unref(set->blocks);
    g_free(set);
}

uint64_t hash_bytes(const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t hash = size, word = 0;
    for (; size >= WORD; at += WORD, size -= WORD) {
        memcpy(&word, at, WORD);
        hash = hash_mix(hash, word);
    }
    while (size)
        word = word << 8 | at[--size];
    return hash_mix(hash, word);
}

static const void *keep(ByteSet *set, const void *bytes, size_t size)
{
    const size_t needed = (size / WORD + 1) * WORD;
    if (needed > set->room) {
        set->block_size = MIN(2 * set->block_size, LARGEST_BLOCK);
        set->room = MAX(needed, set->block_size);
        set->next = g_malloc(set->room);
        g_ptr_array_add(set->blocks, set->next);
    }
    uint8_t *copy = set->next;
    memset(copy + needed - WORD, 0, WORD);
    set->next += needed;
    set->room -= needed;
    return memcpy(copy, bytes, size);
}

const void *byte_set_add(ByteSet *set, const void *bytes, size_t size, uint64_t hash)
{
    for (uint32_t number = 0;; number++) {
        Entry *entry = intern_record(&set->entries, (uint64_t[]){hash, pack_pair(size, number)}, 2);
        if (!entry->bytes)
            return entry->bytes = keep(set, bytes, size);
        if (memcmp(entry->bytes, bytes, size) == 0)
            return entry->bytes;
    }
}
