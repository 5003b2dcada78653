#include "query/selection_edit.h"

#include "base/memory.h"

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

void selection_keep_rows(Selection *selection, const bool *of_context, const bool *of_node)
{
    Profile *profile = &selection->profile;
    ProfileRow *kept = rows_to_write(selection);
    uint32_t count = 0;
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        kept[count] = *row;
        count += of_context ? of_context[row->context] : of_node[row->stack];
    }
    profile->rows = kept;
    profile->row_count = count;
    if (of_context)
        keep_blocks(selection, of_context);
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
    free_unless_shared(selection->profile.events, whole->events);
    free_unless_shared(selection->profile.blocks, whole->blocks);
    selection_set_nodes(selection, NULL, 0);
    selection_set_contexts(selection, NULL, 0);
    selection_set_frames(selection, NULL, NULL, 0);
}
