#include "query/values.h"

#include "base/sort_ties.h"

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

/* The eight bytes of a text from `offset` on, as a number that sorts as they do. */
static uint64_t text_word(const char *text, size_t offset)
{
    uint64_t word = 0;
    memcpy(&word, text + offset, strnlen(text + offset, sizeof word));
    return GUINT64_FROM_BE(word);
}

typedef struct {
    uint32_t first, count;
    size_t offset; /* the texts agree up to here */
} TextRun;

/* A radix sort, a word at a time, reads each text far less often than comparisons would. */
static void sort_by_text(const ValueSet *set, SortItem *all, uint32_t total)
{
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(TextRun));
    for (g_array_append_vals(runs, &(TextRun){0, total, 0}, 1); runs->len;) {
        const TextRun run = g_array_index(runs, TextRun, runs->len - 1);
        g_array_set_size(runs, runs->len - 1);
        SortItem *items = all + run.first;
        for (uint32_t i = 0; i < run.count; i++)
            items[i].key = text_word(value_set_get(set, items[i].value).text, run.offset);
        sort_by_key(items, run.count);
        for (uint32_t start = 0, end = 0; start < run.count; start = end) {
            while (end < run.count && items[end].key == items[start].key)
                end++;
            const bool goes_on = items[start].key & UINT8_MAX;
            if (goes_on && end - start > 1)
                g_array_append_vals(
                    runs, &(TextRun){run.first + start, end - start, run.offset + sizeof(uint64_t)}, 1);
            else
                sort_ties(items + start, end - start, compare_items, (void *)set);
        }
    }
}

uint32_t *value_set_ranks(const ValueSet *set, const bool *is_wanted)
{
    /* Values without text can be very many. A radix sort spares them all comparisons but those of ties. */
    uint32_t count = 0;
    for (uint32_t id = 0; id < set->values.count; id++)
        count += is_wanted[id];
    g_autofree SortItem *items = g_new(SortItem, count);
    uint32_t by_number = 0, by_text = count;
    for (uint32_t id = 0; id < set->values.count; id++) {
        const KeyValue value = value_set_get(set, id);
        if (is_wanted[id])
            items[value.text && !set->key->sorts_by_number ? --by_text : by_number++] =
                (SortItem){value.number, id};
    }
    sort_by_key(items, by_number);
    sort_ties(items, by_number, compare_items, (void *)set);
    if (count > by_number)
        sort_by_text(set, items + by_number, count - by_number);

    uint32_t *ranks = g_new(uint32_t, set->values.count);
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
