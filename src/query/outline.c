#include "query/outline.h"

#include "base/sort.h"

/* Every sort here is stable, so the one that is made last decides first. Keys are worked out in the order of
 * the rows in memory, and only then fetched in the order so far. */
typedef struct {
    const Table *table;
    uint32_t *rows;  /* those to be shown, by rising id */
    uint64_t *keys;  /* of each of those */
    SortItem *items; /* their values are indexes into both */
    uint32_t count;
} Sorting;

static const TableRow *row_at(const Sorting *sorting, uint32_t index)
{
    return table_row(sorting->table, sorting->rows[index]);
}

static void sort_by_keys(Sorting *sorting)
{
    if (!sorting->count ||
        !memcmp(sorting->keys, sorting->keys + 1, (sorting->count - 1) * sizeof *sorting->keys))
        return;
    for (uint32_t i = 0; i < sorting->count; i++)
        sorting->items[i].key = sorting->keys[sorting->items[i].value];
    sort_by_key(sorting->items, sorting->count);
}

static void sort_by_detail(Sorting *sorting, const ReportColumn *shown)
{
    const ValueSet *values = &sorting->table->report->rows->values[shown->index];
    for (uint32_t i = 0; i < sorting->count; i++) {
        const TableRow *row = row_at(sorting, i);
        const KeyValue value = value_set_get(values, table_value(sorting->table, row, shown->index));
        sorting->keys[i] = row->level == shown->level ? ~value.detail : 0;
    }
    sort_by_keys(sorting);
}

/* The values are those of all tables, of which this one may have few. */
static uint32_t *rank_values(const Sorting *sorting, const ReportColumn *column, uint32_t level)
{
    const ValueSet *values = &sorting->table->report->rows->values[column->index];
    g_autofree bool *is_wanted = g_new0(bool, values->values.count);
    for (uint32_t i = 0; i < sorting->count; i++)
        if (row_at(sorting, i)->level == level)
            is_wanted[table_value(sorting->table, row_at(sorting, i), column->index)] = true;
    return value_set_ranks(values, is_wanted);
}

static void sort_by_value(Sorting *sorting, const ReportColumn *column, bool breaks_ties)
{
    const Table *table = sorting->table;
    const ReportColumn *shown = columns_find(table->columns, column->key, NULL);
    if (!shown)
        return;
    const bool by_detail = breaks_ties && column->key->ties_by_detail;
    g_autofree uint32_t *ranks = rank_values(sorting, column, shown->level);
    for (uint32_t i = 0; i < sorting->count; i++) {
        const TableRow *row = row_at(sorting, i);
        const uint32_t rank = row->level == shown->level ? ranks[table_value(table, row, column->index)] : 0;
        sorting->keys[i] = column->key->descending || by_detail ? ~rank : rank;
    }
    sort_by_keys(sorting);
    if (by_detail)
        sort_by_detail(sorting, shown);
}

static void sort_by_member(Sorting *sorting, const ReportColumn *column, uint32_t member)
{
    for (uint32_t i = 0; i < sorting->count; i++) {
        uint64_t key = table_sum(sorting->table, row_at(sorting, i), member, column->index);
        /* Numbers that are not negative sort as their bits do. */
        if (column->field->form == FIELD_MEAN)
            memcpy(&key, &(double){table_number(sorting->table, row_at(sorting, i), column, member)},
                   sizeof key);
        sorting->keys[i] = ~key;
    }
    sort_by_keys(sorting);
}

static void sort_by_field(Sorting *sorting, const ReportColumn *column)
{
    const Table *table = sorting->table;
    if (column->field == children_field && table->has_graphs) {
        for (uint32_t i = 0; i < sorting->count; i++)
            sorting->keys[i] =
                table->report->query->callers_first ? ~row_at(sorting, i)->depth : row_at(sorting, i)->depth;
        sort_by_keys(sorting);
    }
    for (uint32_t member = table->group->count; member-- > 0;)
        if (member != table->lead)
            sort_by_member(sorting, column, member);
    sort_by_member(sorting, column, table->lead);
}

/* Puts each row after its parent, keeping siblings in their order or else reversing it. */
static Outline nest(const Sorting *sorting, bool reverses)
{
    const Table *table = sorting->table;
    const uint32_t top = table->rows.count;
    g_autofree uint32_t *first_child = g_new(uint32_t, top + 1), *next_sibling = g_new(uint32_t, top + 1);
    memset(first_child, 0xff, (top + 1) * sizeof *first_child);
    for (uint32_t i = sorting->count; i-- > 0;) {
        const uint32_t id = sorting->rows[sorting->items[reverses ? sorting->count - 1 - i : i].value];
        const uint32_t parent = MIN(table_row(table, id)->parent, top);
        next_sibling[id] = first_child[parent];
        first_child[parent] = id;
    }

    Outline outline = {g_new(OutlineEntry, sorting->count), 0};
    for (uint32_t id = first_child[top]; id != NO_ROW;) {
        const bool has_children = first_child[id] != NO_ROW;
        outline.entries[outline.count++] =
            (OutlineEntry){id, !has_children && !table_is_leaf(table, table_row(table, id))};
        while (!has_children && next_sibling[id] == NO_ROW && table_row(table, id)->parent != NO_ROW)
            id = table_row(table, id)->parent;
        id = has_children ? first_child[id] : next_sibling[id];
    }
    return outline;
}

/* A hierarchy of other events' keys has nothing to show. */
static bool has_rows(const Table *table)
{
    const Query *query = table->report->query;
    bool has_key = false;
    for (size_t i = 0; i < table->columns->len; i++)
        has_key |= g_array_index(table->columns, ReportColumn, i).key != NULL;
    return has_key || !query->options.hierarchy || !query->layout.keys->len;
}

static Outline arrange(const Table *table, const GArray *order, double limit, bool reverses)
{
    g_autofree SortItem *items = g_new(SortItem, table->rows.count + 1);
    g_autofree uint32_t *rows = g_new(uint32_t, table->rows.count + 1);
    g_autofree uint64_t *keys = g_new(uint64_t, table->rows.count + 1);
    Sorting sorting = {table, rows, keys, items, 0};
    const double base = (double)table_base(table, table->lead).period;
    for (uint32_t id = 0, count = has_rows(table) ? table->rows.count : 0; id < count; id++)
        if (100 * (double)table_cost(table, table_row(table, id)).period >= limit * base)
            rows[sorting.count++] = id;
    for (uint32_t i = 0; i < sorting.count; i++)
        items[i] = (SortItem){0, i};
    for (size_t i = order->len; i-- > 0;) {
        const ReportColumn *column = &g_array_index(order, ReportColumn, i);
        if (column->key)
            sort_by_value(&sorting, column, g_array_index(order, ReportColumn, 0).field);
        else
            sort_by_field(&sorting, column);
    }
    return nest(&sorting, reverses);
}

Outline outline_new(const Table *table, const GArray *order, double limit)
{
    return arrange(table, order, limit, false);
}

Outline outline_new_reversed(const Table *table, const GArray *order, double limit)
{
    return arrange(table, order, limit, true);
}

void outline_clear(Outline *outline)
{
    g_clear_pointer(&outline->entries, g_free);
}
