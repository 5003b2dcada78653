#include "query/call_graph.h"

#include "base/parallel.h"
#include "query/graph_growth.h"
#include "query/graph_names.h"

struct CallGraphs {
    const Table *table;
    const OutlineEntry *entries;
    uint32_t count;
    unsigned jobs;
    GrowthRules rules;
    GArray **tails; /* for each entry whose graph is still to be built */
    CallGraph **built;
    GArray *batch;                    /* the entries being built */
    uint32_t *fork_of_name[MAX_JOBS]; /* plus one; all zero between uses */
};

enum { LARGE_GRAPHS_PER_JOB = 2, NODES_OF_LARGE_GRAPH = 50000, MOST_BRANCHES_OF_SMALL_GRAPH = 1000 };

static CallGraph *graph_of_root(const CallGraphs *graphs, uint32_t entry)
{
    const Table *table = graphs->table;
    CallGraph *graph = g_new(CallGraph, 1);
    *graph = (CallGraph){graphs->rules.mode, table_base(table, table->lead).period,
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
    CallGraph *graph = graphs->built[entry] = graph_of_root(graphs, entry);
    graph_grow(graph, 0, &graphs->rules, tails, graphs->fork_of_name[worker]);
    graph_list_stacks(graph, graphs->rules.least_period);
}

static bool has_graph(const CallGraphs *graphs, const TableRow *row)
{
    return table_is_leaf(graphs->table, row) &&
           table_cost(graphs->table, row).period >= graphs->rules.least_period;
}

static void collect_tails(Table *table, CallGraphs *graphs)
{
    g_autofree GArray **tails_of_row = g_new0(GArray *, table->rows.count);
    for (uint32_t i = 0; i < graphs->count; i++) {
        const TableRow *row = table_row(table, graphs->entries[i].row);
        if (has_graph(graphs, row))
            graphs->tails[i] = tails_of_row[graphs->entries[i].row] = g_array_new(FALSE, FALSE, sizeof(Tail));
    }
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(ChainShare));
    for (const Chain *chain = table->chains->chains; chain < table->chains->chains + table->chains->count;
         chain++) {
        const Tail whole = tail_of_chain(&graphs->rules, chain);
        table_visit_chain(table, chain, shares);
        for (size_t i = 0; i < shares->len; i++) {
            const ChainShare share = g_array_index(shares, ChainShare, i);
            const Tail tail = tail_after(&graphs->rules, whole, chain->depth - share.length);
            if (tails_of_row[share.row] && tail.length)
                g_array_append_val(tails_of_row[share.row], tail);
        }
    }
}

/* For one row, a pass over the paths finds its place in every chain without reading their frames. */
static void collect_tails_of_one(Table *table, CallGraphs *graphs)
{
    const TableRow *row = table_row(table, graphs->entries->row);
    const Chains *chains = table->chains;
    const bool callers_first = table->report->query->callers_first;
    if (!has_graph(graphs, row))
        return;
    chains_spell_out(table->chains);
    g_autofree uint32_t *depths = g_new0(uint32_t, chains->path_count + 1);
    for (uint32_t id = 0; table->report->query->layout.has_children && id < chains->path_count; id++) {
        const Path path = chains->paths[id];
        depths[id] = path.caller == NO_STACK ? 0 : depths[path.caller];
        if (chains->labels[path.label].frame_class == row->frame_class && !(callers_first && depths[id]))
            depths[id] = path.depth;
    }
    graphs->tails[0] = g_array_new(FALSE, FALSE, sizeof(Tail));
    for (const Chain *chain = chains->chains; chain < chains->chains + chains->count; chain++) {
        const bool is_sampled = chain->sampled_class == row->frame_class;
        if (chain->context_class != row->context_class || !(is_sampled || depths[chain->path]))
            continue;
        const uint32_t skipped = callers_first ? depths[chain->path] - 1 : chain->depth - depths[chain->path];
        const Tail tail =
            tail_after(&graphs->rules, tail_of_chain(&graphs->rules, chain), is_sampled ? 0 : skipped);
        g_array_append_val(graphs->tails[0], tail);
    }
}

CallGraphs *call_graphs_new(Table *table, const OutlineEntry *entries, uint32_t count, GraphMode mode,
                            unsigned jobs)
{
    const Query *query = table->report->query;
    const double threshold = query->options.graphs.threshold;
    const GrowthRules rules = {
        table->chains,
        table->report->names,
        graph_names_compare,
        query->callers_first,
        mode,
        mode == GRAPH_FRACTAL ? 0
                              : (uint64_t)((double)table_base(table, table->lead).period * (threshold / 100)),
        threshold};
    CallGraphs *graphs = g_new(CallGraphs, 1);
    *graphs = (CallGraphs){table, entries, table->has_graphs ? count : 0,
                           jobs,  rules,   .batch = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    graphs->tails = g_new0(GArray *, graphs->count);
    graphs->built = g_new0(CallGraph *, graphs->count);
    if (graphs->count)
        (graphs->count == 1 ? collect_tails_of_one : collect_tails)(table, graphs);
    return graphs;
}

/* The most that its graph can have, or 1 for a graph that is known to be small. */
static size_t nodes_to_expect(const CallGraphs *graphs, const GArray *tails)
{
    const uint64_t period = table_base(graphs->table, graphs->table->lead).period;
    if (graphs->rules.least_period > period / MOST_BRANCHES_OF_SMALL_GRAPH)
        return 1;
    size_t nodes = 1;
    for (size_t i = 0; i < tails->len && nodes < NODES_OF_LARGE_GRAPH; i++)
        nodes += g_array_index(tails, Tail, i).length;
    return MIN(nodes, NODES_OF_LARGE_GRAPH);
}

CallGraph *call_graphs_take(CallGraphs *graphs, uint32_t entry)
{
    if (entry >= graphs->count)
        return NULL;
    if (graphs->tails[entry]) {
        const size_t most = (size_t)MAX(graphs->jobs, 1) * LARGE_GRAPHS_PER_JOB * NODES_OF_LARGE_GRAPH;
        g_array_set_size(graphs->batch, 0);
        for (size_t i = entry, nodes = 0; i < graphs->count && nodes < most; i++) {
            if (!graphs->tails[i])
                continue;
            g_array_append_vals(graphs->batch, &(uint32_t){i}, 1);
            nodes += nodes_to_expect(graphs, graphs->tails[i]);
        }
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
