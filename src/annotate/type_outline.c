#include "annotate/type_outline.h"

#include "annotate/choice.h"

double type_percent(const TypeProfile *types, const SampledType *sampled, Cost cost, uint32_t event,
                    CostUnit unit)
{
    const bool is_global = unit == UNIT_GLOBAL_PERIOD || unit == UNIT_GLOBAL_HITS;
    const Cost base = (is_global ? types->bases : sampled->costs)[event];
    if (unit == UNIT_LOCAL_HITS || unit == UNIT_GLOBAL_HITS || unit == UNIT_SAMPLES)
        return 100 * (double)cost.samples / (double)MAX(base.samples, 1);
    return 100 * (double)cost.period / (double)MAX(base.period, 1);
}

double field_figure(const TypeListing *listing, const FieldRow *row, FieldFigure figure)
{
    if (figure.kind == FIGURE_COST) {
        const Cost cost = field_cost(row, figure.event);
        if (figure.unit == UNIT_SAMPLES || figure.unit == UNIT_PERIOD)
            return (double)(figure.unit == UNIT_SAMPLES ? cost.samples : cost.period);
        return type_percent(listing->types, listing->sampled, cost, figure.event, figure.unit);
    }
    const MemoryFigures memory = field_memory(row);
    if (figure.kind == FIGURE_LATENCY)
        return (double)memory.latency / (double)MAX(memory.weighed, 1);
    const uint64_t counts[] = {
        [FIGURE_LOADS] = memory.loads, [FIGURE_STORES] = memory.stores, [FIGURE_SHARED] = memory.shared,
        [FIGURE_OFFSET] = row->offset, [FIGURE_SIZE] = row->size,       [FIGURE_TEXT] = 0};
    return (double)counts[figure.kind];
}

void *field_identity(const FieldRow *row)
{
    const uint64_t mixer = 0x9e3779b97f4a7c15, what = row->type ? (uintptr_t)row->member : row->kind;
    return GSIZE_TO_POINTER((what * mixer + row->offset) * mixer + row->depth);
}

typedef struct {
    const TypeListing *listing;
    FieldFigure order;
    GHashTable *closed;
    GPtrArray *rows;
} Outliner;

static int compare_fields(const void *left, const void *right, void *context)
{
    const Outliner *outliner = context;
    const FieldRow *a = *(const FieldRow *const *)left, *b = *(const FieldRow *const *)right;
    if (outliner->order.kind == FIGURE_TEXT)
        return g_strcmp0(a->member ? a->member->name : NULL, b->member ? b->member->name : NULL);
    return compare_heat(field_figure(outliner->listing, a, outliner->order),
                        field_figure(outliner->listing, b, outliner->order));
}

static void add_rows(Outliner *outliner, const FieldRow *row)
{
    g_ptr_array_add(outliner->rows, (void *)row);
    if (row->kind != FIELD_OPEN || g_hash_table_contains(outliner->closed, field_identity(row)))
        return;
    const bool is_sorted = outliner->order.kind != FIGURE_OFFSET;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    const FieldRow *next = row + 1;
    for (; next->depth > row->depth; next++)
        if (next->depth == row->depth + 1 && next->kind != FIELD_CLOSE &&
            !(is_sorted && next->kind == FIELD_CACHE_LINE))
            g_ptr_array_add(members, (void *)next);
    if (is_sorted)
        g_ptr_array_sort_with_data(members, compare_fields, outliner);
    for (size_t i = 0; i < members->len; i++)
        add_rows(outliner, members->pdata[i]);
    g_ptr_array_add(outliner->rows, (void *)next);
}

GPtrArray *type_outline(const TypeListing *listing, FieldFigure order, GHashTable *closed)
{
    Outliner outliner = {listing, order, closed, g_ptr_array_new()};
    add_rows(&outliner, type_listing_row(listing, 0));
    return outliner.rows;
}
