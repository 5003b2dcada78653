#include "query/call_graph.h"

#include "base/parallel.h"

/* What is left of a chain below some node. */
typedef struct {
    uint32_t next; /* the index of a frame */
    uint32_t length;
    uint64_t period;
} Tail;

/* A node whose children are still to be found, and the tails that pass through it. */
typedef struct {
    uint32_t node;
    size_t first, count;
} Pending;

typedef struct {
    uint32_t name, chains;
    uint64_t period, inferred_period;
    size_t count, next;
} Branch;

typedef struct {
    const Table *table;
    const OutlineEntry *entries;
    uint64_t least_period;
    GArray **tails; /* for each graph */
    GArray **graphs;
    uint32_t *branch_of_name[MAX_JOBS]; /* plus one; all zero between uses */
} Builder;

enum { PREFETCH_DISTANCE = 16 };

static Tail tail_after(const Table *table, Tail tail, uint32_t steps)
{
    return (Tail){table->report->query->callers_first ? tail.next + steps : tail.next - steps,
                  tail.length - steps, tail.period};
}

static int compare_branches(const void *left, const void *right, void *names)
{
    const Branch *a = left, *b = right;
    if (a->period != b->period)
        return a->period > b->period ? -1 : 1;
    const ValueSet *values = ((const Grouping *)names)->values;
    return value_compare(value_set_get(values, grouping_value(names, 0, 0, a->name)),
                         value_set_get(values, grouping_value(names, 0, 0, b->name)));
}

/* One graph in the making. */
typedef struct {
    const Builder *builder;
    uint32_t *branch_of_name;
    Tail *tails, *spare;
    uint32_t *names; /* of each tail's next frame */
    GArray *nodes, *branches, *pending;
} Growth;

/* Leaves the branches that reach the threshold, costliest first. */
static void find_branches(Growth *growth, Pending at)
{
    const Table *table = growth->builder->table;
    GArray *branches = g_array_set_size(growth->branches, 0);
    for (size_t i = at.first; i < at.first + at.count; i++) {
        __builtin_prefetch(
            &table->chains->frames[growth->tails[MIN(i + PREFETCH_DISTANCE, at.first + at.count - 1)].next]);
        const Label *label = &table->chains->labels[table->chains->frames[growth->tails[i].next]];
        const uint32_t name = growth->names[i] = label->name;
        if (!growth->branch_of_name[name])
            growth->branch_of_name[name] = g_array_append_vals(branches, &(Branch){.name = name}, 1)->len;
        Branch *branch = &g_array_index(branches, Branch, growth->branch_of_name[name] - 1);
        branch->period += growth->tails[i].period;
        branch->inferred_period += label->is_inferred ? growth->tails[i].period : 0;
        branch->chains++;
        branch->count += growth->tails[i].length > 1;
    }
    size_t kept = 0;
    for (size_t i = 0; i < branches->len; i++) {
        const Branch branch = g_array_index(branches, Branch, i);
        growth->branch_of_name[branch.name] = 0;
        if (branch.period >= growth->builder->least_period)
            g_array_index(branches, Branch, kept++) = branch;
    }
    g_array_sort_with_data(g_array_set_size(branches, kept), compare_branches, (void *)table->report->names);
}

static void expand(Growth *growth, Pending at)
{
    find_branches(growth, at);
    Branch *branches = &g_array_index(growth->branches, Branch, 0);
    g_array_index(growth->nodes, GraphNode, at.node).first_child = growth->nodes->len;
    g_array_index(growth->nodes, GraphNode, at.node).child_count = growth->branches->len;
    size_t end = at.first;
    for (uint32_t i = 0; i < growth->branches->len; i++) {
        g_array_append_vals(growth->pending, &(Pending){growth->nodes->len, end, branches[i].count}, 1);
        g_array_append_vals(growth->nodes,
                            &(GraphNode){.name = branches[i].name,
                                         .chains = branches[i].chains,
                                         .period = branches[i].period,
                                         .is_inferred = branches[i].inferred_period > branches[i].period / 2},
                            1);
        growth->branch_of_name[branches[i].name] = i + 1;
        branches[i].next = end;
        end += branches[i].count;
    }
    for (size_t i = at.first; i < at.first + at.count; i++) {
        const uint32_t branch = growth->branch_of_name[growth->names[i]];
        if (branch && growth->tails[i].length > 1)
            growth->spare[branches[branch - 1].next++] =
                tail_after(growth->builder->table, growth->tails[i], 1);
    }
    memcpy(growth->tails + at.first, growth->spare + at.first, (end - at.first) * sizeof(Tail));
    for (uint32_t i = 0; i < growth->branches->len; i++)
        growth->branch_of_name[branches[i].name] = 0;
}

static void build_graph(void *context, size_t index, unsigned worker)
{
    Builder *builder = context;
    const Table *table = builder->table;
    if (!builder->tails[index])
        return;
    if (!builder->branch_of_name[worker])
        builder->branch_of_name[worker] = g_new0(uint32_t, table->report->names->frame_classes.count);
    g_autoptr(GArray) tails = builder->tails[index];
    g_autoptr(GArray) branches = g_array_sized_new(FALSE, FALSE, sizeof(Branch), 1);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    g_autofree Tail *spare = g_new(Tail, tails->len);
    g_autofree uint32_t *names = g_new(uint32_t, tails->len);
    Growth growth = {builder,
                     builder->branch_of_name[worker],
                     &g_array_index(tails, Tail, 0),
                     spare,
                     names,
                     g_array_new(FALSE, FALSE, sizeof(GraphNode)),
                     branches,
                     pending};

    g_array_append_vals(
        growth.nodes,
        &(GraphNode){.chains = tails->len,
                     .period = table_cost(table, table_row(table, builder->entries[index].row)).period},
        1);
    g_array_append_vals(pending, &(Pending){0, 0, tails->len}, 1);
    while (pending->len) {
        const Pending next = g_array_index(pending, Pending, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        expand(&growth, next);
    }
    builder->graphs[index] = growth.nodes;
}

static GArray **collect_tails(Table *table, const Builder *builder, uint32_t count)
{
    GArray **tails = g_new0(GArray *, count);
    g_autofree GArray **tails_of_row = g_new0(GArray *, table->rows.count);
    for (uint32_t i = 0; i < count; i++) {
        const TableRow *row = table_row(table, builder->entries[i].row);
        if (table_is_leaf(table, row) && table_cost(table, row).period >= builder->least_period)
            tails[i] = tails_of_row[builder->entries[i].row] = g_array_new(FALSE, FALSE, sizeof(Tail));
    }
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(ChainShare));
    for (const Chain *chain = table->chains->chains; chain < table->chains->chains + table->chains->count;
         chain++) {
        const Tail whole = {chain->first + (table->report->query->callers_first ? 0 : chain->depth - 1),
                            chain->depth, chain->cost.period};
        table_visit_chain(table, chain, shares);
        for (size_t i = 0; i < shares->len; i++) {
            const ChainShare share = g_array_index(shares, ChainShare, i);
            const Tail tail = tail_after(table, whole, chain->depth - share.length);
            if (tails_of_row[share.row])
                g_array_append_val(tails_of_row[share.row], tail);
        }
    }
    return tails;
}

CallGraphs call_graphs_new(Table *table, const OutlineEntry *entries, uint32_t count, unsigned jobs)
{
    if (!table->has_graphs)
        return (CallGraphs){0};
    const double threshold = table->report->query->options.graphs.threshold;
    Builder builder = {table, entries,
                       .least_period =
                           (uint64_t)((double)table_base(table, table->lead).period * threshold / 100)};
    builder.tails = collect_tails(table, &builder, count);
    builder.graphs = g_new0(GArray *, count);
    parallel_for(jobs, count, build_graph, &builder);
    for (size_t i = 0; i < MAX_JOBS; i++)
        g_free(builder.branch_of_name[i]);
    g_free(builder.tails);
    return (CallGraphs){builder.graphs, count};
}

void call_graphs_clear(CallGraphs *graphs)
{
    for (uint32_t i = 0; i < graphs->count; i++)
        g_clear_pointer(&graphs->graphs[i], g_array_unref);
    g_free(graphs->graphs);
}
