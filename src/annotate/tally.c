#include "annotate/tally.h"

typedef struct {
    TallyStep step;
    uint32_t parent, first_child, next_sibling; /* EMPTY_PATH for none */
} Path;

static Path *path_at(const Tally *tally, uint32_t path)
{
    return &g_array_index(tally->paths, Path, path);
}

static Cost *costs_of(const Tally *tally, uint32_t path)
{
    return (Cost *)(void *)tally->costs->data + (size_t)path * tally->event_count;
}

Tally tally_new(const uint32_t *counters, uint32_t event_count)
{
    Tally tally = {counters, event_count, g_array_new(FALSE, FALSE, sizeof(Path)),
                   g_array_new(FALSE, TRUE, event_count * sizeof(Cost))};
    tally_extend(&tally, EMPTY_PATH, (TallyStep){0});
    return tally;
}

void tally_clear(Tally *tally)
{
    g_array_unref(tally->paths);
    g_array_unref(tally->costs);
}

uint32_t tally_extend(Tally *tally, uint32_t path, TallyStep step)
{
    return g_array_append_vals(tally->paths, &(Path){step, .parent = path}, 1)->len - 1;
}

void tally_add(Tally *tally, uint32_t path, uint32_t event, Cost cost)
{
    if (path >= tally->costs->len)
        g_array_set_size(tally->costs, tally->paths->len);
    cost_add(&costs_of(tally, path)[event], cost);
}

static void add_costs(const Tally *tally, Cost *sums, const Cost *costs)
{
    for (uint32_t event = 0; event < tally->event_count; event++)
        cost_add(&sums[event], costs[event]);
}

/* A path has a higher number than its parent, so one pass backwards both sums and links the tree. */
static void sum_subtrees(Tally *tally)
{
    g_array_set_size(tally->costs, tally->paths->len);
    for (uint32_t id = tally->paths->len - 1; id != EMPTY_PATH; id--) {
        Path *path = path_at(tally, id), *parent = path_at(tally, path->parent);
        add_costs(tally, costs_of(tally, path->parent), costs_of(tally, id));
        path->next_sibling = parent->first_child;
        parent->first_child = id;
    }
}

/* The extra one is the last. */
static uint32_t counter_at(const Tally *tally, TallyStep step, uint32_t index)
{
    return index < step.count ? tally->counters[step.first + index] : step.extra;
}

/* The path after `id` in depth-first order. `depths` loses the counters that are left behind. */
static uint32_t next_path(const Tally *tally, uint32_t id, uint32_t *depths)
{
    if (path_at(tally, id)->first_child)
        return path_at(tally, id)->first_child;
    while (id != EMPTY_PATH) {
        const Path *path = path_at(tally, id);
        for (uint32_t i = 0; i <= path->step.count; i++)
            depths[counter_at(tally, path->step, i)]--;
        if (path->next_sibling)
            return path->next_sibling;
        id = path->parent;
    }
    return EMPTY_PATH;
}

Cost *tally_finish(Tally *tally, uint32_t counter_count)
{
    sum_subtrees(tally);
    Cost *sums = g_new0(Cost, (size_t)counter_count * tally->event_count);
    g_autofree uint32_t *depths = g_new0(uint32_t, counter_count);
    depths[NO_COUNTER] = 1;
    for (uint32_t id = next_path(tally, EMPTY_PATH, depths); id != EMPTY_PATH;
         id = next_path(tally, id, depths)) {
        const TallyStep step = path_at(tally, id)->step;
        for (uint32_t i = 0; i <= step.count; i++) {
            const uint32_t counter = counter_at(tally, step, i);
            if (depths[counter]++ == 0)
                add_costs(tally, sums + (size_t)counter * tally->event_count, costs_of(tally, id));
        }
    }
    return sums;
}
