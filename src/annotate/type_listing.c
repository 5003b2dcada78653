#include "annotate/type_listing.h"

#include "base/interner.h"
#include "base/sort.h"
#include "base/text.h"
#include "query/field_names.h"

enum {
    SHORT_TYPE = 150,    /* fields; no more than these are all shown */
    LARGE_TYPE = 5000,   /* beyond these, members without samples stay closed even without folding */
    MAX_OPENED = 100000, /* rows */
    MAX_REPEATS = 8,     /* of one type at one offset; unions of unions have exponentially many paths */
    LEAST_FOLDED = 4,
    WIDEST_ACCESS = 64,
};

typedef struct {
    const PlacedHit *items; /* by offset */
    uint32_t count;
} Hits;

typedef struct {
    TypeListing *listing;
    bool folds, opens_cold;
    Interner opened; /* (id, offset), and how often it was opened there */
    uint64_t line;   /* the cache line that the rows have reached */
} Layout;

static const DataType *innermost_element(const DataType *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

static uint32_t count_members(const DataType *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION ? type->member_count : 0;
}

/* It stops soon after `limit`. */
static void count_fields(const DataType *type, size_t limit, size_t *count)
{
    for (uint32_t i = 0; i < count_members(type) && *count <= limit; i++) {
        ++*count;
        count_fields(innermost_element(type->members[i].type), limit, count);
    }
}

static int compare_hits(const void *left, const void *right)
{
    const PlacedHit *a = left, *b = right;
    const int order = compare_numbers(a->offset, b->offset);
    return order ? order : compare_numbers(a->hit->code->offset, b->hit->code->offset);
}

static Hits keep_hits(Layout *layout, GArray *hits)
{
    g_array_sort(hits, compare_hits);
    g_ptr_array_add(layout->listing->hit_arrays, hits);
    return (Hits){(void *)hits->data, hits->len};
}

static GArray *new_hits(void)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(PlacedHit), 1);
}

static Hits hits_between(Hits hits, uint64_t start, uint64_t end)
{
    uint32_t low = 0;
    for (uint32_t high = hits.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (hits.items[middle].offset < start)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t past = low;
    while (past < hits.count && hits.items[past].offset < end)
        past++;
    return (Hits){hits.items + low, past - low};
}

static Hits hits_of_member(Layout *layout, Hits hits, const DataType *type, const DataMember *member)
{
    const uint64_t start = member->offset;
    const uint64_t end = member_holds(type, member, start + member->size) ? UINT64_MAX : start + member->size;
    if (!member->bit_size)
        return hits_between(hits, start, end);
    const Hits near = hits_between(hits, start - MIN(start, WIDEST_ACCESS), end);
    GArray *covering = new_hits();
    for (const PlacedHit *hit = near.items; hit < near.items + near.count; hit++)
        if (hit->offset + MAX(hit->hit->access.size, 1) > start)
            g_array_append_vals(covering, hit, 1);
    return keep_hits(layout, covering);
}

/* Makes a row's hits count from its own start, or from that of the element that each is in. */
static Hits hits_within(Layout *layout, const FieldRow *row)
{
    const uint64_t stride = row->type->kind == TYPE_ARRAY ? innermost_element(row->type)->size : 0;
    GArray *hits = new_hits();
    for (uint32_t i = 0; i < row->hit_count; i++) {
        PlacedHit hit = row->hits[i];
        hit.offset -= row->member ? row->member->offset : 0;
        hit.offset = stride ? hit.offset % stride : hit.offset;
        g_array_append_val(hits, hit);
    }
    return keep_hits(layout, hits);
}

static void add_row(Layout *layout, FieldRow row)
{
    GArray *rows = layout->listing->rows;
    const uint32_t line_size = layout->listing->types->line_size;
    if (row.kind != FIELD_CLOSE && row.kind != FIELD_FOLD && row.offset / line_size > layout->line) {
        layout->line = row.offset / line_size;
        const FieldRow boundary = {FIELD_CACHE_LINE, row.depth, .offset = layout->line * line_size};
        g_array_append_val(rows, boundary);
    }
    g_array_append_val(rows, row);
}

static void add_hole(Layout *layout, const FieldRow *parent, Hits hits, uint64_t start, uint64_t end)
{
    if (start >= end)
        return;
    const Hits inside = hits_between(hits, start, end);
    add_row(layout, (FieldRow){FIELD_HOLE, parent->depth + 1, .offset = parent->offset + start,
                               .size = end - start, .hits = inside.items, .hit_count = inside.count});
}

/* How many members from `first` on have no samples. `end` is raised to where they end. */
static uint32_t count_cold(Layout *layout, Hits hits, const DataType *type, uint32_t first, uint64_t *end)
{
    uint32_t past = first;
    for (; past < type->member_count; past++) {
        const DataMember *member = &type->members[past];
        if (hits_of_member(layout, hits, type, member).count ||
            (past > first && hits_between(hits, *end, member->offset).count))
            break;
        *end = MAX(*end, member->offset + member->size);
    }
    return past - first;
}

static bool may_open(Layout *layout, const FieldRow *row, const DataType *type)
{
    if (layout->opens_cold)
        return true;
    if (!row->hit_count || layout->listing->rows->len >= MAX_OPENED)
        return false;
    uint64_t *record = intern_record(&layout->opened, (uint64_t[]){type->id, row->offset}, 2);
    return record[2]++ < MAX_REPEATS;
}

static void add_field(Layout *layout, FieldRow row)
{
    const DataType *type = innermost_element(row.type);
    row.kind = !count_members(type) ? FIELD_PLAIN : may_open(layout, &row, type) ? FIELD_OPEN : FIELD_CLOSED;
    add_row(layout, row);
    if (row.kind != FIELD_OPEN)
        return;
    const Hits hits = hits_within(layout, &row);
    uint64_t end = 0;
    for (uint32_t i = 0; i < type->member_count;) {
        const DataMember *member = &type->members[i];
        add_hole(layout, &row, hits, end, member->offset);
        uint64_t cold_end = member->offset;
        const uint32_t cold = layout->folds ? count_cold(layout, hits, type, i, &cold_end) : 0;
        FieldRow inner = {.depth = row.depth + 1, .offset = row.offset + member->offset};
        if (cold >= LEAST_FOLDED) {
            add_row(layout, (FieldRow){FIELD_FOLD, inner.depth, cold, inner.offset,
                                       .size = cold_end - member->offset});
            i += cold;
        } else {
            const Hits own = hits_of_member(layout, hits, type, member);
            add_field(layout, (FieldRow){FIELD_PLAIN, inner.depth, 0, inner.offset, member->size,
                                         member->type, member, own.items, own.count});
            i++;
        }
        end = MAX(end, cold >= LEAST_FOLDED ? cold_end : member->offset + member->size);
    }
    /* What follows a base class's members may be those of the class derived from it. */
    if (!type->is_incomplete && !(row.member && (row.member->is_base || row.member->is_variant)))
        add_hole(layout, &row, hits, end, type->size);
    add_row(layout, (FieldRow){FIELD_CLOSE, .depth = row.depth});
}

TypeListing *type_listing_new(const TypeProfile *types, const SampledType *sampled, const uint32_t *events,
                              uint32_t event_count, bool folds)
{
    TypeListing *listing = g_new(TypeListing, 1);
    *listing = (TypeListing){types,
                             sampled,
                             events,
                             event_count,
                             g_array_new(FALSE, FALSE, sizeof(FieldRow)),
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    const size_t limit = folds ? SHORT_TYPE : LARGE_TYPE;
    size_t fields = 0;
    count_fields(innermost_element(sampled->type), limit, &fields);
    Layout layout = {listing, .folds = folds && fields > limit, .opens_cold = fields <= limit,
                     .opened = interner_new(2, sizeof(uint64_t))};

    GArray *chosen = new_hits();
    for (size_t i = 0; i < sampled->hits->len; i++) {
        const TypeHit *hit = &g_array_index(sampled->hits, TypeHit, i);
        for (uint32_t event = 0; event < event_count; event++)
            if (events[event] == hit->event)
                g_array_append_vals(chosen, (&(PlacedHit){hit->access.offset, hit}), 1);
    }
    const Hits hits = keep_hits(&layout, chosen);
    add_field(&layout, (FieldRow){.size = sampled->type->size,
                                  .type = sampled->type,
                                  .hits = hits.items,
                                  .hit_count = hits.count});
    interner_clear(&layout.opened);
    return listing;
}

void type_listing_free(TypeListing *listing)
{
    if (!listing)
        return;
    g_array_unref(listing->rows);
    g_ptr_array_unref(listing->hit_arrays);
    g_free(listing);
}

Cost field_cost(const FieldRow *row, uint32_t event)
{
    Cost sum = {0};
    for (uint32_t i = 0; i < row->hit_count; i++)
        if (row->hits[i].hit->event == event)
            cost_add(&sum, row->hits[i].hit->cost);
    return sum;
}

MemoryFigures field_memory(const FieldRow *row)
{
    MemoryFigures sum = {0};
    for (uint32_t i = 0; i < row->hit_count; i++)
        memory_figures_add(&sum, &row->hits[i].hit->memory);
    return sum;
}

static void append_declaration(GString *to, const FieldRow *row)
{
    const DataMember *member = row->member;
    text_append_printable(to, row->type->name);
    if (member && member->name) {
        g_string_append(to, row->type->is_anonymous ? " (anonymous)" : "");
        text_append_printable(g_string_append(to, g_str_has_suffix(row->type->name, " *") ? "" : " "),
                              member->name);
    }
    if (member && member->bit_size)
        text_append_decimal(g_string_append_c(to, ':'), member->bit_size);
    g_string_append(to, row->kind == FIELD_OPEN ? " {" : row->kind == FIELD_CLOSED ? " {...};" : ";");
    if (member && member->bit_size)
        g_string_append_printf(to, " /* from bit %u */", member->bit_offset);
    else if (member && member->is_base)
        g_string_append(to, " /* base class */");
}

void field_append_text(GString *to, const TypeListing *listing, const FieldRow *row)
{
    if (row->type)
        append_declaration(to, row);
    else if (row->kind == FIELD_CLOSE)
        g_string_append(to, "};");
    else if (row->kind == FIELD_HOLE)
        g_string_append(to, "/* hole */");
    else if (row->kind == FIELD_FOLD)
        g_string_append_printf(to, "/* %u fields without samples */", row->folded);
    else
        g_string_append_printf(to,
                               "/* cache line %" G_GUINT64_FORMAT ", from offset %" G_GUINT64_FORMAT " */",
                               row->offset / listing->types->line_size, row->offset);
}
