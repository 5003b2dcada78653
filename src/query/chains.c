#include "query/chains.h"

#include "base/memory.h"

/* A path is a stack of labels, as a node is a stack of locations. */
typedef struct {
    uint64_t caller_and_label;
    uint64_t depth;
} Path;

typedef struct {
    uint64_t context_and_path, sampled_class;
    Cost cost;
} PathCost;

static uint32_t row_class(const Grouping *rows, uint32_t frame)
{
    return selection_has_no_row(rows->selection, frame) ? NO_CLASS : rows->class_of_frame[frame];
}

static uint32_t *label_frames(Chains *chains, const Grouping *rows, const Grouping *names)
{
    const FrameSet *frames = rows->frames;
    g_auto(Interner) labels = interner_new(2, 0);
    uint32_t *label_of = g_new(uint32_t, frames->count);
    for (uint32_t i = 0; i < frames->count; i++) {
        const uint32_t flags = names ? frames->frames[i].location->flags : 0;
        const Label label = {row_class(rows, i), names ? names->class_of_frame[i] : 0,
                             flags & LOCATION_BRANCH ? flags : 0, flags & LOCATION_INFERRED};
        label_of[i] = intern(&labels,
                             (uint64_t[]){pack_pair(label.frame_class, label.name),
                                          pack_pair(label.branch, label.is_inferred)},
                             2);
    }
    chains->label_count = labels.count;
    chains->labels = g_new(Label, labels.count);
    for (uint32_t i = 0; i < labels.count; i++) {
        const uint64_t *key = interner_record(&labels, i);
        chains->labels[i] = (Label){key[0] >> 32, (uint32_t)key[0], key[1] >> 32, key[1] & 1};
    }
    return label_of;
}

static uint32_t extend_path(Interner *paths, uint32_t caller, uint32_t label)
{
    const uint32_t known = paths->count, id = intern(paths, &(uint64_t){pack_pair(caller, label)}, 1);
    if (id == known)
        ((Path *)interner_record(paths, id))->depth =
            caller == NO_STACK ? 1 : ((const Path *)interner_record(paths, caller))->depth + 1;
    return id;
}

/* A branch history starts with the newest branch. The sampled frame has its place after the oldest. */
static bool precedes_history(const Chains *chains, const Interner *paths, uint32_t caller, uint32_t label)
{
    if (caller == NO_STACK || chains->labels[label].branch)
        return false;
    return chains->labels[(uint32_t)((const Path *)interner_record(paths, caller))->caller_and_label].branch;
}

static void spell_out(Chains *chains, const Interner *paths, const Interner *costs)
{
    chains->count = costs->count;
    chains->chains = g_new(Chain, costs->count);
    for (uint32_t i = 0; i < costs->count; i++) {
        const PathCost *cost = interner_record(costs, i);
        const Path *path = interner_record(paths, (uint32_t)cost->context_and_path);
        chains->chains[i] = (Chain){cost->context_and_path >> 32, cost->sampled_class, path->depth,
                                    chains->frame_count, cost->cost};
        chains->frame_count += path->depth;
    }
    if (chains->frame_count > UINT32_MAX)
        g_error("the distinct stacks have more than %u frames", UINT32_MAX);
    chains->frames = table_memory_new(chains->frame_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < costs->count; i++) {
        uint32_t id = (uint32_t)((const PathCost *)interner_record(costs, i))->context_and_path;
        for (uint32_t level = chains->chains[i].depth; level-- > 0;) {
            const Path *path = interner_record(paths, id);
            chains->frames[chains->chains[i].first + level] = (uint32_t)path->caller_and_label;
            id = path->caller_and_label >> 32;
        }
    }
}

Chains *chains_new(const Grouping *rows, const Grouping *names, uint32_t event)
{
    const Profile *profile = rows->profile;
    Chains *chains = g_new0(Chains, 1);
    g_autofree uint32_t *label_of = label_frames(chains, rows, names);

    bool has_history = false;
    for (uint32_t i = 0; i < chains->label_count; i++)
        has_history |= chains->labels[i].branch != 0;

    g_auto(Interner) paths = interner_new(1, sizeof(uint64_t));
    g_autofree uint32_t *path_of = g_new(uint32_t, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        const FrameRange frames = frames_in_stack(rows->frames, node.location);
        path_of[i] = node.caller == NO_STACK ? NO_STACK : path_of[node.caller];
        for (uint32_t frame = frames.first; frame < frames.first + frames.count; frame++)
            if (!(has_history && precedes_history(chains, &paths, path_of[i], label_of[frame])))
                path_of[i] = extend_path(&paths, path_of[i], label_of[frame]);
    }

    g_auto(Interner) costs = interner_new(2, sizeof(Cost));
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        if (profile_column(profile, row->context, COLUMN_EVENT) != event)
            continue;
        const uint64_t key[] = {pack_pair(rows->class_of_context[row->context], path_of[row->stack]),
                                row_class(rows, profile->nodes[row->stack].location)};
        cost_add(&((PathCost *)intern_record(&costs, key, 2))->cost, row->cost);
    }
    spell_out(chains, &paths, &costs);
    return chains;
}

void chains_free(Chains *chains)
{
    if (!chains)
        return;
    table_memory_free(chains->frames, chains->frame_count * sizeof(uint32_t));
    g_free(chains->chains);
    g_free(chains->labels);
    g_free(chains);
}
