#include "query/joined_tree.h"

#include "base/sort.h"
#include "base/sort_ties.h"
#include "query/path_keys.h"

/* A stack on its way down the tree. */
typedef struct {
    uint32_t column, chain;
    uint32_t function; /* at the level that is being sorted out */
} Strand;

static const Chain *chain_of(const JoinedTree *tree, Strand strand)
{
    return &tree->chains[strand.column]->chains[strand.chain];
}

static uint32_t function_at(const JoinedTree *tree, Strand strand, uint32_t level)
{
    const Chain *chain = chain_of(tree, strand);
    return chain_label(tree->chains[strand.column], chain,
                       tree->is_bottom_up ? chain->depth - 1 - level : level)
        .name;
}

static uint32_t function_count(const JoinedTree *tree)
{
    return tree->stacks->functions->frame_classes.count;
}

/* Returns the first of them, to be filled in. */
static JoinedNode *add_nodes(JoinedTree *tree, uint32_t count)
{
    g_array_set_size(tree->nodes, tree->nodes->len + count);
    g_array_set_size(tree->costs, tree->nodes->len * tree->column_count);
    return &g_array_index(tree->nodes, JoinedNode, tree->nodes->len - count);
}

static void add_column(JoinedTree *tree, uint32_t event)
{
    const CallStacks *stacks = tree->stacks;
    tree->events[tree->column_count] = event;
    tree->chains[tree->column_count++] =
        event == stacks->event ? stacks->chains : chains_new(stacks->functions, stacks->functions, event);
}

static void add_root(JoinedTree *tree)
{
    JoinedNode *root = add_nodes(tree, 1);
    *root = (JoinedNode){.function = NO_CLASS};
    for (Strand strand = {0}; strand.column < tree->column_count; strand.column++) {
        const uint32_t count = tree->chains[strand.column]->count;
        Strand *strands = (void *)g_array_set_size(tree->strands, root->strand_count + count)->data;
        for (strand.chain = 0; strand.chain < count; strand.chain++) {
            cost_add(&joined_tree_costs(tree, 0)[strand.column].total, chain_of(tree, strand)->cost);
            strands[root->strand_count++] = strand;
        }
    }
}

JoinedTree *joined_tree_new(const CallStacks *stacks, bool is_bottom_up)
{
    const Selection *selection = stacks->answer->selection;
    const uint32_t event_count = selection->profile.event_count;
    JoinedTree *tree = g_new(JoinedTree, 1);
    *tree = (JoinedTree){stacks,
                         is_bottom_up,
                         .events = g_new(uint32_t, event_count),
                         .chains = g_new(Chains *, event_count),
                         .nodes = g_array_new(FALSE, FALSE, sizeof(JoinedNode)),
                         .costs = g_array_new(FALSE, TRUE, sizeof(JoinedCost)),
                         .strands = g_array_new(FALSE, FALSE, sizeof(Strand))};
    tree->marks = g_new0(uint32_t, function_count(tree));
    tree->child_of_function = g_new0(uint32_t, function_count(tree));
    for (uint32_t event = 0; event < event_count; event++)
        if (event == stacks->event || selection->profile.events[event].total.samples)
            add_column(tree, event);
    add_root(tree);
    return tree;
}

void joined_tree_free(JoinedTree *tree)
{
    for (uint32_t i = 0; i < tree->column_count; i++)
        if (tree->events[i] != tree->stacks->event)
            chains_free(tree->chains[i]);

    g_array_unref(tree->nodes);
    g_array_unref(tree->costs);
    g_array_unref(tree->strands);
    g_free(tree->events);
    g_free((void *)tree->chains);
    g_free(tree->marks);
    g_free(tree->child_of_function);
    g_free(tree);
}

static uint32_t mark_of(JoinedTree *tree, uint32_t function)
{
    if (!tree->marks[function])
        tree->marks[function] = (uint32_t)path_key_extend((PathKey){0}, tree->stacks, function).digest;
    return tree->marks[function];
}

static int compare_marked(const void *left, const void *right, void *functions)
{
    return call_stacks_compare(functions, ((const SortItem *)left)->value, ((const SortItem *)right)->value);
}

/* The functions that the strands go on to, by their marks. Names, which are slow to compare, decide only
 * between equal ones. */
static GArray *list_functions(JoinedTree *tree, const JoinedNode *parent, Strand *strands)
{
    /* In a loop of its own, the waits for memory overlap. */
    for (uint32_t i = 0; i < parent->strand_count; i++)
        strands[i].function = function_at(tree, strands[i], parent->depth);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(SortItem));
    for (uint32_t i = 0; i < parent->strand_count; i++)
        if (!tree->child_of_function[strands[i].function]++)
            g_array_append_vals(functions,
                                &(SortItem){mark_of(tree, strands[i].function), strands[i].function}, 1);
    sort_by_key((void *)functions->data, functions->len);
    sort_ties((void *)functions->data, functions->len, compare_marked, tree->stacks->functions);
    return functions;
}

/* Gives the node a child for each function that its strands go on to. */
static void add_children(JoinedTree *tree, JoinedNode *parent, Strand *strands)
{
    g_autoptr(GArray) functions = list_functions(tree, parent, strands);
    parent->first_child = tree->nodes->len;
    parent->child_count = functions->len;
    JoinedNode *children = add_nodes(tree, functions->len);
    uint32_t first_strand = parent->first_strand;
    for (uint32_t i = 0; i < functions->len; i++) {
        const SortItem item = g_array_index(functions, SortItem, i);
        const uint32_t function = item.value, mark = i ? MAX(item.key, children[i - 1].mark + 1) : item.key;
        children[i] = (JoinedNode){function, mark, .first_strand = first_strand, .depth = parent->depth + 1};
        first_strand += tree->child_of_function[function];
        tree->child_of_function[function] = parent->first_child + i;
    }
}

JoinedNode joined_tree_unfold(JoinedTree *tree, uint32_t node)
{
    JoinedNode parent = joined_tree_node(tree, node);
    if (parent.child_count || !parent.strand_count)
        return parent;
    /* The children share out their parent's place among the strands. */
    Strand *all = (void *)tree->strands->data;
    g_autofree Strand *strands = g_memdup2(all + parent.first_strand, parent.strand_count * sizeof(Strand));
    add_children(tree, &parent, strands);
    JoinedNode *nodes = (void *)tree->nodes->data;
    for (uint32_t i = 0; i < parent.strand_count; i++) {
        const uint32_t child = tree->child_of_function[strands[i].function];
        const Chain *chain = chain_of(tree, strands[i]);
        JoinedCost *cost = &joined_tree_costs(tree, child)[strands[i].column];
        const bool goes_on = chain->depth > nodes[child].depth;
        cost_add(&cost->total, chain->cost);
        if (tree->is_bottom_up ? !node : !goes_on)
            cost_add(&cost->self, chain->cost);
        if (goes_on)
            all[nodes[child].first_strand + nodes[child].strand_count++] = strands[i];
    }
    for (uint32_t i = 0; i < parent.child_count; i++)
        tree->child_of_function[nodes[parent.first_child + i].function] = 0;
    return nodes[node] = parent;
}

uint32_t joined_tree_child(JoinedTree *tree, uint32_t node, uint32_t mark)
{
    const JoinedNode parent = joined_tree_unfold(tree, node);
    for (uint32_t i = 0; i < parent.child_count; i++)
        if (joined_tree_node(tree, parent.first_child + i).mark == mark)
            return parent.first_child + i;
    return NO_CLASS;
}

double joined_tree_share(const JoinedTree *tree, uint32_t node, uint32_t whole)
{
    const JoinedCost *parts = joined_tree_costs(tree, node), *wholes = joined_tree_costs(tree, whole);
    double most = 0;
    for (uint32_t i = 0; i < tree->column_count; i++)
        if (wholes[i].total.period)
            most = MAX(most, (double)parts[i].total.period / (double)wholes[i].total.period);
    return most;
}

/* A matching node, told from others by a digest of the way to it, so that none has to be built. */
typedef struct {
    uint64_t digest;
    uint64_t period; /* in the event asked for */
    Strand example;
    uint32_t depth;
} Match;

static int compare_matches(const void *left, const void *right)
{
    const Match *a = left, *b = right;
    if (a->period != b->period)
        return a->period > b->period ? -1 : 1;
    return compare_numbers(a->digest, b->digest);
}

static Match *find_match(JoinedTree *tree, Strand strand, const bool *matching, Interner *matches)
{
    uint64_t digest = 0;
    for (uint32_t level = 0; level < chain_of(tree, strand)->depth; level++) {
        const uint32_t function = function_at(tree, strand, level);
        digest = (digest ^ digest >> 32 ^ mark_of(tree, function)) * 0x9e3779b97f4a7c15;
        if (!matching[function])
            continue;
        Match *match = intern_record(matches, &digest, 1);
        match->example = strand;
        match->depth = level + 1;
        return match;
    }
    return NULL;
}

static GArray *way_to(JoinedTree *tree, const Match *match)
{
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t level = 0, node = 0; level < match->depth; level++) {
        const uint32_t function = function_at(tree, match->example, level);
        node = joined_tree_unfold(tree, node).first_child;
        while (joined_tree_node(tree, node).function != function)
            node++;
        g_array_append_vals(marks, &(uint32_t){joined_tree_node(tree, node).mark}, 1);
    }
    return marks;
}

JoinedSearch joined_tree_search(JoinedTree *tree, const char *text, NameStyle names, uint32_t event,
                                uint32_t most_ways)
{
    g_autofree bool *matching = call_stacks_search(tree->stacks, text, names).matches;
    g_auto(Interner) matches = interner_new(1, sizeof(Match) - sizeof(uint64_t));
    JoinedSearch search = {.ways = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (Strand strand = {0}; strand.column < tree->column_count; strand.column++)
        for (strand.chain = 0; strand.chain < tree->chains[strand.column]->count; strand.chain++) {
            Match *match = find_match(tree, strand, matching, &matches);
            if (match && tree->events[strand.column] == event) {
                match->period += chain_of(tree, strand)->cost.period;
                cost_add(&search.cost, chain_of(tree, strand)->cost);
            }
        }
    search.count = matches.count;
    if (matches.count)
        qsort(matches.records, matches.count, sizeof(Match), compare_matches);
    for (uint32_t i = 0; i < MIN(matches.count, most_ways); i++)
        g_ptr_array_add(search.ways, way_to(tree, interner_record(&matches, i)));
    return search;
}
