/* Merges chains into a tree, a level at a time, and follows no branch below a threshold. */
#pragma once

#include "query/chains.h"
#include "query/graph.h"

typedef struct {
    const Chains *chains;
    const Grouping *names;
    int (*compare_names)(const Grouping *names, uint32_t left, uint32_t right); /* where costs are equal */
    bool callers_first;
    GraphMode mode;
    uint64_t least_period; /* 0 in a fractal graph */
    double threshold;      /* in a fractal graph: the least percentage of the branch above */
} GrowthRules;

/* What is left of a chain below some node. */
typedef struct {
    uint32_t next; /* the number of a frame */
    uint32_t length;
    Cost cost;
} Tail;

static inline Tail tail_of_chain(const GrowthRules *rules, const Chain *chain)
{
    return (Tail){chain->first + (rules->callers_first ? 0 : chain->depth - 1), chain->depth, chain->cost};
}

static inline Tail tail_after(const GrowthRules *rules, Tail tail, uint32_t steps)
{
    return (Tail){rules->callers_first ? tail.next + steps : tail.next - steps, tail.length - steps,
                  tail.cost};
}

/* Adds all that lies below `node`, and uses `tails` up; none of them may be empty. `scratch` has a zero for
 * each name, and is left so. */
void graph_grow(CallGraph *graph, uint32_t node, const GrowthRules *rules, GArray *tails, uint32_t *scratch);
