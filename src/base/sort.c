#include "base/sort.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 48 };

static void insertion_sort(SortItem *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const SortItem item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void sort_by_digit(const SortItem *from, SortItem *to, size_t count, unsigned shift)
{
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        next[from[i].key >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
        const size_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[next[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
}

void sort_by_key(SortItem *items, size_t count)
{
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i].key ^ items[0].key;
        sorted &= items[i - 1].key <= items[i].key;
    }
    if (sorted)
        return;
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }

    SortItem *spare = table_memory_new(count * sizeof *items), *from = items, *to = spare;
    while (varying) {
        const unsigned shift = __builtin_ctzll(varying);
        sort_by_digit(from, to, count, shift);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        SortItem *result = to;
        to = from;
        from = result;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    table_memory_free(spare, count * sizeof *items);
}

void sort_records(GArray *records, size_t offset)
{
    const size_t size = g_array_get_element_size(records), count = records->len;
    SortItem *order = table_memory_new(count * sizeof *order);
    for (size_t i = 0; i < count; i++) {
        memcpy(&order[i].key, records->data + i * size + offset, sizeof order[i].key);
        order[i].value = i;
    }
    sort_by_key(order, count);
    /* Each cycle of the permutation turns in place, since fresh memory costs more than the moves. */
    g_autofree void *held = g_malloc(size);
    for (size_t first = 0; first < count; first++) {
        if (order[first].value == first)
            continue;
        memcpy(held, records->data + first * size, size);
        for (size_t to = first, from; (from = order[to].value) != to; to = from) {
            memcpy(records->data + to * size, from == first ? held : records->data + from * size, size);
            order[to].value = to;
        }
    }
    table_memory_free(order, count * sizeof *order);
}

size_t first_key_from(const SortItem *items, size_t count, uint64_t key)
{
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
