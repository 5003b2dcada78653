/* Sorting many items by a 64-bit number, several times faster than by comparison. */
#pragma once

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint64_t value; /* usually the item's index */
} SortItem;

static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Ascending and stable. */
void sort_by_key(SortItem *items, size_t count);

/* The same for an array of any records, by the 64-bit number at `offset` in each. */
void sort_records(GArray *records, size_t offset);

/* The index of the first sorted item whose key is not below `key`, or `count`. */
size_t first_key_from(const SortItem *items, size_t count, uint64_t key);
