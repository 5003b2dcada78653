#include "query/call_graph.h"

#include "base/parallel.h"
#include "profile/branch_history.h"
#include "query/graph_names.h"

/* What is left of a chain below some node. */
typedef struct {
    uint32_t next; /* the index of a frame */
    uint32_t length;
    Cost cost;
} Tail;

/* A node whose children are still to be found, and the tails that pass through it. */
typedef struct {
    uint32_t node;
    size_t first, count;
} Pending;

/* A child in the making. */
typedef struct {
    uint32_t name;
    Cost cost, ending;
    uint64_t inferred_period;
    size_t count, next; /* of its tails */
} Fork;

struct CallGraphs {
    const Table *table;
    const OutlineEntry *entries;
    uint32_t count;
    GraphMode mode;
    unsigned jobs;
    uint64_t least_period; /* 0 in a fractal graph, where each node has its own */
    GArray **tails;        /* for each entry whose graph is still to be built */
    CallGraph **built;
    GArray *batch;                    /* the entries being built */
    uint32_t *fork_of_name[MAX_JOBS]; /* plus one; all zero between uses */
};

enum { PREFETCH_DISTANCE = 16, LARGE_GRAPHS_PER_JOB = 2, MOST_BRANCHES_OF_SMALL_GRAPH = 1000 };

static Tail tail_after(const Table *table, Tail tail, uint32_t steps)
{
    return (Tail){table->report->query->callers_first ? tail.next + steps : tail.next - steps,
                  tail.length - steps, tail.cost};
}

static const Label *next_label(const Table *table, const Tail *tail)
{
    return &table->chains->labels[table->chains->frames[tail->next]];
}

static int compare_forks(const void *left, const void *right, void *context)
{
    const CallGraphs *graphs = context;
    const Fork *a = left, *b = right;
    if (a->cost.period != b->cost.period && !graph_mode_lists_stacks(graphs->mode))
        return a->cost.period > b->cost.period ? -1 : 1;
    return graph_names_compare(graphs->table->report->names, a->name, b->name);
}

/* One graph in the making. */
typedef struct {
    const CallGraphs *graphs;
    CallGraph *graph;
    uint32_t *fork_of_name;
    Tail *tails, *spare;
    uint32_t *names; /* of each tail's next frame */
    GArray *forks, *pending;
} Growth;

static bool reaches_threshold(const CallGraphs *graphs, const GraphNode *parent, uint64_t period)
{
    if (graphs->mode != GRAPH_FRACTAL)
        return period >= graphs->least_period;
    return (double)period >= (double)(parent->cost.period - parent->ending.period) *
                                 (graphs->table->report->query->options.graphs.threshold / 100);
}

/* Leaves the forks that reach the threshold, in order. */
static void find_forks(Growth *growth, Pending at)
{
    const Table *table = growth->graphs->table;
    GArray *forks = g_array_set_size(growth->forks, 0);
    for (size_t i = at.first; i < at.first + at.count; i++) {
        __builtin_prefetch(
            &table->chains->frames[growth->tails[MIN(i + PREFETCH_DISTANCE, at.first + at.count - 1)].next]);
        const Tail *tail = &growth->tails[i];
        const Label *label = next_label(table, tail);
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
        if (reaches_threshold(growth->graphs, graph_node(growth->graph, at.node), fork.cost.period))
            g_array_index(forks, Fork, kept++) = fork;
    }
    g_array_sort_with_data(g_array_set_size(forks, kept), compare_forks, (void *)growth->graphs);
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
        const uint32_t flags = next_label(growth->graphs->table, &growth->tails[i])->branch;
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
            g_array_append_vals(growth->pending, &(Pending){first + i, end, forks[i].count}, 1);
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
            growth->spare[forks[fork - 1].next++] = tail_after(growth->graphs->table, growth->tails[i], 1);
    }
    memcpy(growth->tails + at.first, growth->spare + at.first, (end - at.first) * sizeof(Tail));
    for (uint32_t i = 0; i < growth->forks->len; i++)
        growth->fork_of_name[forks[i].name] = 0;
}

/* Without a threshold, most nodes have a single tail, which needs no sorting out. */
static void follow_tail(Growth *growth, uint32_t parent, Tail tail)
{
    const Table *table = growth->graphs->table;
    if (!reaches_threshold(growth->graphs, graph_node(growth->graph, parent), tail.cost.period))
        return;
    uint32_t index = add_children(growth->graph, parent, 1);
    GArray *nodes = g_array_set_size(growth->graph->nodes, index + tail.length);
    for (; tail.length; tail = tail_after(table, tail, 1), parent = index++) {
        const Label *label = next_label(table, &tail);
        const bool goes_on = tail.length > 1;
        g_array_index(nodes, GraphNode, index) = (GraphNode){label->name,
                                                             parent,
                                                             index + 1,
                                                             goes_on,
                                                             label->is_inferred,
                                                             tail.cost,
                                                             goes_on ? (Cost){0} : tail.cost};
    }
}

static CallGraph *graph_of_root(const CallGraphs *graphs, uint32_t entry)
{
    const Table *table = graphs->table;
    CallGraph *graph = g_new(CallGraph, 1);
    *graph = (CallGraph){graphs->mode, table_base(table, table->lead).period,
                         .nodes = g_array_new(FALSE, FALSE, sizeof(GraphNode))};
    const Cost cost = table_cost(table, table_row(table, graphs->entries[entry].row));
    g_array_append_vals(graph->nodes, &(GraphNode){.cost = cost}, 1);
    if (table->report->query->options.graphs.branch_notes)
        graph->branches = g_array_new(FALSE, TRUE, sizeof(BranchSums));
    return graph;
}

static void build_graph(void *context, size_t index, unsigned worker)
{
    CallGraphs *graphs = context;
    const uint32_t entry = g_array_index(graphs->batch, uint32_t, index);
    if (!graphs->fork_of_name[worker])
        graphs->fork_of_name[worker] = g_new0(uint32_t, graphs->table->report->names->frame_classes.count);
    g_autoptr(GArray) tails = g_steal_pointer(&graphs->tails[entry]);
    g_autoptr(GArray) forks = g_array_sized_new(FALSE, FALSE, sizeof(Fork), 1);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    g_autofree Tail *spare = g_new(Tail, tails->len);
    g_autofree uint32_t *names = g_new(uint32_t, tails->len);
    CallGraph *graph = graphs->built[entry] = graph_of_root(graphs, entry);
    Growth growth = {graphs, graph,  graphs->fork_of_name[worker], (void *)tails->data, spare, names,
                     forks,  pending};

    if (tails->len)
        g_array_append_vals(pending, &(Pending){0, 0, tails->len}, 1);
    while (pending->len) {
        const Pending next = g_array_index(pending, Pending, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        if (next.count == 1 && !graph->branches)
            follow_tail(&growth, next.node, growth.tails[next.first]);
        else
            expand(&growth, next);
    }
    graph_list_stacks(graph, graphs->least_period);
}

static void collect_tails(Table *table, CallGraphs *graphs)
{
    g_autofree GArray **tails_of_row = g_new0(GArray *, table->rows.count);
    for (uint32_t i = 0; i < graphs->count; i++) {
        const TableRow *row = table_row(table, graphs->entries[i].row);
        if (table_is_leaf(table, row) && table_cost(table, row).period >= graphs->least_period)
            graphs->tails[i] = tails_of_row[graphs->entries[i].row] = g_array_new(FALSE, FALSE, sizeof(Tail));
    }
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(ChainShare));
    for (const Chain *chain = table->chains->chains; chain < table->chains->chains + table->chains->count;
         chain++) {
        const Tail whole = {chain->first + (table->report->query->callers_first ? 0 : chain->depth - 1),
                            chain->depth, chain->cost};
        table_visit_chain(table, chain, shares);
        for (size_t i = 0; i < shares->len; i++) {
            const ChainShare share = g_array_index(shares, ChainShare, i);
            const Tail tail = tail_after(table, whole, chain->depth - share.length);
            if (tails_of_row[share.row] && tail.length)
                g_array_append_val(tails_of_row[share.row], tail);
        }
    }
}

CallGraphs *call_graphs_new(Table *table, const OutlineEntry *entries, uint32_t count, GraphMode mode,
                            unsigned jobs)
{
    const double threshold = mode == GRAPH_FRACTAL ? 0 : table->report->query->options.graphs.threshold;
    CallGraphs *graphs = g_new(CallGraphs, 1);
    *graphs = (CallGraphs){table,
                           entries,
                           table->has_graphs ? count : 0,
                           mode,
                           jobs,
                           (uint64_t)((double)table_base(table, table->lead).period * (threshold / 100)),
                           .batch = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    graphs->tails = g_new0(GArray *, graphs->count);
    graphs->built = g_new0(CallGraph *, graphs->count);
    if (graphs->count)
        collect_tails(table, graphs);
    return graphs;
}

CallGraph *call_graphs_take(CallGraphs *graphs, uint32_t entry)
{
    if (entry >= graphs->count)
        return NULL;
    if (graphs->tails[entry]) {
        const uint64_t period = table_base(graphs->table, graphs->table->lead).period;
        const bool are_small = graphs->least_period > period / MOST_BRANCHES_OF_SMALL_GRAPH;
        const size_t most = are_small ? graphs->count : (size_t)MAX(graphs->jobs, 1) * LARGE_GRAPHS_PER_JOB;
        g_array_set_size(graphs->batch, 0);
        for (uint32_t i = entry; i < graphs->count && graphs->batch->len < most; i++)
            if (graphs->tails[i])
                g_array_append_val(graphs->batch, i);
        parallel_for(graphs->jobs, graphs->batch->len, build_graph, graphs);
    }
    return g_steal_pointer(&graphs->built[entry]);
}

void call_graphs_free(CallGraphs *graphs)
{
    for (uint32_t i = 0; i < graphs->count; i++) {
        g_clear_pointer(&graphs->tails[i], g_array_unref);
        call_graph_free(graphs->built[i]);
    }
    for (size_t i = 0; i < MAX_JOBS; i++)
        g_free(graphs->fork_of_name[i]);
    g_array_unref(graphs->batch);
    g_free(graphs->tails);
    g_free(graphs->built);
    g_free(graphs);
}
