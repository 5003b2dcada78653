/* Gives each distinct key a dense id, in order of first sight. This is the hash table of the per-sample path.
 *
 * A key is a fixed number of 64-bit words. Each is stored in a record, followed by a payload that starts as
 * zeros and belongs to the caller. Records move when the table grows. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t hash;
    uint32_t id_plus_one;
} InternerSlot;

typedef struct {
    InternerSlot *slots;
    uint64_t *records;
    uint32_t count, capacity; /* there are twice `capacity` slots */
    uint32_t record_words;
    bool is_frozen; /* then any thread may use a copy, and every new key gets the last id */
} Interner;

Interner interner_new(size_t key_words, size_t payload_bytes);
/* With room for so many keys, which spares the growing. */
Interner interner_sized(size_t key_words, size_t payload_bytes, size_t expected);
void interner_clear(Interner *interner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Interner, interner_clear)

/* For `intern` alone. */
uint32_t interner_add(Interner *interner, const uint64_t *key, size_t key_words, uint32_t hash);

static inline void *interner_record(const Interner *interner, uint32_t id)
{
    return interner->records + (size_t)id * interner->record_words;
}

static inline uint64_t pack_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static inline uint32_t hash_words(const uint64_t *key, size_t key_words)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < key_words; i++)
        hash = hash_mix(hash, key[i]);
    return (uint32_t)((hash * 0xd6e8feb86659fd93) >> 32);
}

static inline uint32_t intern_hashed(Interner *interner, const uint64_t *key, size_t key_words, uint32_t hash)
{
    const uint32_t mask = 2 * interner->capacity - 1;
    for (uint32_t at = hash & mask; interner->slots[at].id_plus_one; at = (at + 1) & mask) {
        if (interner->slots[at].hash != hash)
            continue;
        const uint32_t id = interner->slots[at].id_plus_one - 1;
        const uint64_t *known = interner_record(interner, id);
        uint64_t difference = 0;
        for (size_t i = 0; i < key_words; i++)
            difference |= known[i] ^ key[i];
        if (!difference)
            return id;
    }
    return interner_add(interner, key, key_words, hash);
}

/* Returns the key's id, which equals the earlier `count` if the key is new. `key_words` is passed again so
 * that a constant unrolls the loops. */
static inline uint32_t intern(Interner *interner, const uint64_t *key, size_t key_words)
{
    return intern_hashed(interner, key, key_words, hash_words(key, key_words));
}

enum { INTERNED_AT_ONCE = 64 };

/* Interns up to INTERNED_AT_ONCE keys. In a table that outgrows the cache this is several times faster than
 * one by one, since the waits for memory overlap. */
static inline void intern_many(Interner *interner, const uint64_t *keys, size_t key_words, size_t count,
                               uint32_t *ids)
{
    const uint32_t mask = 2 * interner->capacity - 1;
    for (size_t i = 0; i < count; i++) {
        ids[i] = hash_words(keys + i * key_words, key_words);
        __builtin_prefetch(&interner->slots[ids[i] & mask]);
    }
    for (size_t i = 0; i < count; i++) {
        const InternerSlot first = interner->slots[ids[i] & mask],
                           second = interner->slots[(ids[i] + 1) & mask];
        const uint32_t id_plus_one = (first.hash == ids[i] ? first : second).id_plus_one;
        __builtin_prefetch(interner_record(interner, id_plus_one - !!id_plus_one));
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = intern_hashed(interner, keys + i * key_words, key_words, ids[i]);
}

/* Returns the key's record: the key, then the payload. */
static inline void *intern_record(Interner *interner, const uint64_t *key, size_t key_words)
{
    return interner_record(interner, intern(interner, key, key_words));
}
