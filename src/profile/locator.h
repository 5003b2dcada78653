/* One loading thread's table of the places that its samples touch, and the way from an address to one. */
#pragma once

#include "base/interner.h"
#include "binary/frame_rules.h"
#include "process/machine.h"
#include "profile/profile.h"

/* A location's key in the table. */
typedef struct {
    uint64_t offset;
    uint32_t object, flags;
} Place;

enum { PLACE_WORDS = sizeof(Place) / sizeof(uint64_t), CACHED_RANGES = 512 };

/* An address space as it was at one epoch. */
typedef struct {
    const AddressSpace *space;
    const void *version;
} SpaceView;

typedef struct {
    const void *version;
    AddressRange range;
} CachedRange;

typedef struct {
    const Machine *machine;
    Interner places;
    Epoch epoch;
    SpaceView user, kernel;
    CachedRange ranges[CACHED_RANGES];

    GArray *rules;           /* of CachedRule, by place */
    GArray *links;           /* by place; see profile/chain_end.c */
    GHashTable *go_binaries; /* whether each Binary is one */
    GHashTable *readers;     /* a FrameRules for each Binary */
} Locator;

void locator_init(Locator *locator, const Machine *machine);
void locator_clear(Locator *locator);

/* Later addresses are in this process, at this epoch. */
void locator_enter(Locator *locator, const AddressSpace *space, Epoch epoch);

/* Returns NULL where nothing was mapped. */
static inline const Mapping *locator_mapping(Locator *locator, CpuMode mode, uint64_t address)
{
    if (mode != MODE_USER && mode != MODE_KERNEL)
        return NULL;
    const SpaceView *view = mode == MODE_USER ? &locator->user : &locator->kernel;
    CachedRange *cached = &locator->ranges[(address >> 16) * 0x9e3779b97f4a7c15 >> 32 & (CACHED_RANGES - 1)];
    if (cached->version != view->version || address < cached->range.first || address > cached->range.last)
        *cached = (CachedRange){view->version, address_space_find(view->space, address, locator->epoch)};
    return cached->range.mapping;
}

/* With LOCATION_CALLER, `address` is already one byte early. */
static inline Place locator_resolve(Locator *locator, CpuMode mode, uint64_t address, uint32_t flags)
{
    const Mapping *mapping = locator_mapping(locator, mode, address);
    if (mapping)
        return (Place){address + mapping->bias, mapping->object->id, flags};
    /* What is in no map may be no return address at all, so it is kept as it was recorded. */
    return (Place){address + !!(flags & LOCATION_CALLER), mode, 0};
}

/* A branch can cross between the modes, so its sample's says nothing about it. */
static inline Place locator_resolve_branch(Locator *locator, uint64_t address)
{
    const CpuMode mode = locator_mapping(locator, MODE_USER, address)     ? MODE_USER
                         : locator_mapping(locator, MODE_KERNEL, address) ? MODE_KERNEL
                                                                          : MODE_UNKNOWN;
    return locator_resolve(locator, mode, address, 0);
}

/* Word by word: a copy of the whole would wait for the stores of its small fields. */
static inline void place_to_key(Place place, uint64_t key[PLACE_WORDS])
{
    key[0] = place.offset;
    key[1] = G_BYTE_ORDER == G_LITTLE_ENDIAN ? pack_pair(place.flags, place.object)
                                             : pack_pair(place.object, place.flags);
}

static inline uint32_t locator_intern(Locator *locator, Place place)
{
    uint64_t key[PLACE_WORDS];
    place_to_key(place, key);
    return intern(&locator->places, key, PLACE_WORDS);
}

/* Returns the id of the place at `address`. */
static inline uint32_t locator_find(Locator *locator, CpuMode mode, uint64_t address, uint32_t flags)
{
    return locator_intern(locator, locator_resolve(locator, mode, address, flags));
}

static inline Place locator_place(const Locator *locator, uint32_t id)
{
    Place place;
    memcpy(&place, interner_record(&locator->places, id), sizeof place);
    return place;
}

/* The result is valid until the next call. */
const FrameRule *locator_rule(Locator *locator, uint32_t id);

bool locator_is_go(Locator *locator, Binary *binary);
