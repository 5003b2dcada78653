/* A subject as rows and columns: laid out, folded or sorted, with arrows for its jumps. Every view shows one
 * of these. */
#pragma once

#include "annotate/annotation.h"

typedef enum { LAYOUT_MIXED, LAYOUT_ASSEMBLY, LAYOUT_SOURCE } ListingLayout;

typedef enum {
    ROW_INSTRUCTION,
    ROW_CALLEE, /* of the instruction above it */
    ROW_LINE,
    ROW_HEADING, /* a source file's path, or a cold part's name */
    ROW_FOLD,    /* cold rows that are left out */
    ROW_UNPLACED,
} ListingRowKind;

enum { ARROW_LANES = 5 };
enum { ARROW_UP = 1, ARROW_DOWN = 2, ARROW_RIGHT = 4 }; /* which sides of its cell a lane's line reaches */

typedef struct ListingRow {
    ListingRowKind kind;
    const Cost *self, *inclusive; /* either may be NULL */
    const AnnotatedInstruction
        *instruction; /* for a line, its first below it or else its hottest; may be NULL */
    const Callee *callee;
    const AnnotatedFile *file;
    uint32_t number;  /* of a line; for a fold, how many instructions or lines it holds */
    uint32_t depth;   /* how deep a line is inlined */
    const char *text; /* a heading; for a line, the inlined function that it enters, if any, not demangled */
    uint8_t lanes[ARROW_LANES];    /* from the outermost */
    const struct ListingRow *held; /* what a fold stands for */
    uint32_t held_count;
} ListingRow;

typedef enum {
    UNIT_LOCAL_PERIOD,
    UNIT_GLOBAL_PERIOD,
    UNIT_LOCAL_HITS,
    UNIT_GLOBAL_HITS,
    UNIT_SAMPLES,
    UNIT_PERIOD
} CostUnit;

typedef struct ListingColumn ListingColumn; /* annotate/columns.h */

typedef struct {
    ListingLayout layout;
    bool folds;
    uint32_t lead_in;          /* how many lines of source to show above a function's first that has code */
    const ListingColumn *sort; /* NULL for the order of the code */
    uint32_t sort_event;
    CostUnit unit;
    bool unit_is_default;
    bool full_paths, unicode;
    bool omits_cycle_range;
    NameStyle names;
    GHashTable *unfolded; /* a set for `listing_unfold`, or NULL */
} ListingOptions;

typedef struct {
    const Annotation *annotation;
    const Subject *subject;
    ListingOptions options; /* with the layout that could be had */
    ListingRow *rows;
    uint32_t count;
    unsigned lanes_used;
    GPtrArray *fold_costs;
    GArray *unfolded_rows;
} Listing;

Listing *listing_new(const Annotation *annotation, const Subject *subject, const ListingOptions *options);
void listing_free(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_free)

/* Notes that a folded row, or all that a fold holds, is to be shown by later listings with this set. */
void listing_unfold(const Listing *listing, const ListingRow *row, GHashTable *unfolded);

/* Tells lines apart, in any listing. It is never 0. */
static inline uint64_t listing_line_key(const char *file, uint32_t line)
{
    return (uint64_t)(g_str_hash(file) | 1) << 32 | line;
}

/* The kind of row that costs add up over. */
static inline ListingRowKind listing_counted_kind(const Listing *listing)
{
    return listing->options.layout == LAYOUT_SOURCE ? ROW_LINE : ROW_INSTRUCTION;
}

/* The largest share of the subject's cost that the row has of any event, from 0 to 1. */
double listing_heat(const Listing *listing, const ListingRow *row);

/* Whether a row with costs has, or may have, a call. */
bool listing_row_calls(const Listing *listing, const ListingRow *row);

/* Whether the row has a call whose cost is not all known: there are no stacks, most are incomplete,
 * or much cost is unplaced. */
bool listing_may_cost_more(const Listing *listing, const ListingRow *row, uint32_t event);

/* Whether the row has, or may have, enough cost to be worth a look, or an IPC. */
bool listing_is_hot(const Listing *listing, const ListingRow *row);

/* The subject's lines with at least `least_heat`, as an array of ListingRow, hottest first. */
GArray *listing_hottest_lines(const Listing *listing, double least_heat);
