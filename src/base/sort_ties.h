/* Finishes a sort by key with a comparison, which is slower and so is made only where keys are equal. */
#pragma once

#include "base/sort.h"

#include <glib.h>

/* `items` must be in order of their keys. */
static inline void sort_ties(SortItem *items, size_t count, GCompareDataFunc compare, void *context)
{
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && items[end].key == items[start].key)
            end++;
        if (end - start > 1)
            g_qsort_with_data(items + start, (int)(end - start), sizeof *items, compare, context);
    }
}
