#include "query/children.h"

#include "base/memory.h"
#include "base/sort.h"

/* What one context's chains add up to at and below a path. */
typedef struct {
    Cost cost;
    uint32_t deepest; /* 0 if they do not reach it */
} Subtree;

typedef struct {
    const Chains *chains;
    bool callers_first;
    ChildrenSink *sink;
    void *context;
    bool *is_first; /* by path */
    Subtree *subtrees;
    uint32_t *reached; /* paths, each after its caller */
    uint32_t reached_count;
} Sums;

static uint32_t class_of(const Chains *chains, uint32_t path)
{
    return chains->labels[chains->paths[path].label].frame_class;
}

/* A path's place in a depth-first order, in which its subtree is the `size` places from there. */
typedef struct {
    uint32_t path, size, path_class;
} Place;

/* The order is computed in passes, since a walk of the tree would wait for memory at every step. */
bool *chains_find_first_occurrences(const Chains *chains, const uint32_t *class_of_label,
                                    uint32_t class_count)
{
    const uint32_t top = chains->path_count;
    g_autofree uint32_t *marks = g_new0(uint32_t, top + 1); /* a size, and then the next child's place */
    for (uint32_t path = top; path-- > 0;)
        marks[MIN(chains->paths[path].caller, top)] += ++marks[path];
    marks[top] = 0;
    Place *order = table_memory_new(top * sizeof(Place));
    for (uint32_t path = 0; path < top; path++) {
        uint32_t *next = &marks[MIN(chains->paths[path].caller, top)];
        const uint32_t place = *next;
        order[place] =
            (Place){path, marks[path], MIN(class_of_label[chains->paths[path].label], class_count)};
        *next += marks[path];
        marks[path] = place + 1;
    }
    g_autofree uint32_t *open_until = g_new0(uint32_t, class_count + 1);
    bool *is_first = g_new0(bool, top + 1);
    for (uint32_t place = 0; place < top; place++) {
        uint32_t *until = &open_until[order[place].path_class];
        is_first[order[place].path] = place >= *until;
        *until = MAX(*until, place + order[place].size);
    }
    table_memory_free(order, top * sizeof(Place));
    return is_first;
}

Cost *chains_sum_paths(const Chains *chains)
{
    Cost *totals = g_new0(Cost, chains->path_count + 1);
    for (const Chain *chain = chains->chains; chain < chains->chains + chains->count; chain++)
        cost_add(&totals[chain->path], chain->cost);
    for (uint32_t i = chains->path_count; i-- > 0;)
        cost_add(&totals[MIN(chains->paths[i].caller, chains->path_count)], totals[i]);
    return totals;
}

static void add_chain(Sums *sums, const Chain *chain)
{
    const Chains *chains = sums->chains;
    const uint32_t start = sums->reached_count;
    for (uint32_t path = chain->path; path != NO_STACK && !sums->subtrees[path].deepest;
         path = chains->paths[path].caller) {
        sums->subtrees[path].deepest = chains->paths[path].depth;
        sums->reached[sums->reached_count++] = path;
    }
    for (uint32_t low = start, high = sums->reached_count; low + 1 < high; low++, high--) {
        const uint32_t path = sums->reached[low];
        sums->reached[low] = sums->reached[high - 1];
        sums->reached[high - 1] = path;
    }
    cost_add(&sums->subtrees[chain->path].cost, chain->cost);
    if (chain->sampled_class == NO_CLASS)
        return;

    /* The sampled row's graph has the whole chain. With inlined frames, it need not be on the path. */
    uint32_t path = chain->path;
    while (path != NO_STACK && class_of(chains, path) != chain->sampled_class)
        path = chains->paths[path].caller;
    sums->sink(sums->context, chain->context_class, chain->sampled_class,
               path == NO_STACK ? chain->cost : (Cost){0}, chain->depth);
}

static void hand_out(Sums *sums, uint32_t context_class)
{
    while (sums->reached_count) {
        const uint32_t id = sums->reached[--sums->reached_count], frame_class = class_of(sums->chains, id);
        const Path path = sums->chains->paths[id];
        const Subtree subtree = sums->subtrees[id];
        if (frame_class != NO_CLASS && (sums->is_first[id] || !sums->callers_first))
            sums->sink(sums->context, context_class, frame_class,
                       sums->is_first[id] ? subtree.cost : (Cost){0},
                       sums->callers_first ? subtree.deepest - path.depth + 1 : path.depth);
        if (path.caller != NO_STACK) {
            cost_add(&sums->subtrees[path.caller].cost, subtree.cost);
            sums->subtrees[path.caller].deepest = MAX(sums->subtrees[path.caller].deepest, subtree.deepest);
        }
        sums->subtrees[id] = (Subtree){0};
    }
}

void children_add_up(const Chains *chains, uint32_t class_count, bool callers_first, ChildrenSink *sink,
                     void *context)
{
    g_autofree uint32_t *classes = g_new0(uint32_t, chains->label_count);
    for (uint32_t i = 0; i < chains->label_count; i++)
        classes[i] = chains->labels[i].frame_class;
    g_autofree bool *is_first = chains_find_first_occurrences(chains, classes, class_count);
    g_autofree uint32_t *reached = g_new(uint32_t, chains->path_count + 1);
    Sums sums = {chains,   callers_first,
                 sink,     context,
                 is_first, table_memory_new(chains->path_count * sizeof(Subtree)),
                 reached,  0};
    g_autofree SortItem *order = g_new(SortItem, chains->count + 1);
    for (uint32_t i = 0; i < chains->count; i++)
        order[i] = (SortItem){chains->chains[i].context_class, i};
    sort_by_key(order, chains->count);
    for (uint32_t i = 0; i < chains->count; i++) {
        add_chain(&sums, &chains->chains[order[i].value]);
        if (i + 1 == chains->count || order[i + 1].key != order[i].key)
            hand_out(&sums, order[i].key);
    }
    table_memory_free(sums.subtrees, chains->path_count * sizeof(Subtree));
}
