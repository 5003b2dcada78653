#include "query/graph_growth.h"

#include "profile/branch_history.h"

/* A node whose children are still to be found, and the tails that pass through it. */
typedef struct {
    uint32_t node;
    size_t first, count;
    bool is_in_run; /* nothing forked off just above it */
} Pending;

/* A child in the making. */
typedef struct {
    uint32_t name;
    Cost cost, ending;
    uint64_t inferred_period;
    size_t count, next; /* of its tails */
} Fork;

enum { PREFETCH_DISTANCE = 16 };

static const Label *next_label(const GrowthRules *rules, const Tail *tail)
{
    return &rules->chains->labels[*chains_frame(rules->chains, tail->next)];
}

static int compare_forks(const void *left, const void *right, void *context)
{
    const GrowthRules *rules = context;
    const Fork *a = left, *b = right;
    if (a->cost.period != b->cost.period && !graph_mode_lists_stacks(rules->mode))
        return a->cost.period > b->cost.period ? -1 : 1;
    return rules->compare_names(rules->names, a->name, b->name);
}

/* One graph in the making. */
typedef struct {
    const GrowthRules *rules;
    CallGraph *graph;
    uint32_t *fork_of_name;
    Tail *tails, *spare;
    uint32_t *names; /* of each tail's next frame */
    GArray *forks, *pending;
} Growth;

static bool reaches_threshold(const GrowthRules *rules, const GraphNode *parent, uint64_t period)
{
    if (rules->mode != GRAPH_FRACTAL)
        return period >= rules->least_period;
    return (double)period >= (double)(parent->cost.period - parent->ending.period) * (rules->threshold / 100);
}

/* Leaves the forks that reach the threshold, in order. */
static void find_forks(Growth *growth, Pending at)
{
    const GrowthRules *rules = growth->rules;
    GArray *forks = g_array_set_size(growth->forks, 0);
    for (size_t i = at.first; i < at.first + at.count; i++) {
        __builtin_prefetch(chains_frame(
            rules->chains, growth->tails[MIN(i + PREFETCH_DISTANCE, at.first + at.count - 1)].next));
        const Tail *tail = &growth->tails[i];
        const Label *label = next_label(rules, tail);
        const uint32_t name = growth->names[i] = label->name;
        if (!growth->fork_of_name[name])
            growth->fork_of_name[name] = g_array_append_vals(forks, &(Fork){.name = name}, 1)->len;
        Fork *fork = &g_array_index(forks, Fork, growth->fork_of_name[name] - 1);
        cost_add(&fork->cost, tail->cost);
        fork->inferred_period += label->is_inferred ? tail->cost.period : 0;
        if (tail->length > 1)
            fork->count++;
        else
            cost_add(&fork->ending, tail->cost);
    }
    size_t kept = 0;
    for (size_t i = 0; i < forks->len; i++) {
        const Fork fork = g_array_index(forks, Fork, i);
        growth->fork_of_name[fork.name] = 0;
        if (reaches_threshold(growth->rules, graph_node(growth->graph, at.node), fork.cost.period))
            g_array_index(forks, Fork, kept++) = fork;
    }
    g_array_sort_with_data(g_array_set_size(forks, kept), compare_forks, (void *)growth->rules);
}

static void add_branch_sums(Growth *growth, Pending at)
{
    GArray *all = g_array_set_size(growth->graph->branches, growth->graph->nodes->len);
    const uint32_t first_child = graph_node(growth->graph, at.node)->first_child;
    for (size_t i = at.first; i < at.first + at.count; i++) {
        const uint32_t fork = growth->fork_of_name[growth->names[i]];
        if (!fork)
            continue;
        BranchSums *sums = &g_array_index(all, BranchSums, first_child + fork - 1);
        const uint32_t flags = next_label(growth->rules, &growth->tails[i])->branch;
        const uint64_t samples = growth->tails[i].cost.samples;
        if (flags & LOCATION_BRANCH_SOURCE) {
            sums->sources += samples;
            sums->cycles += samples * history_cycles(flags);
            sums->iterations += samples * history_iterations(flags);
        } else if (flags & LOCATION_BRANCH_TARGET) {
            sums->targets += samples;
            sums->predicted += flags & HISTORY_MISPREDICTED ? 0 : samples;
            sums->aborted += flags & HISTORY_ABORTED ? samples : 0;
        }
    }
}

/* Returns the index of the first. */
static uint32_t add_children(CallGraph *graph, uint32_t parent, uint32_t count)
{
    const uint32_t first = graph->nodes->len;
    g_array_set_size(graph->nodes, first + count);
    g_array_index(graph->nodes, GraphNode, parent).first_child = first;
    g_array_index(graph->nodes, GraphNode, parent).child_count = count;
    return first;
}

static void expand(Growth *growth, Pending at)
{
    find_forks(growth, at);
    Fork *forks = &g_array_index(growth->forks, Fork, 0);
    const uint32_t first = add_children(growth->graph, at.node, growth->forks->len);
    size_t end = at.first;
    for (uint32_t i = 0; i < growth->forks->len; i++) {
        if (forks[i].count)
            g_array_append_vals(growth->pending,
                                &(Pending){first + i, end, forks[i].count, forks[i].count == at.count}, 1);
        g_array_index(growth->graph->nodes, GraphNode, first + i) =
            (GraphNode){forks[i].name, at.node, .cost = forks[i].cost, .ending = forks[i].ending,
                        .is_inferred = forks[i].inferred_period > forks[i].cost.period / 2};
        growth->fork_of_name[forks[i].name] = i + 1;
        forks[i].next = end;
        end += forks[i].count;
    }
    if (growth->graph->branches)
        add_branch_sums(growth, at);
    for (size_t i = at.first; i < at.first + at.count; i++) {
        const uint32_t fork = growth->fork_of_name[growth->names[i]];
        if (fork && growth->tails[i].length > 1)
            growth->spare[forks[fork - 1].next++] = tail_after(growth->rules, growth->tails[i], 1);
    }
    memcpy(growth->tails + at.first, growth->spare + at.first, (end - at.first) * sizeof(Tail));
    for (uint32_t i = 0; i < growth->forks->len; i++)
        growth->fork_of_name[forks[i].name] = 0;
}

/* Adds a run of only children for the tail's first frames. Returns false if it is below the threshold. */
static bool follow_tail(Growth *growth, uint32_t parent, Tail tail, uint32_t steps)
{
    const GrowthRules *rules = growth->rules;
    if (!reaches_threshold(growth->rules, graph_node(growth->graph, parent), tail.cost.period))
        return false;
    uint32_t index = add_children(growth->graph, parent, 1);
    GArray *nodes = g_array_set_size(growth->graph->nodes, index + steps);
    for (; steps; steps--, tail = tail_after(rules, tail, 1), parent = index++) {
        const Label *label = next_label(rules, &tail);
        g_array_index(nodes, GraphNode, index) = (GraphNode){label->name,
                                                             parent,
                                                             index + 1,
                                                             steps > 1,
                                                             label->is_inferred,
                                                             tail.cost,
                                                             tail.length > 1 ? (Cost){0} : tail.cost};
    }
    return true;
}

/* How far all the tails go the same way without ending, within the first one's page. */
static uint32_t common_steps(const GrowthRules *rules, const Tail *tails, size_t count)
{
    const uint32_t *model = chains_frame(rules->chains, tails->next), offset = tails->next % CHAIN_PAGE;
    const ptrdiff_t direction = rules->callers_first ? 1 : -1;
    uint32_t most = rules->callers_first ? CHAIN_PAGE - offset : offset + 1;
    for (const Tail *tail = tails; most && tail < tails + count; tail++) {
        most = MIN(most, tail->length - 1);
        uint32_t steps = chains_frame(rules->chains, tail->next) == model ? most : 0;
        while (steps < most &&
               *chains_frame(rules->chains, tail_after(rules, *tail, steps).next) == model[direction * steps])
            steps++;
        most = steps;
    }
    return most;
}

/* Deep stacks go a long way between forks, where the tails need no sorting out. */
static void follow_run(Growth *growth, Pending at)
{
    Tail *tails = growth->tails + at.first, all = {tails->next, .length = tails->length};
    const uint32_t steps = common_steps(growth->rules, tails, at.count);
    if (!steps) {
        expand(growth, at);
        return;
    }
    for (size_t i = 0; i < at.count; i++) {
        cost_add(&all.cost, tails[i].cost);
        tails[i] = tail_after(growth->rules, tails[i], steps);
    }
    if (follow_tail(growth, at.node, all, steps)) {
        at.node = growth->graph->nodes->len - 1;
        g_array_append_val(growth->pending, at);
    }
}

void graph_grow(CallGraph *graph, uint32_t node, const GrowthRules *rules, GArray *tails, uint32_t *scratch)
{
    g_autoptr(GArray) forks = g_array_sized_new(FALSE, FALSE, sizeof(Fork), 1);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    g_autofree Tail *spare = g_new(Tail, tails->len);
    g_autofree uint32_t *names = g_new(uint32_t, tails->len);
    Growth growth = {rules, graph, NULL, (void *)tails->data, spare, names, forks, pending};
    growth.fork_of_name = scratch;

    if (tails->len)
        g_array_append_vals(pending, &(Pending){node, 0, tails->len, false}, 1);
    while (pending->len) {
        const Pending next = g_array_index(pending, Pending, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        /* Without a threshold, most nodes have a single tail. */
        if (next.count == 1 && !graph->branches)
            follow_tail(&growth, next.node, growth.tails[next.first], growth.tails[next.first].length);
        else if (next.is_in_run && !graph->branches)
            follow_run(&growth, next);
        else
            expand(&growth, next);
    }
}
