/* A type's rows as a tree that folds and sorts, with the figures that stand beside each. */
#pragma once

#include "annotate/listing.h"
#include "annotate/type_listing.h"

typedef enum {
    FIGURE_COST,
    FIGURE_LOADS,
    FIGURE_STORES,
    FIGURE_LATENCY,
    FIGURE_SHARED,
    FIGURE_OFFSET,
    FIGURE_SIZE,
    FIGURE_TEXT,
} FigureKind;

typedef struct {
    FigureKind kind;
    uint32_t event; /* of a cost */
    CostUnit unit;
} FieldFigure;

/* Samples and periods give their share of the type. */
double type_percent(const TypeProfile *types, const SampledType *sampled, Cost cost, uint32_t event,
                    CostUnit unit);

/* A cost is a percentage unless its unit is samples or the period. The text has no figure. */
double field_figure(const TypeListing *listing, const FieldRow *row, FieldFigure figure);

/* Tells a row from the others, in any listing of its type. */
void *field_identity(const FieldRow *row);

/* The rows as an array of FieldRow pointers, without the members of those whose identity is in `closed`.
 * Members are sorted among themselves. */
GPtrArray *type_outline(const TypeListing *listing, FieldFigure order, GHashTable *closed);
