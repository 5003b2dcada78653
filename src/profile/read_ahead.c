#include "profile/read_ahead.h"

#include "binary/sources.h"
#include "process/machine.h"

#include <pthread.h>

struct ReadAhead {
    const char *function;
    GPtrArray *binaries;
    pthread_t thread;
};

static bool has_symbol(Binary *binary, const char *name)
{
    size_t count;
    const Symbol *symbols = binary_symbols(binary, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(symbols[i].name, name) == 0)
            return true;
    return false;
}

static void *run(void *argument)
{
    const ReadAhead *ahead = argument;
    for (size_t i = 0; i < ahead->binaries->len; i++) {
        if (has_symbol(ahead->binaries->pdata[i], ahead->function)) {
            sources_prepare(ahead->binaries->pdata[i], 1, &(Progress){0});
            break;
        }
    }
    return NULL;
}

ReadAhead *read_ahead_start(const Profile *profile, const char *function)
{
    ReadAhead *ahead = g_new(ReadAhead, 1);
    *ahead = (ReadAhead){.function = function, .binaries = g_ptr_array_new()};
    const ObjectList *objects = &profile->machine->objects;
    for (uint32_t id = 0; id < objects->all->len; id++) {
        const SharedObject *object = object_at(objects, id);
        if (object->binary && !object->is_data && binary_identity(object->binary)->kind == BINARY_ELF &&
            g_hash_table_contains(profile->recording->header.build_ids, object->path))
            g_ptr_array_add(ahead->binaries, object->binary);
    }
    if (pthread_create(&ahead->thread, NULL, run, ahead) == 0)
        return ahead;
    g_ptr_array_unref(ahead->binaries);
    g_free(ahead);
    return NULL;
}

void read_ahead_finish(ReadAhead *ahead)
{
    pthread_join(ahead->thread, NULL);
    g_ptr_array_unref(ahead->binaries);
    g_free(ahead);
}
