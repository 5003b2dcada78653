#include "profile/merge.h"

#include "base/memory.h"
#include "profile/guide.h"

/* Where one folder's things go. Only places and contexts are made unique: that is cheap, as they are few. */
typedef struct {
    Folder *folder;
    uint32_t *locations, *contexts; /* the profile's index for each of the folder's */
    uint32_t first_node, first_row;
} Share;

typedef struct {
    Profile *profile;
    Share *shares;
    size_t share_count;
    Interner places; /* of all folders */
} Merge;

/* Adds the keys of `part` to `whole`, which it may be, and returns their ids there. */
static uint32_t *join(Interner *whole, const Interner *part)
{
    uint32_t *ids = g_new(uint32_t, part->count);
    for (uint32_t id = 0; whole == part && id < part->count; id++)
        ids[id] = id;
    for (uint32_t id = 0; whole != part && id < part->count; id += INTERNED_AT_ONCE)
        intern_many(whole, interner_record(part, id), part->record_words,
                    MIN(part->count - id, INTERNED_AT_ONCE), ids + id);
    return ids;
}

/* After this, the folder's contexts can be read but no longer looked up. */
static void renumber_location_columns(Folder *folder, const uint32_t *locations)
{
    for (uint32_t slot = 0; slot < folder->plan->column_count; slot++) {
        if (!(COLUMN_BIT(folder->plan->columns[slot]) & LOCATION_COLUMNS))
            continue;
        for (uint32_t id = 0; id < folder->contexts.count; id++) {
            uint64_t *columns = interner_record(&folder->contexts, id);
            columns[slot] = locations[columns[slot]];
        }
    }
}

static StackNode shared_node(const Share *share, uint64_t caller_and_place)
{
    const uint32_t caller = caller_and_place >> 32;
    return (StackNode){caller == NO_STACK ? NO_STACK : share->first_node + caller,
                       share->locations[(uint32_t)caller_and_place]};
}

static void copy_share(const Merge *merge, Share *share)
{
    Folder *folder = share->folder;
    uint32_t node = share->first_node;
    for (uint32_t id = 0; id < folder->nodes.count; id++)
        merge->profile->nodes[node++] = shared_node(share, *(uint64_t *)interner_record(&folder->nodes, id));
    for (uint32_t id = 0; id < folder->rows.count; id++) {
        const FoldedRow *row = interner_record(&folder->rows, id);
        merge->profile->rows[share->first_row + id] =
            (ProfileRow){share->contexts[row->context], node, row->cost};
        merge->profile->nodes[node++] = shared_node(share, row->caller_and_place);
    }
    folder_free(folder);
    g_free(share->locations);
    g_free(share->contexts);
}

static void copy_locations(const Merge *merge)
{
    Profile *profile = merge->profile;
    for (uint32_t id = 0; id < profile->location_count; id++) {
        Place place;
        memcpy(&place, interner_record(&merge->places, id), sizeof place);
        profile->locations[id] = (Location){.object = object_at(&profile->machine->objects, place.object),
                                            .offset = place.offset,
                                            .address = place.offset,
                                            .flags = place.flags};
    }
}

/* The shares come first: they free memory, which is cheaper to take again than fresh pages are. */
static void copy_part(void *context, size_t index, unsigned worker)
{
    const Merge *merge = context;
    if (index < merge->share_count)
        copy_share(merge, &merge->shares[index]);
    else
        copy_locations(merge);
}

void merge_folders(Profile *profile, Folder **folders, size_t count, unsigned jobs)
{
    g_autofree Share *shares = g_new(Share, count);
    Folder *first = folders[0];
    MomentLog *logs[MAX_JOBS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t *locations = join(&first->locator.places, &folders[i]->locator.places);
        if (first->plan->guide)
            guide_learn(first->plan->guide, &folders[i]->locator, locations);
        if (i)
            renumber_location_columns(folders[i], locations);
        shares[i] = (Share){folders[i], locations, join(&first->contexts, &folders[i]->contexts),
                            profile->node_count, profile->row_count};
        blocks_merge(profile, &folders[i]->blocks, locations, shares[i].contexts);
        logs[i] = folders[i]->log;
        if (logs[i])
            logs[i]->first_row = profile->row_count;
        profile->node_count += folders[i]->nodes.count + folders[i]->rows.count;
        profile->row_count += folders[i]->rows.count;
    }
    Merge merge = {profile, shares, count, first->locator.places};
    first->locator.places = (Interner){0};
    profile->location_count = merge.places.count;
    profile->locations = table_memory_new(profile->location_count * sizeof(Location));
    profile->context_count = first->contexts.count;
    profile->contexts = g_memdup2(first->contexts.records,
                                  sizeof(uint64_t) * profile->context_width * profile->context_count);

    profile->nodes = table_memory_new(profile->node_count * sizeof(StackNode));
    profile->rows = table_memory_new(profile->row_count * sizeof(ProfileRow));
    parallel_for(jobs, count + 1, copy_part, &merge);
    interner_clear(&merge.places);
    if (logs[0])
        moment_logs_join(profile, logs, count, jobs);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        cost_add(&profile->events[profile_column(profile, row->context, COLUMN_EVENT)].total, row->cost);
}
