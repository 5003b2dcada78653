#include "profile/naming.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "process/machine.h"

enum { LOCATIONS_AT_A_TIME = 4096 };

typedef struct {
    Profile *profile;
    const Progress *progress;
    GPtrArray *binaries;
} Naming;

/* The kernel and the busiest come first, since they tend to take longest. */
GPtrArray *binaries_in_use(const Profile *profile)
{
    const ObjectList *objects = &profile->machine->objects;
    g_autofree SortItem *uses = g_new0(SortItem, objects->all->len);
    for (uint32_t id = 0; id < objects->all->len; id++)
        uses[id] = (SortItem){UINT64_MAX, id};
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const SharedObject *object = profile->locations[i].object;
        uses[object->id].key -= object->mode == MODE_KERNEL ? UINT32_MAX : 1;
    }
    sort_by_key(uses, objects->all->len);

    GPtrArray *binaries = g_ptr_array_new();
    for (size_t i = 0; i < objects->all->len && uses[i].key != UINT64_MAX; i++)
        if (object_at(objects, uses[i].value)->binary)
            g_ptr_array_add(binaries, object_at(objects, uses[i].value)->binary);
    return binaries;
}

static void load_symbols(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const Naming *naming = context;
    progress_update(naming->progress, "Reading symbols", index, naming->binaries->len);
    binary_symbols(g_ptr_array_index(naming->binaries, index), &(size_t){0});
}

void location_find_symbol(Location *location)
{
    Binary *binary = location->object->binary;
    uint64_t address;
    if (binary && binary_address_of(binary, location->offset, &address)) {
        location->address = address;
        location->is_in_binary = true;
        location->symbol = binary_symbol_at(binary, address);
    }
}

static void name_some(void *context, size_t index, unsigned worker)
{
    (void)worker;
    const Profile *profile = ((const Naming *)context)->profile;
    const size_t end = MIN((index + 1) * LOCATIONS_AT_A_TIME, profile->location_count);
    for (size_t i = index * LOCATIONS_AT_A_TIME; i < end; i++)
        location_find_symbol(&profile->locations[i]);
}

static void warn_once(Profile *profile, const char *warning)
{
    if (warning && !g_ptr_array_find_with_equal_func(profile->warnings, warning, g_str_equal, NULL))
        g_ptr_array_add(profile->warnings, g_strdup(warning));
}

static void warn_about_objects(Profile *profile)
{
    const ObjectList *objects = &profile->machine->objects;
    g_autofree bool *has_unnamed = g_new0(bool, objects->all->len);
    for (uint32_t i = 0; i < profile->location_count; i++)
        has_unnamed[profile->locations[i].object->id] |= !profile->locations[i].symbol;
    for (uint32_t id = 0; id < objects->all->len; id++)
        if (has_unnamed[id])
            warn_once(profile, object_at(objects, id)->warning);
}

/* A data address can lie in any kind of file, and nothing is wrong with one that is no program. */
static void warn_about_binaries(Profile *profile, const GPtrArray *binaries)
{
    const ObjectList *objects = &profile->machine->objects;
    g_autoptr(GHashTable) with_code = g_hash_table_new(NULL, NULL);
    for (uint32_t id = 0; id < objects->all->len; id++)
        if (!object_at(objects, id)->is_data)
            g_hash_table_add(with_code, object_at(objects, id)->binary);
    for (size_t i = 0; i < binaries->len; i++)
        if (g_hash_table_contains(with_code, g_ptr_array_index(binaries, i)))
            warn_once(profile, binary_warning(g_ptr_array_index(binaries, i)));
}

void name_locations(Profile *profile, const LoadOptions *options)
{
    g_autoptr(GPtrArray) binaries = binaries_in_use(profile);
    Naming naming = {profile, &options->progress, binaries};
    parallel_for(options->jobs, binaries->len, load_symbols, &naming);
    parallel_for(options->jobs, profile->location_count / LOCATIONS_AT_A_TIME + 1, name_some, &naming);

    warn_about_binaries(profile, binaries);
    warn_about_objects(profile);
}
