#include "query/coarse.h"

#include "base/interner.h"
#include "base/memory.h"

static bool needs_exact_places(const LoadNeeds *needs)
{
    return needs->columns & LOCATION_COLUMNS || needs->blocks || needs->branch_history ||
           needs->counting != COUNT_SAMPLES;
}

Grain grain_for_report(const Query *query)
{
    for (size_t i = 0; i < query->layout.keys->len; i++) {
        const Key *key = g_ptr_array_index(query->layout.keys, i);
        if (key->of_frame && key != symbol_key && key != object_key)
            return GRAIN_EXACT;
    }
    return query->frames.lines || needs_exact_places(&query->needs) ? GRAIN_EXACT : GRAIN_SYMBOLS;
}

static bool names_an_address(const Filter *filter)
{
    for (size_t i = 0; i < filter_rule_count(filter); i++)
        for (char **text = filter_rule_at(filter, i)->test.texts; text && *text; text++)
            if (g_str_has_prefix(*text, "0x"))
                return true;
    return false;
}

Grain grain_for_stacks(const Query *query)
{
    if (needs_exact_places(&query->needs) || names_an_address(&query->options.filter))
        return GRAIN_EXACT;
    return query->frames.lines ? GRAIN_SITES : GRAIN_FUNCTIONS;
}

static bool *find_callers(const Profile *profile)
{
    bool *calls = g_new0(bool, profile->location_count);
    for (uint32_t i = 0; i < profile->node_count; i++)
        if (profile->nodes[i].caller != NO_STACK)
            calls[profile->nodes[profile->nodes[i].caller].location] = true;
    return calls;
}

/* Numbers the inlined functions at a location, with the lines of the first `sites` frames. Where there is no
 * line, the address is shown. */
static uint32_t number_frames(Interner *known, const FrameSet *frames, FrameRange range, uint32_t sites)
{
    uint32_t number = NO_STACK;
    for (uint32_t i = !sites; i < range.count; i++) {
        const Frame *frame = &frames->frames[range.first + i];
        uint64_t key[] = {number, (uintptr_t)frame->inlined, 0, 0};
        if (i < sites) {
            key[2] = (uintptr_t)frame->file;
            key[3] = frame->file ? frame->line : frame->location->address + 1;
        }
        number = intern(known, key, G_N_ELEMENTS(key));
    }
    return number;
}

/* Returns the new index of each location. */
static uint32_t *merge_locations(Profile *coarse, const FrameSet *frames, Grain grain)
{
    const Profile *whole = frames->profile;
    g_auto(Interner) inlinings = interner_new(4, 0), places = interner_new(4, 0);
    g_autofree bool *calls = grain == GRAIN_SITES ? find_callers(whole) : NULL;
    GArray *locations = g_array_new(FALSE, FALSE, sizeof(Location));
    uint32_t *index_of = g_new(uint32_t, whole->location_count);
    for (uint32_t i = 0; i < whole->location_count; i++) {
        const Location *location = &whole->locations[i];
        const FrameRange range = frames_in_stack(frames, i);
        const uint32_t inlining =
            number_frames(&inlinings, frames, range, calls ? range.count - !calls[i] : 0);
        const uint64_t key[] = {
            (uintptr_t)location->object, (uintptr_t)location->symbol,
            location->symbol || grain != GRAIN_SYMBOLS ? 0 : location->offset,
            pack_pair(inlining, location->flags & (LOCATION_INFERRED | LOCATION_UNPLACED))};
        index_of[i] = intern(&places, key, G_N_ELEMENTS(key));
        if (index_of[i] == locations->len)
            g_array_append_vals(locations, location, 1);
        else if (location->address < g_array_index(locations, Location, index_of[i]).address)
            g_array_index(locations, Location, index_of[i]) = *location;
    }
    coarse->location_count = locations->len;
    coarse->locations = (Location *)(void *)g_array_free(locations, FALSE);
    return index_of;
}

static uint32_t *merge_nodes(Profile *coarse, const Profile *whole, const uint32_t *location_of)
{
    g_auto(Interner) nodes = interner_new(1, 0);
    uint32_t *index_of = g_new(uint32_t, whole->node_count);
    uint64_t keys[INTERNED_AT_ONCE] = {0};
    for (uint32_t first = 0, count; first < whole->node_count; first += count) {
        count = independent_nodes(whole, first, INTERNED_AT_ONCE);
        for (uint32_t i = 0; i < count; i++) {
            const StackNode node = whole->nodes[first + i];
            keys[i] = pack_pair(node.caller == NO_STACK ? NO_STACK : index_of[node.caller],
                                location_of[node.location]);
        }
        intern_many(&nodes, keys, 1, count, index_of + first);
    }
    coarse->node_count = nodes.count;
    coarse->nodes = g_new(StackNode, nodes.count);
    for (uint32_t i = 0; i < nodes.count; i++)
        coarse->nodes[i] = (StackNode){nodes.records[i] >> 32, (uint32_t)nodes.records[i]};
    return index_of;
}

static uint32_t *merge_rows(Profile *coarse, const Profile *whole, const uint32_t *node_of)
{
    g_auto(Interner) rows = interner_new(1, 0);
    GArray *merged = g_array_new(FALSE, FALSE, sizeof(ProfileRow));
    uint64_t keys[INTERNED_AT_ONCE] = {0};
    uint32_t *index_of = g_new(uint32_t, whole->row_count);
    for (uint32_t first = 0; first < whole->row_count; first += INTERNED_AT_ONCE) {
        const ProfileRow *from = whole->rows + first;
        uint32_t *ids = index_of + first;
        const uint32_t count = MIN(whole->row_count - first, INTERNED_AT_ONCE);
        for (uint32_t i = 0; i < count; i++)
            keys[i] = pack_pair(from[i].context, node_of[from[i].stack]);
        intern_many(&rows, keys, 1, count, ids);
        for (uint32_t i = 0; i < count; i++) {
            if (ids[i] == merged->len)
                g_array_append_vals(merged,
                                    &(ProfileRow){.context = from[i].context, .stack = (uint32_t)keys[i]}, 1);
            cost_add(&g_array_index(merged, ProfileRow, ids[i]).cost, from[i].cost);
        }
    }
    coarse->row_count = merged->len;
    coarse->rows = (ProfileRow *)(void *)g_array_free(merged, FALSE);
    return index_of;
}

Profile *coarse_profile_new(const FrameSet *frames, Grain grain)
{
    Profile *coarse = g_memdup2(frames->profile, sizeof *coarse);
    coarse->is_coarse = true;
    coarse->block_count = 0; /* their ends are locations of the whole */
    g_autofree uint32_t *location_of = merge_locations(coarse, frames, grain);
    g_autofree uint32_t *node_of = merge_nodes(coarse, frames->profile, location_of);
    g_autofree uint32_t *row_of = merge_rows(coarse, frames->profile, node_of);
    coarse->moment_rows = table_memory_new(coarse->moment_count * sizeof(uint32_t));
    for (size_t i = 0; i < coarse->moment_count; i++)
        coarse->moment_rows[i] = row_of[coarse->moments[i].row];
    return coarse;
}

void coarse_profile_free(Profile *profile)
{
    if (!profile)
        return;
    g_free(profile->locations);
    g_free(profile->nodes);
    g_free(profile->rows);
    table_memory_free(profile->moment_rows, profile->moment_count * sizeof(uint32_t));
    g_free(profile);
}
