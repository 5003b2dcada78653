#include "query/selection_edit.h"

#include "base/memory.h"
#include "profile/time_order.h"
#include "query/wait_times.h"

static void free_unless_shared(void *part, const void *of_whole)
{
    if (part != of_whole)
        g_free(part);
}

/* Room for as many as the whole has. Pages that are never written cost nothing. */
static ProfileRow *rows_to_write(const Selection *selection)
{
    const Profile *whole = selection->whole->profile;
    return selection->profile.rows == whole->rows ? table_memory_new(whole->row_count * sizeof(ProfileRow))
                                                  : selection->profile.rows;
}

static void keep_blocks(Selection *selection, const bool *of_context)
{
    Profile *profile = &selection->profile;
    ProfileBlock *kept = g_new(ProfileBlock, profile->block_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile->block_count; i++)
        if (of_context[profile->blocks[i].context])
            kept[count++] = profile->blocks[i];
    free_unless_shared(profile->blocks, selection->whole->profile->blocks);
    profile->blocks = kept;
    profile->block_count = count;
}

/* Keeps the flagged rows. */
static void keep_rows(Selection *selection, const bool *keeps)
{
    Profile *profile = &selection->profile;
    const ProfileRow *rows = profile->rows;
    const uint32_t *known = selection->origins, total = profile->row_count;
    if (profile->moments && !known)
        selection->origins = table_memory_new(selection->whole->profile->row_count * sizeof(uint32_t));
    uint32_t *origins = selection->origins, count = 0;
    ProfileRow *kept = rows_to_write(selection);
    for (uint32_t i = 0; i < total; i++) {
        kept[count] = rows[i];
        if (origins)
            origins[count] = known ? known[i] : i;
        count += keeps[i];
    }
    profile->rows = kept;
    profile->row_count = count;
}

void selection_keep_rows(Selection *selection, const bool *of_context, const bool *of_node)
{
    Profile *profile = &selection->profile;
    g_autofree bool *keeps = g_new0(bool, profile->row_count);
    for (uint32_t i = 0; i < profile->row_count; i++)
        keeps[i] = of_context ? of_context[profile->rows[i].context] : of_node[profile->rows[i].stack];
    keep_rows(selection, keeps);
    if (of_context)
        keep_blocks(selection, of_context);
}

void selection_move_rows(Selection *selection, const uint32_t *stacks)
{
    ProfileRow *rows = selection_own_rows(selection);
    g_autofree bool *keeps = g_new0(bool, selection->profile.row_count);
    bool keeps_all = true;
    for (uint32_t i = 0; i < selection->profile.row_count; i++) {
        rows[i].stack = stacks[rows[i].stack];
        keeps_all &= keeps[i] = rows[i].stack != NO_STACK;
    }
    if (!keeps_all)
        keep_rows(selection, keeps);
}

/* Adds the moments from `first` to `end` to their rows; or takes them off, if `sign` is -1. */
static void add_moments(Profile *profile, size_t first, size_t end, uint64_t sign)
{
    const Moment *moments = profile->moments;
    const uint32_t *row_of = profile->moment_rows;
    ProfileRow *rows = profile->rows;
    for (size_t i = first; i < end; i++)
        cost_add(&rows[row_of ? row_of[i] : moments[i].row].cost, (Cost){sign, sign * moments[i].period});
}

/* So far each wait counts whole if it starts within the spans, and else not at all. */
static void clip_waits(Selection *selection)
{
    Profile *profile = &selection->profile;
    const GArray *spans = selection->spans;
    for (size_t i = 0; i < profile->moment_count; i++) {
        Moment wait = profile->moments[i];
        if (!context_wait_kind(profile, wait.context))
            continue;
        if (number_list_has(spans, wait.time))
            add_moments(profile, i, i + 1, UINT64_MAX);
        if (wait_clip(&wait, (const void *)spans->data, spans->len))
            cost_add(&profile->rows[profile->moment_rows ? profile->moment_rows[i] : wait.row].cost,
                     (Cost){1, wait.period});
    }
}

void selection_keep_moments(Selection *selection)
{
    Profile *profile = &selection->profile;
    /* The moments between two neighbouring edges are in turn outside and inside. */
    const size_t last = 2 * selection->spans->len + 1;
    g_autofree size_t *edges = g_new0(size_t, last + 1);
    size_t inside = 0;
    for (size_t i = 1; i < last; i += 2) {
        const NumberRange span = g_array_index(selection->spans, NumberRange, i / 2);
        edges[i] = first_moment_from(profile->moments, profile->moment_count, span.first);
        edges[i + 1] = first_moment_after(profile->moments, profile->moment_count, span.last);
        inside += edges[i + 1] - edges[i];
    }
    edges[last] = profile->moment_count;

    const bool adds = inside < profile->moment_count / 2;
    ProfileRow *rows = selection_own_rows(selection);
    for (uint32_t i = 0; adds && i < profile->row_count; i++)
        rows[i].cost = (Cost){0};
    for (size_t i = adds; i < last; i += 2)
        add_moments(profile, edges[i], edges[i + 1], adds ? 1 : UINT64_MAX);
    if (profile_has_waits(profile))
        clip_waits(selection);
    g_autofree bool *keeps = g_new0(bool, profile->row_count);
    for (uint32_t i = 0; i < profile->row_count; i++)
        keeps[i] = rows[i].cost.samples;
    keep_rows(selection, keeps);
}

const uint32_t *selection_places(Selection *selection)
{
    if (selection->places || !selection->origins)
        return selection->places;
    const size_t size = selection->whole->profile->row_count * sizeof(uint32_t);
    selection->places = memset(table_memory_new(size), 0xff, size);
    for (uint32_t i = 0; i < selection->profile.row_count; i++)
        selection->places[selection->origins[i]] = i;
    return selection->places;
}

ProfileRow *selection_own_rows(Selection *selection)
{
    ProfileRow *rows = rows_to_write(selection);
    if (rows != selection->profile.rows)
        memcpy(rows, selection->profile.rows, selection->profile.row_count * sizeof(ProfileRow));
    return selection->profile.rows = rows;
}

void selection_set_nodes(Selection *selection, StackNode *nodes, uint32_t count)
{
    free_unless_shared(selection->profile.nodes, selection->whole->profile->nodes);
    selection->profile.nodes = nodes;
    selection->profile.node_count = count;
}

void selection_set_contexts(Selection *selection, uint64_t *contexts, uint32_t count)
{
    free_unless_shared(selection->profile.contexts, selection->whole->profile->contexts);
    selection->profile.contexts = contexts;
    selection->profile.context_count = count;
}

void selection_set_frames(Selection *selection, FrameSet *frames, Location *locations,
                          uint32_t location_count)
{
    if (selection->frames != selection->whole) {
        g_free(selection->frames->frames);
        g_free(selection->frames->in_stacks);
        g_free((void *)selection->frames);
        g_free(selection->profile.locations);
    }
    selection->frames = frames;
    selection->profile.locations = locations;
    selection->profile.location_count = location_count;
}

void selection_prune(Selection *selection)
{
    const Profile *profile = &selection->profile;
    ProfileRow *rows = selection_own_rows(selection);
    g_autofree uint32_t *places = g_new0(uint32_t, profile->node_count); /* at first, whether it is used */
    for (uint32_t i = 0; i < profile->row_count; i++)
        places[rows[i].stack] = true;
    uint32_t count = 0;
    for (uint32_t i = profile->node_count; i-- > 0;) {
        count += places[i];
        if (places[i] && profile->nodes[i].caller != NO_STACK)
            places[profile->nodes[i].caller] = true;
    }
    StackNode *nodes = g_new(StackNode, count);
    for (uint32_t i = 0, next = 0; i < profile->node_count; i++) {
        if (!places[i])
            continue;
        const StackNode node = profile->nodes[i];
        nodes[next] = (StackNode){node.caller == NO_STACK ? NO_STACK : places[node.caller], node.location};
        places[i] = next++;
    }
    for (uint32_t i = 0; i < profile->row_count; i++)
        rows[i].stack = places[rows[i].stack];
    selection_set_nodes(selection, nodes, count);
}

void selection_release(Selection *selection)
{
    const Profile *whole = selection->whole->profile;
    if (selection->profile.rows != whole->rows)
        table_memory_free(selection->profile.rows, whole->row_count * sizeof(ProfileRow));
    if (selection->origins)
        table_memory_free(selection->origins, whole->row_count * sizeof(uint32_t));
    if (selection->places)
        table_memory_free(selection->places, whole->row_count * sizeof(uint32_t));
    free_unless_shared(selection->profile.events, whole->events);
    free_unless_shared(selection->profile.blocks, whole->blocks);
    selection_set_nodes(selection, NULL, 0);
    selection_set_contexts(selection, NULL, 0);
    selection_set_frames(selection, NULL, NULL, 0);
}
