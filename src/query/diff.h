/* Two profiles compared: rows matched by the texts of their keys, with each change weighed against noise.
 *
 * A side may combine several recordings, its *runs*. A Cost here is the sum over them; `diff_amount` gives
 * what is compared, the cost of one run. docs/diff.md has the method. */
#pragma once

#include "query/explorer.h"
#include "query/significance.h"

#define DIFF_KEYS "dso,symbol" /* the default: commands and threads seldom keep their names and numbers */

typedef enum { DIFF_SELF, DIFF_INCLUSIVE, MEASURES } Measure;

typedef struct {
    const char *event; /* as query/event_choice.h reads it; NULL for the first that both sides have */
    NameStyle names;
    bool by_share; /* compare shares of each side's total, and not costs */
} DiffOptions;

typedef struct {
    Answer *answer; /* without a report. If the filters left this side nothing, its selection has no rows */
    uint32_t event; /* its index on this side */
    uint32_t runs;
    GHashTable *run_totals; /* of Cost, by the pointer that is the run's name in COLUMN_FILE */
    Cost base;              /* what shares are of */
    Sampling sampling;
    FilterParts parts; /* that the answer borrows, where a filter names a program that was renamed */
} DiffSide;

typedef struct {
    Cost costs[SIDES];
    double p_value;
    bool is_significant;
} Change;

typedef struct {
    const char **texts;       /* one for each key; without marks, and not yet safe for a terminal */
    Change changes[MEASURES]; /* without stacks, the two are equal */
} DiffRow;

typedef struct {
    DiffOptions options;
    DiffSide sides[SIDES];
    KeyList keys;
    const char *event_name;
    bool counts_time;   /* periods are nanoseconds */
    bool has_inclusive; /* both sides have stacks, and Children was not turned off */
    DiffRow *rows;      /* the largest change first */
    uint32_t row_count;
    struct Matching *matching; /* see query/matching.h */
} Diff;

/* Asks both explorers the question, and compares the answers. A filter may match on one side only. Fails if
 * the sides have no event in common. The explorers' recordings must outlive the result. */
Diff *diff_ask(Explorer *const explorers[SIDES], const Question *question, const DiffOptions *options,
               GError **error);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/* The measure that says most: inclusive cost, where there is any. */
static inline Measure diff_measure(const Diff *diff)
{
    return diff->has_inclusive ? DIFF_INCLUSIVE : DIFF_SELF;
}

/* The cost of one run, in the event's unit. */
static inline double diff_amount(const Diff *diff, Side side, Cost cost)
{
    return (double)cost.period / diff->sides[side].runs;
}

/* From 0 to 100. */
static inline double diff_share(const Diff *diff, Side side, Cost cost)
{
    const uint64_t base = diff->sides[side].base.period;
    return base ? 100 * (double)cost.period / (double)base : 0;
}

/* After less before: in the event's unit, or with `by_share` in percentage points. */
double diff_delta(const Diff *diff, const Cost costs[SIDES]);

/* The same as a percentage of before; INFINITY for what is new. */
double diff_growth(const Diff *diff, const Cost costs[SIDES]);

static inline bool diff_row_is_significant(const DiffRow *row)
{
    return row->changes[DIFF_SELF].is_significant || row->changes[DIFF_INCLUSIVE].is_significant;
}

/* Whether the side has samples in the row. One that only AFTER has is new; the reverse has vanished. */
static inline bool diff_row_is_on(const DiffRow *row, Side side)
{
    return row->changes[DIFF_INCLUSIVE].costs[side].samples;
}

/* Appends a cost in the event's unit, such as "1.25 s" or "12.3 M"; with `has_sign`, a change in it. */
void diff_append_amount(GString *to, const Diff *diff, double amount, bool has_sign);

/* Appends "+12.5%", "new" or "gone". */
void diff_append_growth(GString *to, const Diff *diff, const Cost costs[SIDES]);
