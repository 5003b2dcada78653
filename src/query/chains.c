#include "query/chains.h"

#include "base/exhaustion.h"
#include "base/memory.h"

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
    g_autofree uint32_t *last_of_class = g_new0(uint32_t, (names ? names : rows)->frame_classes.count);
    uint32_t *label_of = g_new(uint32_t, frames->count);
    for (uint32_t i = 0; i < frames->count; i++) {
        const uint32_t flags = names ? frames->frames[i].location->flags : 0;
        const Label label = {row_class(rows, i), names ? names->class_of_frame[i] : 0,
                             flags & LOCATION_BRANCH ? flags : 0, flags & LOCATION_INFERRED};
        const uint64_t key[] = {pack_pair(label.frame_class, label.name),
                                pack_pair(label.branch, label.is_inferred)};
        /* The frames of a class nearly always have one label. */
        uint32_t *last = &last_of_class[(names ? names : rows)->class_of_frame[i]];
        if (!labels.count || memcmp(interner_record(&labels, *last), key, sizeof key) != 0)
            *last = intern(&labels, key, 2);
        label_of[i] = *last;
    }
    chains->label_count = labels.count;
    chains->labels = g_new(Label, labels.count);
    for (uint32_t i = 0; i < labels.count; i++) {
        const uint64_t *key = interner_record(&labels, i);
        chains->labels[i] = (Label){key[0] >> 32, (uint32_t)key[0], key[1] >> 32, key[1] & 1};
    }
    return label_of;
}

/* A branch history starts with the newest branch. The sampled frame has its place after the oldest. */
static bool precedes_history(const Chains *chains, const Interner *paths, uint32_t caller, uint32_t label)
{
    if (caller == NO_STACK || chains->labels[label].branch)
        return false;
    return chains->labels[(uint32_t)paths->records[caller]].branch;
}

/* Goes outwards only as far as a path that an earlier chain has. The rest of that page is copied from there,
 * and the pages before it are shared. `spelt` has for each path the number of a frame, plus one. */
static void spell_chain(Chains *chains, const Chain *chain, uint32_t *spelt, uint32_t *used)
{
    uint32_t known = chain->path, depth = chain->depth;
    for (; depth && !spelt[known]; depth--)
        known = chains->paths[known].caller;
    const uint32_t model = depth ? spelt[known] - depth : 0, shared = depth / CHAIN_PAGE;
    uint32_t *pages = chains->pages + chain->first / CHAIN_PAGE, *own = chains->frames + *used;
    for (uint32_t page = 0; page * CHAIN_PAGE < chain->depth; page++)
        pages[page] =
            page < shared ? chains->pages[model / CHAIN_PAGE + page] : *used + (page - shared) * CHAIN_PAGE;
    if (depth % CHAIN_PAGE)
        memcpy(own, chains_frame(chains, model + shared * CHAIN_PAGE), depth % CHAIN_PAGE * sizeof *own);
    for (uint32_t level = chain->depth, id = chain->path; level > depth;
         level--, id = chains->paths[id].caller) {
        spelt[id] = chain->first + level;
        own[level - 1 - shared * CHAIN_PAGE] = chains->paths[id].label;
    }
    *used += chain->depth - shared * CHAIN_PAGE;
}

void chains_spell_out(Chains *chains)
{
    if (chains->frames)
        return;
    if (chains->page_count > UINT32_MAX / CHAIN_PAGE)
        end_past_limit("frames in the distinct stacks", UINT32_MAX);
    chains->frames = table_memory_new(chains->frame_room * sizeof(uint32_t));
    chains->pages = g_new0(uint32_t, chains->page_count + 1);
    g_autofree uint32_t *spelt = g_new0(uint32_t, chains->path_count + 1);
    for (uint32_t i = 0, used = 0; i < chains->count; i++)
        spell_chain(chains, &chains->chains[i], spelt, &used);
}

static void keep(Chains *chains, const Interner *paths, const Interner *costs)
{
    chains->path_count = paths->count;
    chains->paths = g_new0(Path, paths->count + 1);
    for (uint32_t id = 0; id < paths->count; id++) {
        const uint32_t caller = paths->records[id] >> 32;
        chains->paths[id] = (Path){caller, (uint32_t)paths->records[id],
                                   caller == NO_STACK ? 1 : chains->paths[caller].depth + 1};
    }
    chains->count = costs->count;
    chains->chains = g_new(Chain, costs->count);
    for (uint32_t i = 0; i < costs->count; i++) {
        const PathCost *cost = interner_record(costs, i);
        const uint32_t path = (uint32_t)cost->context_and_path, depth = chains->paths[path].depth;
        chains->chains[i] = (Chain){cost->context_and_path >> 32,    cost->sampled_class, path, depth,
                                    chains->page_count * CHAIN_PAGE, cost->cost};
        chains->page_count += (depth + CHAIN_PAGE - 1) / CHAIN_PAGE;
        chains->frame_room += MIN(depth, CHAIN_PAGE - 1);
    }
    /* A chain stores the paths that it is the first to have, and copies less than a page. */
    chains->frame_room += paths->count;
}

typedef struct {
    const Chains *chains;
    const Profile *profile;
    const FrameSet *frames;
    const uint32_t *label_of;
    bool has_history;
    Interner paths;
    uint32_t *path_of; /* by node */
} Tracing;

/* Interns all but the node's last frame, and sets `key` to what is left. Returns false if nothing is. */
static inline bool begin_node(Tracing *tracing, uint32_t index, uint64_t *key)
{
    const StackNode node = tracing->profile->nodes[index];
    const FrameRange range = frames_in_stack(tracing->frames, node.location);
    uint32_t path = node.caller == NO_STACK ? NO_STACK : tracing->path_of[node.caller];
    for (uint32_t frame = range.first; frame < range.first + range.count; frame++) {
        if (tracing->has_history &&
            precedes_history(tracing->chains, &tracing->paths, path, tracing->label_of[frame]))
            continue;
        *key = pack_pair(path, tracing->label_of[frame]);
        if (frame + 1 == range.first + range.count)
            return true;
        path = intern(&tracing->paths, key, 1);
    }
    tracing->path_of[index] = path;
    return false;
}

/* NULL stands for all, where no other event has samples. Hundreds of tracepoints may each have a few of the
 * stacks. */
static bool *nodes_of_event(const Profile *profile, uint32_t event)
{
    bool has_others = false;
    for (uint32_t other = 0; other < profile->event_count; other++)
        has_others |= other != event && profile->events[other].total.samples;
    if (!has_others)
        return NULL;
    bool *is_used = g_new0(bool, profile->node_count + 1);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        if (profile_column(profile, row->context, COLUMN_EVENT) == event)
            for (uint32_t node = row->stack; node != NO_STACK && !is_used[node];
                 node = profile->nodes[node].caller)
                is_used[node] = true;
    return is_used;
}

static void trace_nodes(Tracing *tracing, uint32_t event)
{
    const Profile *profile = tracing->profile;
    g_autofree bool *is_used = nodes_of_event(profile, event);
    uint64_t keys[INTERNED_AT_ONCE] = {0};
    uint32_t nodes[INTERNED_AT_ONCE], ids[INTERNED_AT_ONCE] = {0};
    for (uint32_t next = 0; next < profile->node_count;) {
        size_t count = 0;
        if (is_used && !is_used[next]) {
            next++;
            continue;
        }
        for (const uint32_t end = next + independent_nodes(profile, next, INTERNED_AT_ONCE); next < end;
             next++)
            if ((!is_used || is_used[next]) && begin_node(tracing, next, &keys[count]))
                nodes[count++] = next;
        intern_many(&tracing->paths, keys, 1, count, ids);
        for (size_t i = 0; i < count; i++)
            tracing->path_of[nodes[i]] = ids[i];
    }
}

static Interner add_up_rows(const Grouping *rows, const uint32_t *path_of, uint32_t event,
                            uint32_t *chain_of_row)
{
    const Profile *profile = rows->profile;
    Interner costs = interner_sized(2, sizeof(Cost), profile->is_coarse ? profile->row_count : 0);
    uint64_t keys[INTERNED_AT_ONCE][2] = {{0}};
    uint32_t ids[INTERNED_AT_ONCE] = {0};
    const ProfileRow *waiting[INTERNED_AT_ONCE] = {0};
    for (const ProfileRow *row = profile->rows, *end = row + profile->row_count; row < end;) {
        size_t count = 0;
        for (; row < end && count < INTERNED_AT_ONCE; row++) {
            if (profile_column(profile, row->context, COLUMN_EVENT) != event)
                continue;
            keys[count][0] = pack_pair(rows->class_of_context[row->context], path_of[row->stack]);
            keys[count][1] = row_class(rows, profile->nodes[row->stack].location);
            waiting[count++] = row;
        }
        intern_many(&costs, (const uint64_t *)keys, 2, count, ids);
        for (size_t i = 0; i < count; i++)
            cost_add(&((PathCost *)interner_record(&costs, ids[i]))->cost, waiting[i]->cost);
        for (size_t i = 0; chain_of_row && i < count; i++)
            chain_of_row[waiting[i] - profile->rows] = ids[i];
    }
    return costs;
}

Chains *chains_trace_rows(const Grouping *rows, const Grouping *names, uint32_t event, uint32_t *chain_of_row)
{
    Chains *chains = g_new0(Chains, 1);
    g_autofree uint32_t *label_of = label_frames(chains, rows, names);
    g_autofree uint32_t *path_of = g_new0(uint32_t, rows->profile->node_count);
    Tracing tracing = {
        chains,       rows->profile,
        rows->frames, label_of,
        false,        interner_sized(1, 0, rows->profile->is_coarse ? rows->profile->node_count : 0),
        path_of};
    for (uint32_t i = 0; i < chains->label_count; i++)
        tracing.has_history |= chains->labels[i].branch != 0;
    trace_nodes(&tracing, event);
    g_auto(Interner) costs = add_up_rows(rows, path_of, event, chain_of_row);
    keep(chains, &tracing.paths, &costs);
    interner_clear(&tracing.paths);
    return chains;
}

Chains *chains_trace(const Grouping *rows, const Grouping *names, uint32_t event)
{
    return chains_trace_rows(rows, names, event, NULL);
}

Chains *chains_new(const Grouping *rows, const Grouping *names, uint32_t event)
{
    Chains *chains = chains_trace(rows, names, event);
    chains_spell_out(chains);
    return chains;
}

void chains_free(Chains *chains)
{
    if (!chains)
        return;
    g_free(chains->paths);
    g_free(chains->pages);
    if (chains->frames)
        table_memory_free(chains->frames, chains->frame_room * sizeof(uint32_t));
    g_free(chains->chains);
    g_free(chains->labels);
    g_free(chains);
}
