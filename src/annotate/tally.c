#include "annotate/tally.h"

typedef struct {
    uint64_t key;                       /* the parent and the counter */
    uint32_t first_child, next_sibling; /* EMPTY_PATH for none */
    Cost costs[];
} Path;

static Path *path_at(const Tally *tally, uint32_t path)
{
    return interner_record(&tally->paths, path);
}

static uint32_t parent_of(const Path *path)
{
    return (uint32_t)(path->key >> 32);
}

static uint32_t counter_of(const Path *path)
{
    return (uint32_t)path->key;
}

Tally tally_new(uint32_t event_count)
{
    Tally tally = {interner_new(1, sizeof(Path) - sizeof(uint64_t) + event_count * sizeof(Cost)),
                   event_count};
    intern(&tally.paths, &(uint64_t){UINT64_MAX}, 1); /* EMPTY_PATH */
    return tally;
}

void tally_clear(Tally *tally)
{
    interner_clear(&tally->paths);
}

uint32_t tally_extend(Tally *tally, uint32_t path, uint32_t counter)
{
    return intern(&tally->paths, &(uint64_t){pack_pair(path, counter)}, 1);
}

void tally_add(Tally *tally, uint32_t path, uint32_t event, Cost cost)
{
    cost_add(&path_at(tally, path)->costs[event], cost);
}

static void add_costs(const Tally *tally, Cost *sums, const Cost *costs)
{
    for (uint32_t event = 0; event < tally->event_count; event++)
        cost_add(&sums[event], costs[event]);
}

/* A path has a higher number than its parent, so one pass backwards both sums and links the tree. */
static void sum_subtrees(Tally *tally)
{
    for (uint32_t id = tally->paths.count - 1; id != EMPTY_PATH; id--) {
        Path *path = path_at(tally, id), *parent = path_at(tally, parent_of(path));
        add_costs(tally, parent->costs, path->costs);
        path->next_sibling = parent->first_child;
        parent->first_child = id;
    }
}

/* The path after `id` in depth-first order. `depths` loses the counters that are left behind. */
static uint32_t next_path(const Tally *tally, uint32_t id, uint32_t *depths)
{
    if (path_at(tally, id)->first_child)
        return path_at(tally, id)->first_child;
    while (id != EMPTY_PATH) {
        const Path *path = path_at(tally, id);
        depths[counter_of(path)]--;
        if (path->next_sibling)
            return path->next_sibling;
        id = parent_of(path);
    }
    return EMPTY_PATH;
}

Cost *tally_finish(Tally *tally, uint32_t counter_count)
{
    sum_subtrees(tally);
    Cost *sums = g_new0(Cost, (size_t)counter_count * tally->event_count);
    g_autofree uint32_t *depths = g_new0(uint32_t, counter_count);
    for (uint32_t id = next_path(tally, EMPTY_PATH, depths); id != EMPTY_PATH;
         id = next_path(tally, id, depths)) {
        const Path *path = path_at(tally, id);
        if (depths[counter_of(path)]++ == 0)
            add_costs(tally, sums + (size_t)counter_of(path) * tally->event_count, path->costs);
    }
    return sums;
}
