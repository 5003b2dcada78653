#include "query/values.h"

#include "base/sort.h"

int value_compare(KeyValue a, KeyValue b)
{
    const int by_text = a.text == b.text ? 0 : g_strcmp0(a.text, b.text);
    if (by_text)
        return by_text;
    return a.number != b.number ? compare_numbers(a.number, b.number) : compare_numbers(a.detail, b.detail);
}

static int compare_items(const void *a, const void *b, void *set)
{
    return value_compare(value_set_get(set, ((const SortItem *)a)->value),
                         value_set_get(set, ((const SortItem *)b)->value));
}

uint32_t *value_set_ranks(const ValueSet *set)
{
    /* Values without text can be very many. A radix sort spares them all comparisons but those of ties. */
    const uint32_t count = set->values.count;
    g_autofree SortItem *items = g_new(SortItem, count);
    uint32_t by_number = 0, by_text = count;
    for (uint32_t id = 0; id < count; id++) {
        const KeyValue value = value_set_get(set, id);
        items[value.text && !set->key->sorts_by_number ? --by_text : by_number++] =
            (SortItem){value.number, id};
    }
    sort_by_key(items, by_number);
    for (uint32_t start = 0, end; start < count; start = end) {
        end = start < by_number ? start + 1 : count;
        while (end < by_number && items[end].key == items[start].key)
            end++;
        if (end - start > 1)
            g_qsort_with_data(items + start, (int)(end - start), sizeof *items, compare_items, (void *)set);
    }

    uint32_t *ranks = g_new(uint32_t, count);
    for (uint32_t i = 0, rank = 0; i < count; i++) {
        rank +=
            i && (items[i - 1].key != items[i].key || compare_items(&items[i - 1], &items[i], (void *)set));
        ranks[items[i].value] = rank;
    }
    return ranks;
}

const char *value_as_data(GString *scratch, const ValueSet *set, uint32_t id, NameStyle names)
{
    return key_value_as_data(scratch, set->key, value_set_get(set, id), names);
}

const char *key_value_as_data(GString *scratch, const Key *key, KeyValue value, NameStyle names)
{
    const size_t mark = strlen("[k] ");
    key->format(g_string_truncate(scratch, 0), key, value, names);
    const bool is_marked = key->has_mark && scratch->len > mark && scratch->str[0] == '[';
    return g_strstrip(scratch->str + (is_marked ? mark : 0));
}

bool value_is_negative(const Key *key, const char *text, gint64 *number)
{
    return key->is_number && *text == '-' && g_ascii_string_to_signed(text, 10, G_MININT64, -1, number, NULL);
}
