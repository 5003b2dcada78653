#include "profile/merge.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "profile/blocks.h"
#include "profile/guide.h"
#include "profile/unite_places.h"

/* Where one folder's things go. Only places and contexts are made unique: that is cheap, as they are few. */
typedef struct {
    Folder *folder;
    uint32_t *locations, *contexts; /* the profile's index for each of the folder's */
    uint32_t first_node, first_row;
    Cost *totals; /* by event */
} Share;

typedef struct {
    Profile *profile;
    Share *shares;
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

/* Returns whether there are any. If so, the folder's contexts can be read but no longer looked up. */
static bool renumber_location_columns(Folder *folder, const uint32_t *locations)
{
    bool any = false;
    for (uint32_t slot = 0; slot < folder->plan->column_count; slot++) {
        if (!(COLUMN_BIT(folder->plan->columns[slot]) & LOCATION_COLUMNS))
            continue;
        any = true;
        for (uint32_t id = 0; id < folder->contexts.count; id++) {
            uint64_t *columns = interner_record(&folder->contexts, id);
            columns[slot] = locations[columns[slot]];
        }
    }
    return any;
}

static StackNode shared_node(const Share *share, uint64_t caller_and_place)
{
    const uint32_t caller = caller_and_place >> 32;
    return (StackNode){caller == NO_STACK ? NO_STACK : share->first_node + caller,
                       share->locations[(uint32_t)caller_and_place]};
}

static void copy_share(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Merge *merge = context;
    Share *share = &merge->shares[index];
    share->totals = g_new0(Cost, merge->profile->event_count);
    Folder *folder = share->folder;
    uint32_t node = share->first_node;
    for (uint32_t id = 0; id < folder->nodes.count; id++)
        merge->profile->nodes[node++] = shared_node(share, *(uint64_t *)interner_record(&folder->nodes, id));
    for (uint32_t id = 0; id < folder->rows.count; id++) {
        const FoldedRow *row = interner_record(&folder->rows, id);
        const uint32_t own_context = share->contexts[(uint32_t)row->caller_and_context];
        merge->profile->rows[share->first_row + id] = (ProfileRow){own_context, node, row->cost};
        merge->profile->nodes[node++] = shared_node(
            share, pack_pair(row->caller_and_context >> 32, g_array_index(folder->row_places, uint32_t, id)));
        cost_add(&share->totals[profile_column(merge->profile, own_context, COLUMN_EVENT)], row->cost);
    }
    folder_free(folder);
    g_free(share->locations);
    g_free(share->contexts);
}

/* Gives the profile its locations and contexts, and each share the way to them. */
static void unite_shares(Profile *profile, Share *shares, size_t count, unsigned jobs)
{
    Interner *places[MAX_JOBS];
    uint32_t *locations[MAX_JOBS];
    for (size_t i = 0; i < count; i++)
        places[i] = &shares[i].folder->locator.places;
    unite_places(profile, places, locations, count, jobs);

    g_auto(Interner) fresh = interner_new(profile->context_width, 0);
    Interner *contexts = &shares->folder->contexts;
    for (size_t i = 0; i < count; i++) {
        Folder *folder = shares[i].folder;
        if (renumber_location_columns(folder, locations[i]))
            contexts = &fresh;
        shares[i].locations = locations[i];
        shares[i].contexts = join(contexts, &folder->contexts);
    }
    profile->context_count = contexts->count;
    profile->contexts =
        g_memdup2(contexts->records, sizeof(uint64_t) * profile->context_width * contexts->count);
}

void merge_folders(Profile *profile, Folder **folders, size_t count, unsigned jobs)
{
    g_autofree Share *shares = g_new0(Share, count);
    MomentLog *logs[MAX_JOBS] = {0};
    for (size_t i = 0; i < count; i++) {
        shares[i] = (Share){folders[i], .first_node = profile->node_count, .first_row = profile->row_count};
        logs[i] = folders[i]->log;
        if (logs[i])
            logs[i]->first_row = profile->row_count;
        profile->node_count += folders[i]->nodes.count + folders[i]->rows.count;
        profile->row_count += folders[i]->rows.count;
    }
    unite_shares(profile, shares, count, jobs);
    for (size_t i = 0; i < count; i++) {
        if (folders[i]->plan->guide)
            guide_learn(folders[i]->plan->guide, &folders[i]->locator, shares[i].locations);
        blocks_merge(profile, &folders[i]->blocks, shares[i].locations, shares[i].contexts);
    }

    profile->nodes = table_memory_new(profile->node_count * sizeof(StackNode));
    profile->rows = table_memory_new(profile->row_count * sizeof(ProfileRow));
    parallel_for(jobs, count, copy_share, &(Merge){profile, shares});
    if (logs[0])
        moment_logs_join(profile, logs, count, jobs);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t event = 0; event < profile->event_count; event++)
            cost_add(&profile->events[event].total, shares[i].totals[event]);
        g_free(shares[i].totals);
    }
}
