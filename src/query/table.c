#include "query/table.h"

#include "base/sort.h"

static uint32_t row_of(Table *table, uint32_t context_class, uint32_t frame_class)
{
    return intern(&table->rows, &(uint64_t){pack_pair(context_class, frame_class)}, 1);
}

void table_visit_chain(Table *table, const Chain *chain, GArray *shares)
{
    if (shares->len <= chain->depth)
        g_array_set_size(shares, chain->depth + 1);
    ChainShare *next = &g_array_index(shares, ChainShare, 0);
    const uint32_t visit = ++table->visits, last = chain->depth - 1;
    const uint32_t sampled = row_of(table, chain->context_class, chain->sampled_class);
    table_row(table, sampled)->last_visit = visit;
    *next++ = (ChainShare){sampled, chain->depth};
    for (uint32_t step = 0; table->options.children && step < chain->depth; step++) {
        const Label label =
            chain_label(table->chains, chain, table->options.callers_first ? step : last - step);
        const uint32_t id = row_of(table, chain->context_class, label.frame_class);
        if (table_row(table, id)->last_visit != visit)
            *next++ = (ChainShare){id, chain->depth - step};
        table_row(table, id)->last_visit = visit;
    }
    g_array_set_size(shares, next - &g_array_index(shares, ChainShare, 0));
}

static void add_chains(Table *table)
{
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(ChainShare));
    for (const Chain *chain = table->chains->chains; chain < table->chains->chains + table->chains->count;
         chain++) {
        table_visit_chain(table, chain, shares);
        cost_add(&table_row(table, g_array_index(shares, ChainShare, 0).row)->self, chain->cost);
        for (size_t i = 0; table->options.children && i < shares->len; i++) {
            const ChainShare share = g_array_index(shares, ChainShare, i);
            TableRow *row = table_row(table, share.row);
            cost_add(&row->children, chain->cost);
            row->depth = table->names ? MAX(row->depth, share.length) : 0;
        }
    }
}

static void add_sampled_frames(Table *table)
{
    const Grouping *grouping = table->grouping;
    const Profile *profile = grouping->profile;
    for (const ProfileRow *from = profile->rows; from < profile->rows + profile->row_count; from++) {
        if (profile_column(profile, from->context, COLUMN_EVENT) != table->options.event)
            continue;
        const uint32_t frame_class = grouping->class_of_frame[profile->nodes[from->stack].location];
        cost_add(
            &table_row(table, row_of(table, grouping->class_of_context[from->context], frame_class))->self,
            from->cost);
    }
}

/* Each sort is stable, so the last one decides first. */
static void sort_rows(Table *table)
{
    const uint32_t count = table->rows.count;
    g_autofree SortItem *items = g_new(SortItem, count);
    for (uint32_t i = 0; i < count; i++)
        items[i].value = i;
    for (size_t key = table->grouping->key_count; key-- > 0;) {
        g_autofree uint32_t *ranks = value_set_ranks(&table->grouping->values[key]);
        for (uint32_t i = 0; i < count; i++)
            items[i].key = ranks[table_value(table, table_row(table, items[i].value), key)];
        sort_by_key(items, count);
    }
    for (int pass = 0; pass < (table->options.children ? 3 : 1); pass++) {
        for (uint32_t i = 0; i < count; i++) {
            const TableRow *row = table_row(table, items[i].value);
            const uint64_t depth = table->options.callers_first ? ~row->depth : row->depth;
            items[i].key = (uint64_t[]){~row->self.period, depth, ~row->children.period}[pass];
        }
        sort_by_key(items, count);
    }
    table->order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        table->order[i] = items[i].value;
}

Table *table_new(const Grouping *grouping, const Grouping *names, const TableOptions *options)
{
    Table *table = g_new(Table, 1);
    *table = (Table){grouping, names, *options, grouping->profile->events[options->event].total,
                     .rows = interner_new(1, sizeof(TableRow) - sizeof(uint64_t))};
    if (options->children || names) {
        table->chains = chains_new(grouping, names, options->event);
        add_chains(table);
    } else {
        add_sampled_frames(table);
    }
    sort_rows(table);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    chains_free(table->chains);
    interner_clear(&table->rows);
    g_free(table->order);
    g_free(table);
}
