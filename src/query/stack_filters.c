#include "query/stack_filters.h"

#include "profile/chain_end.h"
#include "query/frame_test.h"
#include "query/reshaper.h"
#include "query/selection_edit.h"

/* The outermost and the innermost of a location's frames that pass; NO_FRAME if none does. */
typedef struct {
    uint32_t outer, inner;
} Hits;

static Hits *find_hits(const Selection *selection, const bool *passes)
{
    Hits *hits = g_new0(Hits, selection->profile.location_count);
    for (uint32_t location = 0; location < selection->profile.location_count; location++) {
        const FrameRange range = frames_in_stack(selection->frames, location);
        hits[location] = (Hits){NO_FRAME, NO_FRAME};
        for (uint32_t frame = range.first; frame < range.first + range.count; frame++)
            if (passes[frame])
                hits[location] = (Hits){MIN(hits[location].outer, frame), frame};
    }
    return hits;
}

static uint32_t last_frame(const FrameSet *frames, uint32_t location)
{
    const FrameRange range = frames_in_stack(frames, location);
    return range.first + range.count - 1;
}

/* What `values` has for a node's caller. NO_STACK and NO_FRAME are one value. */
static uint32_t of_caller(const uint32_t *values, StackNode node)
{
    return node.caller == NO_STACK ? NO_STACK : values[node.caller];
}

static void keep_by_presence(Selection *selection, const bool *passes, bool keeps_present)
{
    const Profile *profile = &selection->profile;
    g_autofree Hits *hits = find_hits(selection, passes);
    g_autofree bool *keeps = g_new(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        if (hits[node.location].outer != NO_FRAME || passes[node.location])
            keeps[i] = keeps_present;
        else
            keeps[i] = node.caller == NO_STACK ? !keeps_present : keeps[node.caller];
    }
    selection_keep_rows(selection, NULL, keeps);
}

void stacks_focus(Selection *selection, const bool *passes)
{
    keep_by_presence(selection, passes, true);
}

void stacks_ignore(Selection *selection, const bool *passes)
{
    keep_by_presence(selection, passes, false);
}

void stacks_keep_sampled(Selection *selection, const bool *passes)
{
    const Profile *profile = &selection->profile;
    g_autofree bool *keeps = g_new(bool, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        keeps[i] = passes[profile->nodes[i].location];
    selection_keep_rows(selection, NULL, keeps);
}

/* A node like `node` whose innermost frame is `frame`, which has the self cost even if it is inlined. */
static uint32_t add_ending_at(Reshaper *reshaper, StackNode node, uint32_t frame)
{
    const uint32_t first = frames_in_stack(reshaper->frames, node.location).first;
    return reshaper_add_node(reshaper, node.caller,
                             reshaper_part(reshaper, (FrameRange){first, frame - first + 1}, frame, NULL));
}

/* A last node that adds no frame to the stack, and gives the self cost to `frame`. */
static uint32_t add_mark(Reshaper *reshaper, uint32_t stack, uint32_t frame)
{
    return reshaper_add_node(reshaper, stack, reshaper_part(reshaper, (FrameRange){0}, frame, NULL));
}

void stacks_ignore_callees(Selection *selection, const bool *passes)
{
    const Profile *profile = &selection->profile;
    g_autofree Hits *hits = find_hits(selection, passes);
    g_autofree uint32_t *stacks = g_new(uint32_t, profile->node_count);
    Reshaper reshaper = reshaper_new(selection, true);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        if (of_caller(stacks, node) != node.caller)
            stacks[i] = stacks[node.caller];
        else if (hits[node.location].outer != NO_FRAME)
            stacks[i] = add_ending_at(&reshaper, node, hits[node.location].outer);
        else
            stacks[i] = i;
    }
    reshaper_finish(&reshaper, stacks);
}

void stacks_hide(Selection *selection, const bool *passes)
{
    const Profile *profile = &selection->profile;
    Reshaper reshaper = reshaper_new(selection, false);
    g_autofree uint32_t *parts = g_new(uint32_t, profile->location_count);
    for (uint32_t location = 0; location < profile->location_count; location++)
        parts[location] = reshaper_visible_part(&reshaper, location, passes);

    g_autofree uint32_t *stacks = g_new(uint32_t, profile->node_count);
    g_autofree bool *is_visible = g_new(bool, profile->node_count); /* any of the stack is */
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        const bool below_visible = node.caller != NO_STACK && is_visible[node.caller];
        is_visible[i] = below_visible || parts[node.location] != NO_FRAME;
        if (parts[node.location] != NO_FRAME)
            stacks[i] = reshaper_add_node(&reshaper, below_visible ? stacks[node.caller] : NO_STACK,
                                          parts[node.location]);
        else if (node.caller != NO_STACK)
            stacks[i] = stacks[node.caller];
        else
            stacks[i] = add_ending_at(&reshaper, node, frames_in_stack(reshaper.frames, node.location).first);
    }
    reshaper_finish(&reshaper, stacks);
}

/* Without its debug file, glibc has no names for most of them. */
static bool may_start_thread(const Location *location)
{
    return location->symbol ? is_thread_start(location->symbol->name)
                            : g_str_has_prefix(location->object->name, "libc.so");
}

void stacks_trim_starts(Selection *selection)
{
    const Profile *profile = &selection->profile;
    g_autofree uint32_t *stacks = g_new(uint32_t, profile->node_count);
    g_autofree bool *is_start = g_new(bool, profile->node_count); /* all of the stack is */
    Reshaper reshaper = reshaper_new(selection, false);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        is_start[i] = (node.caller == NO_STACK || is_start[node.caller]) &&
                      may_start_thread(&profile->locations[node.location]);
        stacks[i] =
            reshaper_add_node(&reshaper, is_start[i] ? NO_STACK : of_caller(stacks, node), node.location);
    }
    reshaper_finish(&reshaper, stacks);
}

/* The stack of whatever called `frame`, which is one of the node's. `stacks` has that of the node's callers.
 */
static uint32_t stack_of_caller(Reshaper *reshaper, StackNode node, uint32_t frame, const bool *passes,
                                const uint32_t *stacks)
{
    while (frame > frames_in_stack(reshaper->frames, node.location).first)
        if (!passes[--frame])
            return add_ending_at(reshaper, node, frame);
    if (node.caller == NO_STACK)
        return reshaper_add_node(reshaper, NO_STACK, reshaper_unknown_caller(reshaper));
    const StackNode caller = reshaper->nodes[node.caller];
    frame = last_frame(reshaper->frames, caller.location);
    return passes[frame] ? stacks[node.caller] : add_ending_at(reshaper, caller, frame);
}

void stacks_to_callers(Selection *selection, const bool *passes)
{
    const Profile *profile = &selection->profile;
    g_autofree Hits *hits = find_hits(selection, passes);
    g_autofree uint32_t *stacks = g_new(uint32_t, profile->node_count);
    Reshaper reshaper = reshaper_new(selection, true);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        const uint32_t frame = hits[node.location].inner;
        stacks[i] = frame == NO_FRAME ? of_caller(stacks, node)
                                      : stack_of_caller(&reshaper, node, frame, passes, stacks);
    }
    reshaper_finish(&reshaper, stacks);
}

static void cut_above(Selection *selection, const bool *passes, bool charges_callees)
{
    const Profile *profile = &selection->profile;
    const FrameSet *frames = selection->frames;
    g_autofree Hits *hits = find_hits(selection, passes);
    g_autofree uint32_t *stacks = g_new(uint32_t, profile->node_count);
    g_autofree uint32_t *charged = g_new0(uint32_t, profile->node_count);
    Reshaper reshaper = reshaper_new(selection, false);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        const Hits hit = hits[node.location];
        const uint32_t caller = of_caller(stacks, node), last = last_frame(frames, node.location);
        stacks[i] = NO_STACK;
        if (caller == NO_STACK && hit.outer == NO_FRAME)
            continue;
        const FrameRange from_hit = {hit.outer, last - hit.outer + 1};
        stacks[i] = reshaper_add_node(&reshaper, caller,
                                      caller == NO_STACK ? reshaper_part(&reshaper, from_hit, hit.outer, NULL)
                                                         : node.location);
        if (hit.inner != NO_FRAME)
            charged[i] = MIN(hit.inner + 1, last);
        else if (passes[charged[node.caller]])
            charged[i] = frames_in_stack(frames, node.location).first;
        else
            charged[i] = charged[node.caller];
    }
    const uint32_t first_mark = reshaper.node_count;
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        if (charges_callees && stacks[row->stack] < first_mark)
            stacks[row->stack] = add_mark(&reshaper, stacks[row->stack], charged[row->stack]);
    reshaper_finish(&reshaper, stacks);
}

void stacks_to_root(Selection *selection, const bool *passes)
{
    cut_above(selection, passes, false);
}

void stacks_to_callees(Selection *selection, const bool *passes)
{
    cut_above(selection, passes, true);
}

/* A stack of the `depth` innermost locations of `node`. `tails` holds the nodes of all such stacks, which are
 * the reshaper's last. */
static uint32_t add_tail(Reshaper *reshaper, Interner *tails, uint32_t node, uint32_t depth,
                         uint32_t *locations)
{
    for (uint32_t level = depth; level-- > 0; node = reshaper->nodes[node].caller)
        locations[level] = reshaper->nodes[node].location;
    const uint32_t first = reshaper->selection->profile.node_count;
    uint32_t tail = NO_STACK;
    for (uint32_t level = 0; level < depth; level++) {
        const uint32_t next = first + intern(tails, &(uint64_t){pack_pair(tail, locations[level])}, 1);
        tail = next < reshaper->node_count ? next : reshaper_add_node(reshaper, tail, locations[level]);
    }
    return tail;
}

/* Returns each node's depth, or NULL if none is beyond `limit`. */
static uint32_t *depths_if_beyond(const Profile *profile, uint32_t limit)
{
    g_autofree uint32_t *depths = g_new(uint32_t, profile->node_count);
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        depths[i] = profile->nodes[i].caller == NO_STACK ? 1 : depths[profile->nodes[i].caller] + 1;
        deepest = MAX(deepest, depths[i]);
    }
    return deepest > limit ? g_steal_pointer(&depths) : NULL;
}

void stacks_keep_outermost(Selection *selection, uint32_t depth)
{
    const Profile *profile = &selection->profile;
    g_autofree uint32_t *depths = depths_if_beyond(profile, depth);
    if (!depths)
        return;
    g_autofree uint32_t *stacks = g_new(uint32_t, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        stacks[i] = depths[i] <= depth ? i : stacks[profile->nodes[i].caller];
    Reshaper reshaper = reshaper_new(selection, true);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        if (stacks[row->stack] < row->stack)
            stacks[row->stack] = add_mark(&reshaper, stacks[row->stack], profile->nodes[row->stack].location);
    reshaper_finish(&reshaper, stacks);
}

void stacks_keep_innermost(Selection *selection, uint32_t depth)
{
    const Profile *profile = &selection->profile;
    g_autofree uint32_t *depths = depths_if_beyond(profile, depth);
    if (!depths)
        return;
    Reshaper reshaper = reshaper_new(selection, true);
    g_auto(Interner) tails = interner_new(1, 0);
    g_autofree uint32_t *locations = g_new(uint32_t, depth), *stacks = g_new(uint32_t, profile->node_count);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        stacks[row->stack] = depths[row->stack] <= depth
                                 ? row->stack
                                 : add_tail(&reshaper, &tails, row->stack, depth, locations);
    reshaper_finish(&reshaper, stacks);
}

/* Equal names become one pointer, as a key's values must be. */
static const char **parent_names(const FrameSet *frames, const bool *passes)
{
    const char **names = g_new0(const char *, frames->count);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < frames->count; i++) {
        const char *name = passes[i] ? frame_function(&frames->frames[i]) : NULL;
        if (name && !g_hash_table_contains(known, name))
            g_hash_table_add(known, (void *)name);
        names[i] = name ? g_hash_table_lookup(known, name) : NULL;
    }
    return names;
}

/* `pairs` has an old context and a parent for each new context. */
static void widen_contexts(Selection *selection, const Interner *pairs)
{
    Profile *profile = &selection->profile;
    const size_t width = profile->context_width;
    uint64_t *contexts = g_new(uint64_t, (width + 1) * pairs->count);
    for (uint32_t id = 0; id < pairs->count; id++) {
        const uint64_t *pair = interner_record(pairs, id);
        memcpy(contexts + id * (width + 1), profile->contexts + pair[0] * width, width * sizeof(uint64_t));
        contexts[id * (width + 1) + width] = pair[1];
    }
    selection_set_contexts(selection, contexts, pairs->count);
    profile->column_slots[COLUMN_PARENT] = profile->context_width++;
}

void stacks_find_parents(Selection *selection, const bool *passes, bool is_outermost)
{
    const Profile *profile = &selection->profile;
    g_autofree Hits *hits = find_hits(selection, passes);
    g_autofree uint32_t *parents = g_new(uint32_t, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const Hits hit = hits[profile->nodes[i].location];
        const uint32_t above = of_caller(parents, profile->nodes[i]),
                       own = is_outermost ? hit.outer : hit.inner;
        parents[i] = own == NO_FRAME || (is_outermost && above != NO_FRAME) ? above : own;
    }
    g_autofree const char **names = parent_names(selection->frames, passes);
    g_auto(Interner) pairs = interner_new(2, 0);
    ProfileRow *rows = selection_own_rows(selection);
    for (ProfileRow *row = rows; row < rows + profile->row_count; row++) {
        const char *name = parents[row->stack] == NO_FRAME ? NULL : names[parents[row->stack]];
        row->context = intern(&pairs, (uint64_t[]){row->context, (uintptr_t)name}, 2);
    }
    widen_contexts(selection, &pairs);
}
