/* A type as rows of fields with their costs. Every view shows one of these.
 *
 * A row counts the samples whose first byte lies in its range, so the members of a union may all count one.
 * A bit field counts those that cover any of its bytes. An array of structs has the fields of its first
 * element, with the costs of all elements. */
#pragma once

#include "annotate/data_types.h"

typedef enum {
    FIELD_PLAIN,
    FIELD_OPEN,   /* its members follow, one deeper, up to a FIELD_CLOSE */
    FIELD_CLOSE,  /* it has only a depth, as FIELD_CACHE_LINE has only that and an offset */
    FIELD_CLOSED, /* it has members, but the type is too large to show them */
    FIELD_HOLE,
    FIELD_CACHE_LINE,
    FIELD_FOLD, /* `folded` members without samples */
} FieldRowKind;

typedef struct {
    uint64_t offset; /* from the start of the row's parent, or of an element of it */
    const TypeHit *hit;
} PlacedHit;

typedef struct {
    FieldRowKind kind;
    uint32_t depth, folded;
    uint64_t offset, size;    /* from the start of the outermost type */
    const DataType *type;     /* for the kinds that are a field, or the type itself */
    const DataMember *member; /* NULL for the type itself */
    const PlacedHit *hits;
    uint32_t hit_count;
} FieldRow;

typedef struct {
    const TypeProfile *types;
    const SampledType *sampled;
    const uint32_t *events; /* the only ones whose samples it has */
    uint32_t event_count;
    GArray *rows; /* of FieldRow; the first is the type itself */
    GPtrArray *hit_arrays;
} TypeListing;

/* `events` must outlive it. With `folds`, a long type leaves out stretches without samples. */
TypeListing *type_listing_new(const TypeProfile *types, const SampledType *sampled, const uint32_t *events,
                              uint32_t event_count, bool folds);
void type_listing_free(TypeListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TypeListing, type_listing_free)

static inline const FieldRow *type_listing_row(const TypeListing *listing, size_t index)
{
    return &g_array_index(listing->rows, FieldRow, index);
}

Cost field_cost(const FieldRow *row, uint32_t event);
MemoryFigures field_memory(const FieldRow *row);

/* What stands in the column of fields, without its indent, and safe for a terminal: "int flags:3;". */
void field_append_text(GString *to, const TypeListing *listing, const FieldRow *row);
