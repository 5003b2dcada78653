/* The columns that a listing can have. Each is one descriptor, and works in every view. */
#pragma once

#include "annotate/listing.h"

typedef enum { NEEDS_NOTHING, NEEDS_BRANCHES, NEEDS_CYCLES, NEEDS_TYPES } ColumnNeed;

struct ListingColumn {
    const char *name, *title;

    /* Appends the cell, safe for a terminal; nothing where the row has none. */
    void (*format)(GString *to, const Listing *listing, const ListingRow *row, uint32_t event);

    /* What it sorts by, from the least; NULL to sort by its text. */
    double (*number)(const Listing *listing, const ListingRow *row, uint32_t event);
    bool per_event, right_aligned;
    bool of_instructions; /* a listing of source alone has nothing in it */
    ColumnNeed need;
};

/* One column of a view. Those of costs stand once for each event. */
typedef struct {
    const ListingColumn *column;
    uint32_t event;
} ShownColumn;

/* It ends with a column that has no name. */
extern const ListingColumn listing_columns[];

/* A name may be cut short. Fails for one that is unknown, or that the recording has no data for. */
const ListingColumn *listing_column_find(const Annotation *annotation, const char *name, GError **error);

/* `names` is a list such as "self,bytes,code"; one that starts with + or -, such as "+bytes,-line", changes
 * the default, which NULL gives. `events` is an array of uint32_t. Returns an array of ShownColumn. */
GArray *listing_choose_columns(const Listing *listing, const char *names, const GArray *events,
                               GError **error);

/* Fails as `listing_choose_columns` would, for any listing of the annotation. */
bool listing_check_columns(const Annotation *annotation, const char *names, GError **error);

int listing_column_compare(const Listing *listing, const ListingColumn *column, uint32_t event,
                           const ListingRow *a, const ListingRow *b);

/* In the listing's unit, and nothing for no cost. `costs` may be NULL. */
void listing_append_cost(GString *to, const Listing *listing, const Cost *costs, uint32_t event);

/* A line's file and number, as in "a.c:9". */
void listing_append_reference(GString *to, const Listing *listing, const char *file, uint32_t line);

/* A line of source with its tabs expanded, or nothing if the text is not there. */
void listing_append_source(GString *to, const AnnotatedFile *file, uint32_t line);
