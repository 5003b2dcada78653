/* Whether a cost changed by more than chance would explain. docs/diff.md gives the reasons for each choice.
 *
 * Samples are taken to be a Poisson process. Given how many both sides have together, their split is then
 * binomial, which gives an exact test for any count and any two sampling rates. Where a side has several
 * runs, the change must also pass Welch's test on the logarithms of the runs' costs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { BEFORE, AFTER, SIDES } Side;

/* How one side was sampled. */
typedef struct {
    double mean_period;
    double dispersion; /* the mean square of the periods over the square of their mean; 1 if they are equal */
    double exposure;   /* what costs are divided by before they are compared */
    unsigned runs;
} Sampling;

/* What one side has for one row. */
typedef struct {
    double cost, squares;     /* the sums of its samples' periods, and of their squares */
    double logs, log_squares; /* see `evidence_add_run` */
} Evidence;

/* Adds a run in which the row has samples. `cost` is as it is compared, in units of about one sample; the
 * unit must be the same on both sides. */
void evidence_add_run(Evidence *evidence, double cost);

typedef struct {
    double sampling, spread; /* two-sided; `spread` is 0 with one run a side */
} PValues;

PValues significance_test(const Sampling sampling[SIDES], const Evidence evidence[SIDES]);

/* Whether there are so many samples that some split of them would be significant. Only such tests count. */
bool significance_is_in_reach(const Sampling sampling[SIDES], const Evidence evidence[SIDES]);

/* The verdict on one of `tests` tests. */
bool significance_holds(PValues values, size_t tests);
