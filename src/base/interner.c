#include "base/interner.h"

#include "base/exhaustion.h"
#include "base/memory.h"

enum { FIRST_CAPACITY = 32, LARGEST_CAPACITY = 1 << 30 };

static size_t slots_size(const Interner *interner)
{
    return 2 * (size_t)interner->capacity * sizeof(InternerSlot);
}

static size_t records_size(const Interner *interner)
{
    return (size_t)interner->capacity * interner->record_words * sizeof(uint64_t);
}

Interner interner_new(size_t key_words, size_t payload_bytes)
{
    return interner_sized(key_words, payload_bytes, 0);
}

Interner interner_sized(size_t key_words, size_t payload_bytes, size_t expected)
{
    Interner interner = {.capacity = FIRST_CAPACITY, .record_words = key_words + (payload_bytes + 7) / 8};
    while (interner.capacity < MIN(expected, LARGEST_CAPACITY))
        interner.capacity *= 2;
    interner.slots = table_memory_new(slots_size(&interner));
    interner.records = table_memory_new(records_size(&interner));
    return interner;
}

void interner_clear(Interner *interner)
{
    table_memory_free(interner->slots, slots_size(interner));
    table_memory_free(interner->records, records_size(interner));
    *interner = (Interner){0};
}

static void place(Interner *interner, InternerSlot slot)
{
    const uint32_t mask = 2 * interner->capacity - 1;
    uint32_t at = slot.hash & mask;
    while (interner->slots[at].id_plus_one)
        at = (at + 1) & mask;
    interner->slots[at] = slot;
}

static void grow(Interner *interner)
{
    const Interner old = *interner;
    if (old.capacity == LARGEST_CAPACITY)
        end_past_limit("distinct values in one table", LARGEST_CAPACITY);
    interner->capacity *= 2;
    interner->records = table_memory_grow(old.records, records_size(&old), records_size(interner));
    interner->slots = table_memory_new(slots_size(interner));
    for (size_t at = 0; at < 2 * (size_t)old.capacity; at++)
        if (old.slots[at].id_plus_one)
            place(interner, old.slots[at]);
    table_memory_free(old.slots, slots_size(&old));
}

uint32_t interner_add(Interner *interner, const uint64_t *key, size_t key_words, uint32_t hash)
{
    if (interner->is_frozen)
        return interner->count - 1;
    if (interner->count == interner->capacity)
        grow(interner);
    const uint32_t id = interner->count++;
    place(interner, (InternerSlot){hash, id + 1});
    uint64_t *record = interner_record(interner, id);
    for (size_t i = 0; i < key_words; i++)
        record[i] = key[i];
    return id;
}
