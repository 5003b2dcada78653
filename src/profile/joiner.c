#include "profile/joiner.h"

#include "base/interner.h"
#include "base/memory.h"
#include "perfdata/combined.h"
#include "perfdata/sample.h"
#include "process/machine.h"
#include "profile/payloads.h"
#include "profile/time_order.h"

enum { OBJECT_WORDS = 4, LOCATION_WORDS = 2 };

typedef struct {
    uint64_t key[LOCATION_WORDS];
    Location location;
} JoinedLocation;

typedef struct {
    uint64_t context_and_stack;
    Cost cost;
} JoinedRow;

struct Joiner {
    Profile *whole;
    uint64_t time_quantum;
    Interner objects; /* their ids are the whole's */
    Interner locations, contexts, nodes, rows;
    size_t moment_capacity;
    bool has_moments;
};

/* The part that is being added, and the whole's index for each of its things. */
typedef struct {
    const Profile *profile;
    uint64_t shift;
    uint32_t *events, *objects, *locations, *contexts, *nodes, *rows;
} Part;

static const char *keep_text(const Joiner *joiner, const char *text)
{
    return text ? g_string_chunk_insert_const(joiner->whole->recording->texts, text) : NULL;
}

static uint32_t join_object(Joiner *joiner, const SharedObject *own)
{
    GPtrArray *all = joiner->whole->machine->objects.all;
    const char *path = keep_text(joiner, own->path), *warning = keep_text(joiner, own->warning);
    const uint64_t key[OBJECT_WORDS] = {(uintptr_t)own->binary, own->binary ? 0 : (uintptr_t)path,
                                        pack_pair(own->mode, own->is_mapped), (uintptr_t)warning};
    const uint32_t id = intern(&joiner->objects, key, OBJECT_WORDS);
    const bool is_new = id == all->len;
    if (is_new)
        g_ptr_array_add(all, g_memdup2(own, sizeof *own));
    SharedObject *object = all->pdata[id];
    /* Of several paths, it goes by the one at which it was found. */
    if (is_new || (own->binary && g_str_equal(path, binary_identity(own->binary)->path))) {
        object->name = keep_text(joiner, own->name);
        object->path = path;
    }
    object->id = id;
    object->warning = warning;
    object->code_size = MAX(object->code_size, own->code_size);
    object->is_data &= own->is_data;
    return id;
}

Joiner *joiner_new(Profile *whole, const LoadNeeds *needs)
{
    Joiner *joiner = g_new(Joiner, 1);
    *joiner = (Joiner){whole,
                       MAX(needs->time_quantum, 1),
                       interner_new(OBJECT_WORDS, 0),
                       interner_new(LOCATION_WORDS, sizeof(Location)),
                       interner_new(whole->context_width, 0),
                       interner_new(1, 0),
                       interner_new(1, sizeof(Cost)),
                       0,
                       needs->moments};
    for (unsigned mode = 0; mode < CPU_MODES; mode++)
        join_object(joiner, object_at(&whole->machine->objects, mode));
    whole->first_time = UINT64_MAX;
    return joiner;
}

static void join_locations(Joiner *joiner, Part *part)
{
    const ObjectList *own = &part->profile->machine->objects;
    part->objects = g_new(uint32_t, own->all->len);
    for (uint32_t id = 0; id < own->all->len; id++)
        part->objects[id] = join_object(joiner, object_at(own, id));
    part->locations = g_new(uint32_t, part->profile->location_count);
    for (uint32_t i = 0; i < part->profile->location_count; i++) {
        const Location *location = &part->profile->locations[i];
        const uint32_t object = part->objects[location->object->id];
        const uint64_t key[LOCATION_WORDS] = {location->offset, pack_pair(object, location->flags)};
        part->locations[i] = intern(&joiner->locations, key, LOCATION_WORDS);
        Location *joined =
            &((JoinedLocation *)interner_record(&joiner->locations, part->locations[i]))->location;
        if (!joined->symbol)
            *joined = *location;
        joined->object = object_at(&joiner->whole->machine->objects, object);
    }
}

/* Each machine numbers its cgroups in its own way, so the whole numbers them by their paths. */
static uint64_t join_cgroup(const Joiner *joiner, const Part *part, uint64_t id)
{
    const char *path =
        keep_text(joiner, g_hash_table_lookup(part->profile->recording->cgroups, GSIZE_TO_POINTER(id)));
    if (path)
        g_hash_table_insert(joiner->whole->recording->cgroups, (void *)path, (void *)path);
    return path ? (uintptr_t)path : id != 0;
}

static uint64_t join_value(const Joiner *joiner, const Part *part, uint32_t context, Column column)
{
    const uint64_t value =
        profile_column(part->profile, context, column == COLUMN_TIME_SLICE ? COLUMN_TIME : column);
    if (COLUMN_BIT(column) & LOCATION_COLUMNS)
        return part->locations[value];
    switch (column) {
    case COLUMN_EVENT:
        return part->events[value];
    case COLUMN_COMM:
    case COLUMN_LAST_COMM:
    case COLUMN_PROCESS_COMM:
    case COLUMN_FILE:
    case COLUMN_HOST:
        return (uintptr_t)keep_text(joiner, GSIZE_TO_POINTER(value));
    case COLUMN_PID:
    case COLUMN_TID:
        return value == UINT32_MAX ? value : pack_pair(part->profile->recording->part_number, value);
    case COLUMN_TIME:
        return value + part->shift;
    case COLUMN_TIME_SLICE:
        return (value + part->shift) / joiner->time_quantum * joiner->time_quantum;
    case COLUMN_PAYLOAD:
        return value ? (uintptr_t)payload_pool_add(joiner->whole->payloads, GSIZE_TO_POINTER(value)) : 0;
    case COLUMN_CGROUP:
        return join_cgroup(joiner, part, value);
    default:
        return value;
    }
}

static void join_contexts(Joiner *joiner, Part *part)
{
    const Profile *whole = joiner->whole;
    part->contexts = g_new(uint32_t, part->profile->context_count);
    for (uint32_t i = 0; i < part->profile->context_count; i++) {
        uint64_t key[COLUMNS] = {0};
        for (unsigned column = 0; column < COLUMNS; column++)
            if (profile_has_column(whole, column))
                key[whole->column_slots[column]] = join_value(joiner, part, i, column);
        part->contexts[i] = intern(&joiner->contexts, key, whole->context_width);
    }
}

static void join_rows(Joiner *joiner, Part *part)
{
    const Profile *own = part->profile;
    part->nodes = g_new(uint32_t, own->node_count);
    for (uint32_t i = 0; i < own->node_count; i++) {
        const StackNode node = own->nodes[i];
        const uint64_t key = pack_pair(node.caller == NO_STACK ? NO_STACK : part->nodes[node.caller],
                                       part->locations[node.location]);
        part->nodes[i] = intern(&joiner->nodes, &key, 1);
    }
    part->rows = g_new(uint32_t, own->row_count);
    for (uint32_t i = 0; i < own->row_count; i++) {
        const ProfileRow *row = &own->rows[i];
        const uint64_t key = pack_pair(part->contexts[row->context], part->nodes[row->stack]);
        part->rows[i] = intern(&joiner->rows, &key, 1);
        cost_add(&((JoinedRow *)interner_record(&joiner->rows, part->rows[i]))->cost, row->cost);
    }
}

static void join_moments(Joiner *joiner, const Part *part)
{
    Profile *whole = joiner->whole;
    const size_t total = whole->moment_count + part->profile->moment_count;
    if (total > joiner->moment_capacity) {
        whole->moments = table_memory_grow(whole->moments, joiner->moment_capacity * sizeof(Moment),
                                           2 * total * sizeof(Moment));
        joiner->moment_capacity = 2 * total;
    }
    for (size_t i = 0; i < part->profile->moment_count; i++) {
        Moment moment = part->profile->moments[i];
        moment.time += moment.time < MADE_UP_TIMES ? part->shift : 0;
        moment.row = part->rows[moment.row];
        moment.context = part->contexts[moment.context];
        whole->moments[whole->moment_count++] = moment;
    }
}

static void join_blocks(Profile *whole, const Part *part)
{
    whole->has_block_cycles |= part->profile->has_block_cycles;
    whole->blocks = g_renew(ProfileBlock, whole->blocks, whole->block_count + part->profile->block_count);
    for (uint32_t i = 0; i < part->profile->block_count; i++) {
        const ProfileBlock *block = &part->profile->blocks[i];
        whole->blocks[whole->block_count++] =
            (ProfileBlock){part->contexts[block->context], part->locations[block->start],
                           part->locations[block->end], block->runs};
    }
}

void joiner_add(Joiner *joiner, const Profile *profile, uint64_t shift)
{
    Profile *whole = joiner->whole;
    Part part = {profile, shift, .events = combined_event_indexes(whole->recording, profile->recording)};
    join_locations(joiner, &part);
    join_contexts(joiner, &part);
    join_rows(joiner, &part);
    if (joiner->has_moments)
        join_moments(joiner, &part);
    join_blocks(whole, &part);
    for (uint32_t i = 0; i < profile->event_count; i++) {
        ProfileEvent *event = &whole->events[part.events[i]];
        cost_add(&event->total, profile->events[i].total);
        event->has_stacks |= profile->events[i].has_stacks;
    }
    whole->first_time = MIN(whole->first_time, profile->first_time + shift);
    whole->last_time = MAX(whole->last_time, profile->last_time + shift);
    whole->damaged_samples += profile->damaged_samples;
    uint32_t *indexes[] = {part.events, part.objects, part.locations, part.contexts, part.nodes, part.rows};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++)
        g_free(indexes[i]);
}

static void copy_stacks(const Joiner *joiner, Profile *whole)
{
    whole->location_count = joiner->locations.count;
    whole->locations = table_memory_new(whole->location_count * sizeof(Location));
    for (uint32_t i = 0; i < whole->location_count; i++)
        whole->locations[i] = ((const JoinedLocation *)interner_record(&joiner->locations, i))->location;
    whole->node_count = joiner->nodes.count;
    whole->nodes = table_memory_new(whole->node_count * sizeof(StackNode));
    for (uint32_t i = 0; i < whole->node_count; i++)
        whole->nodes[i] = (StackNode){joiner->nodes.records[i] >> 32, (uint32_t)joiner->nodes.records[i]};
    whole->row_count = joiner->rows.count;
    whole->rows = table_memory_new(whole->row_count * sizeof(ProfileRow));
    for (uint32_t i = 0; i < whole->row_count; i++) {
        const JoinedRow *row = interner_record(&joiner->rows, i);
        whole->rows[i] =
            (ProfileRow){row->context_and_stack >> 32, (uint32_t)row->context_and_stack, row->cost};
    }
}

void joiner_finish(Joiner *joiner, unsigned jobs)
{
    Profile *whole = joiner->whole;
    copy_stacks(joiner, whole);
    whole->context_count = joiner->contexts.count;
    whole->contexts =
        g_memdup2(joiner->contexts.records, sizeof(uint64_t) * whole->context_width * whole->context_count);
    if (whole->moments) {
        Moment *roomy = whole->moments;
        whole->moments = table_memory_new(whole->moment_count * sizeof(Moment));
        memcpy(whole->moments, roomy, whole->moment_count * sizeof(Moment));
        table_memory_free(roomy, joiner->moment_capacity * sizeof(Moment));
        moments_sort(whole, jobs);
    }
    Interner *tables[] = {&joiner->objects, &joiner->locations, &joiner->contexts, &joiner->nodes,
                          &joiner->rows};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        interner_clear(tables[i]);
    g_free(joiner);
}
