/* The distinct values that one key takes in a query. Rows refer to them by id, so that each value is compared
 * and formatted once, however many rows have it. */
#pragma once

#include "base/interner.h"
#include "query/keys.h"

enum { VALUE_WORDS = 3 };

typedef struct {
    const Key *key;
    Interner values;
} ValueSet;

static inline ValueSet value_set_new(const Key *key)
{
    return (ValueSet){key, interner_new(VALUE_WORDS, 0)};
}

static inline uint32_t value_set_add(ValueSet *set, KeyValue value)
{
    return intern(&set->values, (uint64_t[]){(uintptr_t)value.text, value.number, value.detail}, VALUE_WORDS);
}

static inline KeyValue value_set_get(const ValueSet *set, uint32_t id)
{
    const uint64_t *words = interner_record(&set->values, id);
    return (KeyValue){GSIZE_TO_POINTER(words[0]), words[1], words[2]};
}

/* Orders two values of a key that does not sort by number. */
int value_compare(KeyValue a, KeyValue b);

/* Returns each wanted value's place in the key's order, by id. Values that sort alike share a place. */
uint32_t *value_set_ranks(const ValueSet *set, const bool *is_wanted);

/* The value for JSON or CSV: without padding or marks, and not made safe for a terminal. It is in `scratch`.
 */
const char *value_as_data(GString *scratch, const ValueSet *set, uint32_t id, NameStyle names);
const char *key_value_as_data(GString *scratch, const Key *key, KeyValue value, NameStyle names);

/* Whether that text is a number below zero, which is then left in `number` unless that is NULL. */
bool value_is_negative(const Key *key, const char *text, gint64 *number);
