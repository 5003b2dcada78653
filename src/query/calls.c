#include "query/calls.h"

typedef struct {
    uint64_t role, function_and_site;
    Cost cost;
} CallSum;

static void add_call(Interner *sums, Call call)
{
    cost_add(
        &((CallSum *)intern_record(sums, (uint64_t[]){call.role, pack_pair(call.function, call.site)}, 2))
             ->cost,
        call.cost);
}

/* Returns whether the chain has the function. */
static bool add_chain(Interner *sums, const CallStacks *stacks, const Chain *chain, uint32_t function)
{
    uint32_t level = chain->depth;
    while (level && call_stacks_function_at(stacks, chain->first + level - 1) != function)
        level--;
    if (!level)
        return false;
    if (level == chain->depth)
        add_call(sums, (Call){CALL_SELF, function, NO_CLASS, chain->cost});
    else
        add_call(sums, (Call){CALL_TO, call_stacks_function_at(stacks, chain->first + level),
                              chain_label(stacks->chains, chain, level - 1).name, chain->cost});
    while (level && call_stacks_function_at(stacks, chain->first + level - 1) == function)
        level--;
    const uint32_t site = level ? chain_label(stacks->chains, chain, level - 1).name : NO_CLASS;
    add_call(sums, (Call){CALL_FROM, level ? stacks->function_of_site[site] : NO_CLASS, site, chain->cost});
    return true;
}

static int compare_calls(const void *left, const void *right, void *context)
{
    const CallStacks *stacks = context;
    const Call *a = left, *b = right;
    if (a->role != b->role)
        return a->role < b->role ? -1 : 1;
    if (a->cost.period != b->cost.period)
        return a->cost.period > b->cost.period ? -1 : 1;
    if (a->site == NO_CLASS || b->site == NO_CLASS)
        return (a->site == NO_CLASS) - (b->site == NO_CLASS);
    const int order = call_stacks_compare(stacks->functions, a->function, b->function);
    return order ? order : call_stacks_compare(stacks->sites, a->site, b->site);
}

GArray *calls_of_function(const CallStacks *stacks, uint32_t function, Cost *total)
{
    g_auto(Interner) sums = interner_new(2, sizeof(Cost));
    *total = (Cost){0};
    for (uint32_t i = 0; i < stacks->chains->count; i++)
        if (add_chain(&sums, stacks, &stacks->chains->chains[i], function))
            cost_add(total, stacks->chains->chains[i].cost);
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(Call));
    for (uint32_t id = 0; id < sums.count; id++) {
        const CallSum *sum = interner_record(&sums, id);
        g_array_append_vals(
            calls,
            &(Call){sum->role, sum->function_and_site >> 32, (uint32_t)sum->function_and_site, sum->cost}, 1);
    }
    g_array_sort_with_data(calls, compare_calls, (void *)stacks);
    return calls;
}

FunctionCost *calls_sum_functions(const CallStacks *stacks)
{
    const uint32_t count = stacks->functions->frame_classes.count;
    FunctionCost *costs = g_new0(FunctionCost, count);
    g_autofree const Chain **last_chains = g_new0(const Chain *, count);
    const Chains *chains = stacks->chains;
    for (const Chain *chain = chains->chains; chain < chains->chains + chains->count; chain++) {
        for (uint32_t level = 0; level < chain->depth; level++) {
            const uint32_t function = call_stacks_function_at(stacks, chain->first + level);
            if (last_chains[function] != chain)
                cost_add(&costs[function].total, chain->cost);
            last_chains[function] = chain;
            if (level + 1 == chain->depth)
                cost_add(&costs[function].self, chain->cost);
        }
    }
    return costs;
}
