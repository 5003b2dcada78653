#include "query/diff_tree.h"

#include "query/graph_growth.h"

#include <math.h>

/* What is left of a chain below a node. A node has its strands in the order of their sides and runs. */
typedef struct {
    Tail tail;
    uint32_t side, run;
    uint32_t branch; /* the one that it goes on to, while its node is split */
} Strand;

/* A node, or a candidate for one. */
typedef struct {
    uint32_t function;
    Cost totals[SIDES];
    uint32_t strand_count;
    GArray *strands; /* NULL if it gets no node */
} Branch;

typedef struct {
    const DiffStacks *stacks;
    const TreeRequest *request;
    GrowthRules rules;
    Side widths;
    bool is_counting; /* the tree is grown only to count the tests, as far as any is in reach */
    size_t tests;
    CallGraph *tree;
    GArray *changes;
    GPtrArray *strands;  /* for each node, an array of them until it is split */
    uint32_t *branch_of; /* for each function: 0, or its branch plus one */
} Growth;

static Evidence evidence_of(const Sampling *sampling, Cost cost)
{
    const double period = (double)cost.period, own = period / (double)MAX(cost.samples, 1);
    return (Evidence){period, .squares = period * fmax(own, sampling->mean_period * sampling->dispersion)};
}

static bool is_in_reach(const Growth *growth, const Cost costs[SIDES])
{
    const DiffSide *sides = growth->stacks->diff->sides;
    const Sampling sampling[SIDES] = {sides[BEFORE].sampling, sides[AFTER].sampling};
    return significance_is_in_reach(sampling, (Evidence[]){evidence_of(&sampling[BEFORE], costs[BEFORE]),
                                                           evidence_of(&sampling[AFTER], costs[AFTER])});
}

static void judge(const Growth *growth, const GArray *strands, Measure measure, Change *change)
{
    const DiffSide *sides = growth->stacks->diff->sides;
    const Sampling sampling[SIDES] = {sides[BEFORE].sampling, sides[AFTER].sampling};
    Evidence evidence[SIDES];
    for (Side side = 0; side < SIDES; side++)
        evidence[side] = evidence_of(&sampling[side], change->costs[side]);
    uint64_t period = 0;
    for (uint32_t i = 0; i < strands->len; i++) {
        const Strand *strand = &g_array_index(strands, Strand, i);
        period += measure == DIFF_INCLUSIVE || !strand->tail.length ? strand->tail.cost.period : 0;
        if (i + 1 < strands->len && strand[1].side == strand->side && strand[1].run == strand->run)
            continue;
        evidence_add_run(&evidence[strand->side],
                         (double)period / growth->stacks->run_units[strand->side][strand->run]);
        period = 0;
    }
    change->is_significant = significance_holds(significance_test(sampling, evidence), growth->tests);
}

static void add_node(Growth *growth, uint32_t parent, const Branch *branch)
{
    const GraphNode node = {branch->function, parent, .cost = branch->totals[growth->widths]};
    NodeChanges changes = {0};
    memcpy(changes.changes[DIFF_INCLUSIVE].costs, branch->totals, sizeof branch->totals);
    g_array_append_val(growth->tree->nodes, node);
    g_array_append_val(growth->changes, changes);
    g_ptr_array_add(growth->strands, branch->strands);
}

/* Returns what the strands have for each function that they go on to, and adds up those that end here. */
static GArray *find_branches(const Growth *growth, GArray *strands, Cost ending[SIDES])
{
    GArray *branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    for (uint32_t i = 0; i < strands->len; i++) {
        Strand *strand = &g_array_index(strands, Strand, i);
        if (!strand->tail.length) {
            cost_add(&ending[strand->side], strand->tail.cost);
            continue;
        }
        const uint32_t own = call_stacks_function_at(growth->stacks->sides[strand->side], strand->tail.next),
                       function = growth->stacks->matches[strand->side][own];
        if (!growth->branch_of[function])
            growth->branch_of[function] =
                g_array_append_vals(branches, &(Branch){.function = function}, 1)->len;
        strand->branch = growth->branch_of[function] - 1;
        Branch *branch = &g_array_index(branches, Branch, strand->branch);
        cost_add(&branch->totals[strand->side], strand->tail.cost);
        branch->strand_count++;
    }
    for (uint32_t i = 0; i < branches->len; i++)
        growth->branch_of[g_array_index(branches, Branch, i).function] = 0;
    return branches;
}

/* Gives the branches that are shown their strands. Node N is at depth N, down to the focus. */
static void fill_branches(const Growth *growth, uint32_t node, const GArray *strands, GArray *branches)
{
    const TreeRequest *request = growth->request;
    const uint64_t least = node < request->depth ? 0 : MAX(call_tree_least_period(growth->tree, request), 1);
    for (uint32_t i = 0; i < branches->len; i++) {
        Branch *branch = &g_array_index(branches, Branch, i);
        if (growth->is_counting ? is_in_reach(growth, branch->totals)
            : least             ? branch->totals[growth->widths].period >= least
                                : branch->function == request->focus[node])
            branch->strands = g_array_sized_new(FALSE, FALSE, sizeof(Strand), branch->strand_count);
    }
    for (uint32_t i = 0; i < strands->len; i++) {
        Strand strand = g_array_index(strands, Strand, i);
        GArray *onward = strand.tail.length ? g_array_index(branches, Branch, strand.branch).strands : NULL;
        if (!onward)
            continue;
        strand.tail = tail_after(&growth->rules, strand.tail, 1);
        g_array_append_val(onward, strand);
    }
}

/* By the cost of both sides together, so that the order holds when the widths change sides. */
static int compare_branches(const void *left, const void *right, void *context)
{
    const DiffStacks *stacks = context;
    const Branch *a = left, *b = right;
    if (!a->strands || !b->strands)
        return !a->strands - !b->strands;
    double lead = 0;
    for (Side side = 0; side < SIDES; side++)
        lead += diff_amount(stacks->diff, side, b->totals[side]) -
                diff_amount(stacks->diff, side, a->totals[side]);
    if (lead != 0)
        return lead > 0 ? 1 : -1;
    const uint64_t first = diff_function(stacks, a->function)->digest,
                   second = diff_function(stacks, b->function)->digest;
    return (first > second) - (first < second);
}

static void split(Growth *growth, uint32_t index)
{
    g_autoptr(GArray) strands = growth->strands->pdata[index];
    Cost ending[SIDES] = {0};
    g_autoptr(GArray) branches = find_branches(growth, strands, ending);
    fill_branches(growth, index, strands, branches);
    g_array_sort_with_data(branches, compare_branches, (void *)growth->stacks);
    const uint32_t first = growth->tree->nodes->len;
    for (uint32_t i = 0; i < branches->len && g_array_index(branches, Branch, i).strands; i++)
        add_node(growth, index, &g_array_index(branches, Branch, i));

    GraphNode *node = &g_array_index(growth->tree->nodes, GraphNode, index);
    node->ending = ending[growth->widths];
    node->first_child = first;
    node->child_count = growth->tree->nodes->len - first;
    Change *changes = g_array_index(growth->changes, NodeChanges, index).changes;
    if (growth->is_counting) {
        /* Where a node calls nothing, its two measures are one test. */
        growth->tests += 1 + (!growth->request->is_bottom_up && branches->len && is_in_reach(growth, ending));
        return;
    }
    judge(growth, strands, DIFF_INCLUSIVE, &changes[DIFF_INCLUSIVE]);
    if (!growth->request->is_bottom_up) {
        memcpy(changes[DIFF_SELF].costs, ending, sizeof ending);
        judge(growth, strands, DIFF_SELF, &changes[DIFF_SELF]);
    } else if (index && !node->parent) {
        changes[DIFF_SELF] = changes[DIFF_INCLUSIVE];
    }
}

static int compare_strands(const void *left, const void *right)
{
    const Strand *a = left, *b = right;
    return a->side != b->side ? (int)a->side - (int)b->side : (int)a->run - (int)b->run;
}

/* With `*tests` at 0, it only counts them. */
static CallGraph *grow(const DiffStacks *stacks, const TreeRequest *request, Side widths, size_t *tests,
                       GArray **changes)
{
    g_autoptr(GPtrArray) strands = g_ptr_array_new();
    g_autofree uint32_t *branch_of = g_new0(uint32_t, stacks->functions->len);
    CallGraph *tree = g_new(CallGraph, 1);
    *tree = (CallGraph){GRAPH_ABSOLUTE, stacks->sides[widths]->base.period,
                        .nodes = g_array_new(FALSE, FALSE, sizeof(GraphNode))};
    *changes = g_array_new(FALSE, FALSE, sizeof(NodeChanges));
    Growth growth = {
        stacks,  request,  {.callers_first = !request->is_bottom_up}, widths, !*tests, *tests, tree, *changes,
        strands, branch_of};
    Branch root = {NO_CLASS, .strands = g_array_new(FALSE, FALSE, sizeof(Strand))};
    for (Side side = 0; side < SIDES; side++) {
        const Chains *chains = stacks->sides[side]->chains;
        for (uint32_t i = 0; i < chains->count; i++) {
            const Strand strand = {tail_of_chain(&growth.rules, &chains->chains[i]), side,
                                   .run = chains->chains[i].context_class};
            cost_add(&root.totals[side], strand.tail.cost);
            g_array_append_val(root.strands, strand);
        }
    }
    g_array_sort(root.strands, compare_strands);
    add_node(&growth, 0, &root);
    for (uint32_t i = 0; i < tree->nodes->len; i++)
        split(&growth, i);
    *tests = growth.tests;
    return tree;
}

CallGraph *diff_tree_new(const DiffStacks *stacks, const TreeRequest *request, Side widths, GArray **changes)
{
    size_t tests = 0;
    call_graph_free(grow(stacks, request, widths, &tests, changes));
    g_array_unref(*changes);
    return grow(stacks, request, widths, &tests, changes);
}
