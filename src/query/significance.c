#include "query/significance.h"

#include <glib.h>
#include <math.h>

/* The chance that any row at all is marked in error, by sampling noise and by the spread between runs. */
#define SAMPLING_LEVEL 0.001
#define SPREAD_LEVEL 0.05

enum { MAX_TERMS = 100000, MAX_FREEDOM = 100000 };

static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

static double away_from_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

/* By its continued fraction and Lentz's method, which converge fast for an x below the mean. */
static double beta_lower_tail(double x, double a, double b)
{
    double fraction = 1, upper = 1, lower = 0;
    for (unsigned index = 1; index < MAX_TERMS; index++) {
        const double m = index >> 1;
        const double term =
            x * (index & 1 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + index - 1) * (a + index));
        lower = 1 / away_from_zero(1 + term * lower);
        upper = away_from_zero(1 + term / upper);
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-12)
            break;
    }
    return exp(a * log(x) + b * log1p(-x) + log_gamma(a + b) - log_gamma(a) - log_gamma(b)) / (a * fraction);
}

/* The regularised incomplete beta function. */
static double incomplete_beta(double x, double a, double b)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    return x < (a + 1) / (a + b + 2) ? beta_lower_tail(x, a, b) : 1 - beta_lower_tail(1 - x, b, a);
}

void evidence_add_run(Evidence *evidence, double cost)
{
    const double logarithm = log1p(cost);
    evidence->logs += logarithm;
    evidence->log_squares += logarithm * logarithm;
}

typedef struct {
    double counts[SIDES];  /* effective: as many equal samples would be as noisy */
    double chances[SIDES]; /* that one of them falls on each side, if nothing changed */
} Split;

/* If nothing changed, the row's periods are alike on both sides but for the rates, so they are pooled. */
static Split split_of(const Sampling sampling[SIDES], const Evidence evidence[SIDES])
{
    double squares = 0, cost = 0, rates[SIDES];
    for (Side side = BEFORE; side < SIDES; side++) {
        squares += evidence[side].squares / sampling[side].mean_period;
        cost += evidence[side].cost;
        rates[side] = sampling[side].exposure / sampling[side].mean_period;
    }
    Split split = {0};
    for (Side side = BEFORE; squares > 0 && side < SIDES; side++) {
        split.counts[side] = evidence[side].cost / sampling[side].mean_period * cost / squares;
        split.chances[side] = rates[side] / (rates[BEFORE] + rates[AFTER]);
    }
    return split;
}

static Side side_in_excess(Split split)
{
    return split.counts[AFTER] * split.chances[BEFORE] > split.counts[BEFORE] * split.chances[AFTER] ? AFTER
                                                                                                     : BEFORE;
}

static double binomial_test(Split split)
{
    const Side side = side_in_excess(split);
    if (split.counts[side] <= 0)
        return 1;
    return fmin(1, 2 * incomplete_beta(split.chances[side], split.counts[side], split.counts[!side] + 1));
}

static double welch_test(const Sampling sampling[SIDES], const Evidence evidence[SIDES], Split split)
{
    double means[SIDES], spreads[SIDES] = {0}, variance = 0, doubt = 0;
    for (Side side = BEFORE; side < SIDES; side++) {
        const double runs = sampling[side].runs;
        means[side] = evidence[side].logs / runs;
        if (runs > 1)
            spreads[side] =
                fmax(0, evidence[side].log_squares - runs * means[side] * means[side]) / (runs - 1);
    }
    /* One wild run can put the mean cost on the other side of the typical one. */
    if ((means[AFTER] > means[BEFORE]) != (side_in_excess(split) == AFTER))
        return 1;
    double parts[SIDES] = {0};
    for (Side side = BEFORE; side < SIDES; side++) {
        /* A lone run is taken to vary as the other side's do. */
        const Side known = sampling[side].runs > 1 ? side : !side;
        const double part = spreads[known] / sampling[side].runs;
        variance += fmax(part, 1 / (split.counts[side] + sampling[side].runs));
        parts[known] += part;
    }
    for (Side side = BEFORE; side < SIDES; side++)
        doubt += parts[side] > 0 ? parts[side] * parts[side] / (sampling[side].runs - 1) : 0;
    const double freedom = doubt > 0 ? fmin(variance * variance / doubt, MAX_FREEDOM) : MAX_FREEDOM,
                 gap = means[AFTER] - means[BEFORE];
    return incomplete_beta(freedom / (freedom + gap * gap / variance), freedom / 2, 0.5);
}

PValues significance_test(const Sampling sampling[SIDES], const Evidence evidence[SIDES])
{
    const Split split = split_of(sampling, evidence);
    const bool has_runs = sampling[BEFORE].runs > 1 || sampling[AFTER].runs > 1;
    return (PValues){binomial_test(split), has_runs ? welch_test(sampling, evidence, split) : 0};
}

bool significance_is_in_reach(const Sampling sampling[SIDES], const Evidence evidence[SIDES])
{
    const Split split = split_of(sampling, evidence);
    return 2 * pow(fmin(split.chances[BEFORE], split.chances[AFTER]),
                   split.counts[BEFORE] + split.counts[AFTER]) <
           SAMPLING_LEVEL;
}

bool significance_holds(PValues values, size_t tests)
{
    const double count = (double)MAX(tests, 1);
    return values.sampling * count < SAMPLING_LEVEL && values.spread * count < SPREAD_LEVEL;
}
