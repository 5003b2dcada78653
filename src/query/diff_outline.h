/* A diff as the interactive views show it: its columns, and its rows searched and in order. */
#pragma once

#include "query/diff.h"

typedef enum {
    FIGURE_BEFORE = BEFORE,
    FIGURE_AFTER = AFTER,
    FIGURE_DELTA,
    FIGURE_GROWTH,
    FIGURE_SHARE_BEFORE,
    FIGURE_SHARE_AFTER,
    FIGURES
} Figure;

/* The inclusive figures come first, if there are any, then those of self cost, and then the keys. */
typedef struct {
    const char *name, *title; /* a figure's name is unique only within its measure */
    const Key *key;           /* NULL for a figure */
    size_t key_index;
    Measure measure;
    Figure figure;
} DiffColumn;

size_t diff_column_count(const Diff *diff);
DiffColumn diff_column(const Diff *diff, size_t index);

/* "Inclusive" or "Self". */
const char *diff_measure_title(Measure measure);

void diff_append_figure(GString *to, const Diff *diff, const Cost costs[SIDES], Figure figure);

/* Such as "1.20 s -> 1.50 s". */
void diff_append_sides(GString *to, const Diff *diff, const Cost costs[SIDES]);

/* 1 for a significant rise, -1 for a significant fall, and 0 for what may be noise. */
int diff_trend(const Diff *diff, const Change *change);

/* The name of a side's recording, without the folders that both sides have. */
const char *diff_short_name(Explorer *const explorers[SIDES], Side side);

#define BY_LARGEST_CHANGE SIZE_MAX

typedef struct {
    size_t column;    /* or BY_LARGEST_CHANGE. Figures fall, and keys rise */
    bool is_reversed; /* of a column */
    bool only_significant;
    const char *search;   /* keeps the rows that have it in a key, in any letter case; may be NULL */
    double percent_limit; /* rows with a smaller share on both sides are left out */
} DiffOrder;

bool diff_order_keeps(const DiffOrder *order, const Diff *diff, const DiffRow *row);

/* A new array of pointers to rows. */
GPtrArray *diff_outline(const Diff *diff, const DiffOrder *order);

/* The row's text for a key, or NULL if the diff has no such key. */
const char *diff_row_text(const Diff *diff, const DiffRow *row, const Key *key);

/* The name that filters know the row's function by, to be freed; NULL if it has none. */
char *diff_row_function(const Diff *diff, const DiffRow *row);

/* Compares the source lines of one function, under the filters of `question`. */
Diff *diff_ask_lines(Explorer *const explorers[SIDES], const Question *question, const DiffOptions *options,
                     const char *function, GError **error);
