#include "profile/locator.h"

#include "code/linkage.h"

typedef struct {
    FrameRule rule;
    bool is_known;
} CachedRule;

static void free_reader(void *reader)
{
    frame_rules_free(reader);
}

void locator_init(Locator *locator, const Machine *machine)
{
    locator->machine = machine;
    locator->places = interner_new(PLACE_WORDS, 0);
    locator->rules = g_array_new(FALSE, TRUE, sizeof(CachedRule));
    locator->links = g_array_new(FALSE, TRUE, sizeof(uint8_t));
    locator->go_binaries = g_hash_table_new(NULL, NULL);
    locator->readers = g_hash_table_new_full(NULL, NULL, NULL, free_reader);
}

void locator_clear(Locator *locator)
{
    interner_clear(&locator->places);
    g_array_unref(locator->rules);
    g_array_unref(locator->links);
    g_hash_table_unref(locator->go_binaries);
    g_hash_table_unref(locator->readers);
}

void locator_enter(Locator *locator, const AddressSpace *space, Epoch epoch)
{
    const AddressSpace *kernel = locator->machine->kernel;
    locator->user = (SpaceView){space, address_space_version(space, epoch)};
    if (epoch != locator->epoch || !locator->kernel.space)
        locator->kernel = (SpaceView){kernel, address_space_version(kernel, epoch)};
    locator->epoch = epoch;
}

static FrameRule read_rule(Locator *locator, Place place)
{
    Binary *binary = object_at(&locator->machine->objects, place.object)->binary;
    uint64_t address;
    if (!binary || !binary_address_of(binary, place.offset, &address))
        return (FrameRule){0};
    FrameRules *reader = g_hash_table_lookup(locator->readers, binary);
    if (!reader) {
        reader = frame_rules_open(binary);
        g_hash_table_insert(locator->readers, binary, reader);
    }
    return frame_rules_at(reader, address);
}

const FrameRule *locator_rule(Locator *locator, uint32_t id)
{
    if (id >= locator->rules->len)
        g_array_set_size(locator->rules, id + 1024);
    CachedRule *cached = &g_array_index(locator->rules, CachedRule, id);
    if (!cached->is_known)
        *cached = (CachedRule){read_rule(locator, locator_place(locator, id)), true};
    return &cached->rule;
}

bool locator_is_go(Locator *locator, Binary *binary)
{
    void *is_go;
    if (!g_hash_table_lookup_extended(locator->go_binaries, binary, NULL, &is_go)) {
        is_go = linkage_is_go(binary) ? binary : NULL;
        g_hash_table_insert(locator->go_binaries, binary, is_go);
    }
    return is_go != NULL;
}
