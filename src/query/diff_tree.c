#include "query/diff_tree.h"

#include "query/frame_test.h"
#include "query/graph_growth.h"
#include "query/matching.h"

static uint64_t matched_number(const DiffStacks *stacks, Side side, const Key *matched, const Frame *frame)
{
    const Grouping *functions = stacks->sides[side]->functions;
    const KeyScope scope = {functions->profile, functions->frames, .texts = functions->texts};
    return matched->of_frame(matched, &scope, frame).number;
}

#define UNNAMED UINT64_MAX

/* `names` gets the matched object and symbol of each new function. */
static void match_functions(DiffStacks *stacks, Side side, Interner *names)
{
    const CallStacks *own = stacks->sides[side];
    const Key *object = matching_key(stacks->diff->matching, side, object_key),
              *symbol = matching_key(stacks->diff->matching, side, symbol_key);
    const uint32_t count = own->functions->frame_classes.count;
    stacks->matches[side] = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const Frame *frame = own->examples[i];
        const bool has_name = frame_function(frame) || location_is_unknown_caller(frame->location);
        const uint64_t name[] = {matched_number(stacks, side, object, frame),
                                 has_name ? matched_number(stacks, side, symbol, frame) : UNNAMED};
        stacks->matches[side][i] = intern(names, name, G_N_ELEMENTS(name));
        if (names->count > stacks->functions->len)
            g_array_append_vals(stacks->functions, &(DiffFunction){own, .function = i}, 1);
    }
}

static Answer *ask_stacks(Explorer *explorer, const Answer *origin, GError **error)
{
    const QueryOptions options = call_stacks_options(origin, false);
    return explorer_ask(
        explorer, &(Question){&options, origin->zooms, .for_stacks = true, .may_be_empty = true}, error);
}

DiffStacks *diff_stacks_new(Explorer *const explorers[SIDES], const Question *question,
                            const DiffOptions *options, GError **error)
{
    QueryOptions asked = *question->options;
    asked.sort = object_key->name;
    asked.children = SWITCH_OFF;
    asked.branch_stack = SWITCH_OFF;
    g_autoptr(Diff) diff =
        diff_ask(explorers, &(Question){&asked, question->zooms, .also.stacks = true}, options, error);
    g_autoptr(Answer) before = diff ? ask_stacks(explorers[BEFORE], diff->sides[BEFORE].answer, error) : NULL;
    g_autoptr(Answer) after = before ? ask_stacks(explorers[AFTER], diff->sides[AFTER].answer, error) : NULL;
    if (!after)
        return NULL;
    DiffStacks *stacks = g_new(DiffStacks, 1);
    *stacks = (DiffStacks){diff, .functions = g_array_new(FALSE, FALSE, sizeof(DiffFunction))};
    g_auto(Interner) names = interner_new(2, 0);
    for (Side side = SIDES; side-- > 0;) {
        stacks->sides[side] = call_stacks_of(side == AFTER ? after : before, diff->sides[side].event);
        match_functions(stacks, side, &names);
    }
    for (uint32_t i = 0; i < names.count; i++) {
        const uint64_t *name = interner_record(&names, i);
        g_array_index(stacks->functions, DiffFunction, i).digest =
            path_key_digest(matching_text(diff->matching, name[0]),
                            name[1] == UNNAMED ? NULL : matching_text(diff->matching, name[1]));
    }
    stacks->diff = g_steal_pointer(&diff);
    return stacks;
}

void diff_stacks_free(DiffStacks *stacks)
{
    for (Side side = 0; side < SIDES; side++) {
        call_stacks_free(stacks->sides[side]);
        g_free(stacks->matches[side]);
    }
    g_array_unref(stacks->functions);
    diff_free(stacks->diff);
    g_free(stacks);
}

bool *diff_stacks_search(const DiffStacks *stacks, const char *text, NameStyle names, Cost costs[SIDES])
{
    bool *found = g_new0(bool, stacks->functions->len + 1);
    for (Side side = 0; side < SIDES; side++) {
        const StackSearch search = call_stacks_search(stacks->sides[side], text, names);
        for (uint32_t i = 0; i < stacks->sides[side]->functions->frame_classes.count; i++)
            found[stacks->matches[side][i]] |= search.matches[i];
        costs[side] = search.cost;
        g_free(search.matches);
    }
    return found;
}

GArray *diff_stacks_find_path(const DiffStacks *stacks, PathKey key, bool is_bottom_up)
{
    for (Side side = 0;; side++) {
        const uint32_t count = stacks->sides[side]->functions->frame_classes.count;
        g_autofree uint64_t *digests = g_new(uint64_t, count);
        for (uint32_t i = 0; i < count; i++)
            digests[i] = diff_function(stacks, stacks->matches[side][i])->digest;
        GArray *path = path_key_find_by(key, stacks->sides[side], digests, is_bottom_up);
        for (uint32_t i = 0; i < path->len; i++)
            g_array_index(path, uint32_t, i) = stacks->matches[side][g_array_index(path, uint32_t, i)];
        if (path->len || side == AFTER)
            return path;
        g_array_unref(path);
    }
}

/* What is left of a chain below a node. */
typedef struct {
    Tail tail;
    uint32_t side;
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
    size_t tests;
    CallGraph *tree;
    GArray *changes;
    GPtrArray *strands;  /* for each node, an array of them until it is split */
    uint32_t *branch_of; /* for each function: 0, or its branch plus one */
} Growth;

static void judge(const Growth *growth, Change *change)
{
    change->is_significant = change_is_significant(growth->stacks->diff, change->costs[BEFORE],
                                                   change->costs[AFTER], growth->tests);
}

static void add_node(Growth *growth, uint32_t parent, const Branch *branch)
{
    const GraphNode node = {branch->function, parent, .cost = branch->totals[growth->widths]};
    NodeChanges changes = {0};
    memcpy(changes.changes[DIFF_INCLUSIVE].costs, branch->totals, sizeof branch->totals);
    judge(growth, &changes.changes[DIFF_INCLUSIVE]);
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
        if (least ? branch->totals[growth->widths].period >= least : branch->function == request->focus[node])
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
    if (!growth->request->is_bottom_up) {
        memcpy(changes[DIFF_SELF].costs, ending, sizeof ending);
        judge(growth, &changes[DIFF_SELF]);
    } else if (index && !node->parent) {
        changes[DIFF_SELF] = changes[DIFF_INCLUSIVE];
    }
}

CallGraph *diff_tree_new(const DiffStacks *stacks, const TreeRequest *request, Side widths, GArray **changes)
{
    g_autoptr(GPtrArray) strands = g_ptr_array_new();
    g_autofree uint32_t *branch_of = g_new0(uint32_t, stacks->functions->len);
    CallGraph *tree = g_new(CallGraph, 1);
    *tree = (CallGraph){GRAPH_ABSOLUTE, stacks->sides[widths]->base.period,
                        .nodes = g_array_new(FALSE, FALSE, sizeof(GraphNode))};
    *changes = g_array_new(FALSE, FALSE, sizeof(NodeChanges));
    Growth growth = {stacks,  request,  {.callers_first = !request->is_bottom_up}, widths, 1, tree, *changes,
                     strands, branch_of};
    Branch root = {NO_CLASS, .strands = g_array_new(FALSE, FALSE, sizeof(Strand))};
    for (Side side = 0; side < SIDES; side++) {
        const Chains *chains = stacks->sides[side]->chains;
        /* The whole tree has no more nodes than this. */
        growth.tests += request->is_bottom_up ? chains->frame_count : chains->path_count;
        for (uint32_t i = 0; i < chains->count; i++) {
            const Strand strand = {tail_of_chain(&growth.rules, &chains->chains[i]), .side = side};
            cost_add(&root.totals[side], strand.tail.cost);
            g_array_append_val(root.strands, strand);
        }
    }
    add_node(&growth, 0, &root);
    for (uint32_t i = 0; i < tree->nodes->len; i++)
        split(&growth, i);
    return tree;
}
