#include "query/calls.h"

#include "query/children.h"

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

/* The innermost call of the function on a path. These are paths too, or NO_STACK where there is none. */
typedef struct {
    uint32_t own, caller, callee;
} Visit;

static Visit *find_visits(const CallStacks *stacks, uint32_t function)
{
    const Chains *chains = stacks->chains;
    Visit *visits = g_new0(Visit, chains->path_count);
    for (uint32_t i = 0; i < chains->path_count; i++) {
        const Path path = chains->paths[i];
        const Visit above =
            path.caller == NO_STACK ? (Visit){NO_STACK, NO_STACK, NO_STACK} : visits[path.caller];
        const bool is_called = above.own == path.caller;
        if (call_stacks_function_of_label(stacks, path.label) == function)
            visits[i] = (Visit){i, is_called ? above.caller : path.caller, NO_STACK};
        else
            visits[i] = (Visit){above.own, above.caller, is_called ? i : above.callee};
    }
    return visits;
}

static uint32_t site_of(const CallStacks *stacks, uint32_t path)
{
    return path == NO_STACK ? NO_CLASS : stacks->chains->labels[stacks->chains->paths[path].label].name;
}

static uint32_t function_of(const CallStacks *stacks, uint32_t path)
{
    return path == NO_STACK ? NO_CLASS : stacks->function_of_site[site_of(stacks, path)];
}

static void add_visit(Interner *sums, const CallStacks *stacks, Visit visit, Cost cost)
{
    if (visit.callee == NO_STACK)
        add_call(sums, (Call){CALL_SELF, function_of(stacks, visit.own), NO_CLASS, cost});
    else
        add_call(sums, (Call){CALL_TO, function_of(stacks, visit.callee), site_of(stacks, visit.own), cost});
    add_call(sums, (Call){CALL_FROM, function_of(stacks, visit.caller), site_of(stacks, visit.caller), cost});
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
    g_autofree Visit *visits = find_visits(stacks, function);
    for (uint32_t i = 0; i < stacks->chains->count; i++) {
        const Chain *chain = &stacks->chains->chains[i];
        if (visits[chain->path].own == NO_STACK)
            continue;
        add_visit(&sums, stacks, visits[chain->path], chain->cost);
        cost_add(total, chain->cost);
    }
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
    const Chains *chains = stacks->chains;
    FunctionCost *costs = g_new0(FunctionCost, count);
    g_autofree uint32_t *functions = g_new0(uint32_t, chains->label_count);
    for (uint32_t i = 0; i < chains->label_count; i++)
        functions[i] = call_stacks_function_of_label(stacks, i);
    g_autofree bool *is_first = chains_find_first_occurrences(chains, functions, count);
    g_autofree Cost *totals = chains_sum_paths(chains);
    for (uint32_t i = 0; i < chains->path_count; i++)
        if (is_first[i])
            cost_add(&costs[functions[chains->paths[i].label]].total, totals[i]);
    for (const Chain *chain = chains->chains; chain < chains->chains + chains->count; chain++)
        cost_add(&costs[functions[chains->paths[chain->path].label]].self, chain->cost);
    return costs;
}
