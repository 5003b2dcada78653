#include "profile/unite_places.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "profile/locator.h"

enum { PLACES_IN_A_SHARD = 4096, MAX_SHARDS = 256, PAGE_BITS = 12, KEY_BITS = 22, KEY_BITS_IN_PAGE = 6 };

/* One thread's places. */
typedef struct {
    Interner *places;
    uint32_t *locations;
    SortItem *order;                 /* their ids; once a shard is united, the keys are their ids in that */
    uint32_t starts[MAX_SHARDS + 1]; /* of the shards in `order` */
} Hand;

typedef struct {
    Profile *profile;
    Hand *hands;
    size_t hand_count, shard_count;
    Interner shards[MAX_SHARDS];
    uint32_t first_locations[MAX_SHARDS];
} Union;

static Place place_at(const Interner *places, uint32_t id)
{
    Place place;
    memcpy(&place, interner_record(places, id), sizeof place);
    return place;
}

static uint64_t key_of(Place place)
{
    const uint32_t page = hash_words((uint64_t[]){place.offset >> PAGE_BITS, place.object}, 2);
    return page >> (32 - KEY_BITS + KEY_BITS_IN_PAGE) << KEY_BITS_IN_PAGE |
           place.offset % (1 << PAGE_BITS) >> (PAGE_BITS - KEY_BITS_IN_PAGE);
}

static void deal(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Union *all = context;
    Hand *hand = &all->hands[index];
    const uint32_t count = hand->places->count;
    hand->order = table_memory_new(count * sizeof(SortItem));
    for (uint32_t id = 0; id < count; id++) {
        hand->order[id] = (SortItem){key_of(place_at(hand->places, id)), id};
        hand->starts[(hand->order[id].key * all->shard_count >> KEY_BITS) + 1]++;
    }
    for (size_t shard = 0; shard < all->shard_count; shard++)
        hand->starts[shard + 1] += hand->starts[shard];
    sort_by_key(hand->order, count);
}

static void add_to_shard(Interner *shard, const Interner *places, SortItem *items, size_t count)
{
    uint64_t keys[INTERNED_AT_ONCE][PLACE_WORDS];
    uint32_t ids[INTERNED_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        memcpy(keys[i], interner_record(places, items[i].value), sizeof keys[i]);
    intern_many(shard, (const uint64_t *)keys, PLACE_WORDS, count, ids);
    for (size_t i = 0; i < count; i++)
        items[i].key = ids[i];
}

static void unite_shard(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    Union *all = context;
    Interner shard =
        interner_sized(PLACE_WORDS, 0, all->hands->starts[index + 1] - all->hands->starts[index]);
    for (const Hand *hand = all->hands; hand < all->hands + all->hand_count; hand++)
        for (size_t at = hand->starts[index], end = hand->starts[index + 1]; at < end; at += INTERNED_AT_ONCE)
            add_to_shard(&shard, hand->places, hand->order + at, MIN(end - at, INTERNED_AT_ONCE));
    all->shards[index] = shard;
}

static void number_hand(const Union *all, Hand *hand)
{
    const uint32_t count = hand->places->count;
    interner_clear(hand->places);
    hand->locations = g_new(uint32_t, count);
    for (size_t shard = 0; shard < all->shard_count; shard++)
        for (size_t at = hand->starts[shard]; at < hand->starts[shard + 1]; at++)
            hand->locations[hand->order[at].value] = all->first_locations[shard] + hand->order[at].key;
    table_memory_free(hand->order, count * sizeof(SortItem));
}

static void copy_shard(Union *all, size_t shard)
{
    Location *locations = all->profile->locations + all->first_locations[shard];
    for (uint32_t id = 0; id < all->shards[shard].count; id++) {
        const Place place = place_at(&all->shards[shard], id);
        locations[id] = (Location){.object = object_at(&all->profile->machine->objects, place.object),
                                   .offset = place.offset,
                                   .address = place.offset,
                                   .flags = place.flags};
    }
    interner_clear(&all->shards[shard]);
}

/* The hands come first: they free memory, which is cheaper to take again than fresh pages are. */
static void number_places(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    Union *all = context;
    if (index < all->hand_count)
        number_hand(all, &all->hands[index]);
    else
        copy_shard(all, index - all->hand_count);
}

void unite_places(Profile *profile, Interner **places, uint32_t **locations, size_t count, unsigned jobs)
{
    g_autofree Hand *hands = g_new0(Hand, count);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        hands[i].places = places[i];
        total += places[i]->count;
    }
    Union all = {profile, hands, count, .shard_count = MIN(total / PLACES_IN_A_SHARD + 1, MAX_SHARDS)};
    jobs = MIN(jobs, all.shard_count);
    parallel_for(jobs, count, deal, &all);
    parallel_for(jobs, all.shard_count, unite_shard, &all);
    for (size_t shard = 0; shard < all.shard_count; shard++) {
        all.first_locations[shard] = profile->location_count;
        profile->location_count += all.shards[shard].count;
    }
    profile->locations = table_memory_new(profile->location_count * sizeof(Location));
    parallel_for(jobs, count + all.shard_count, number_places, &all);
    for (size_t i = 0; i < count; i++)
        locations[i] = hands[i].locations;
}
