#include "perfdata/features.h"
#include "base/build_id.h"

enum { BUILD_ID_FIELD_SIZE = 24 };

const char *feature_take_string(Cursor *cursor)
{
    Cursor text = cursor_over(cursor_array(cursor, cursor_u32(cursor), 1), false);
    return cursor_string(&text);
}

const char *feature_string(const Header *header, unsigned feature)
{
    Cursor cursor = feature_open(header, feature);
    return feature_take_string(&cursor);
}

/* perf writes the available ones first, but its description of the format long had them last. */
Processors feature_take_processors(Cursor *cursor)
{
    const uint32_t one = cursor_u32(cursor), other = cursor_u32(cursor);
    return (Processors){MAX(one, other), MIN(one, other)};
}

Processors feature_processors(const Header *header)
{
    Cursor cursor = feature_open(header, FEATURE_PROCESSORS);
    return feature_take_processors(&cursor);
}

void feature_add_build_id(Header *header, const Record *record)
{
    Cursor body = record->body;
    cursor_u32(&body); /* the machine's process id */
    const uint8_t *field = cursor_take(&body, BUILD_ID_FIELD_SIZE);
    const char *path = cursor_string(&body);
    const unsigned mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (body.overrun || mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
        return;
    const BuildId id =
        build_id_from(field, record->misc & MISC_BUILD_ID_SIZE ? field[BUILD_ID_MAX] : BUILD_ID_MAX);
    if (!build_id_equal(&id, &(BuildId){0}))
        g_hash_table_insert(header->build_ids, g_strdup(path), g_memdup2(&id, sizeof id));
}

static void read_event_names(EventList *list, Cursor cursor)
{
    const uint32_t count = cursor_u32(&cursor), attribute_size = cursor_u32(&cursor);
    for (uint32_t i = 0; i < count; i++) {
        cursor_take(&cursor, attribute_size);
        const uint32_t id_count = cursor_u32(&cursor);
        const char *name = feature_take_string(&cursor);
        Cursor ids = cursor_over(cursor_array(&cursor, id_count, sizeof(uint64_t)), cursor.swapped);
        if (cursor.overrun)
            return;
        Event *event = id_count ? event_by_id(list, cursor_u64(&ids)) : NULL;
        if (event || i < list->events->len)
            event_rename(event ? event : event_at(list, i), name);
    }
}

static void read_groups(EventList *list, Cursor cursor)
{
    uint32_t first_free = 0;
    for (uint32_t count = cursor_u32(&cursor); count > 0; count--) {
        const char *name = feature_take_string(&cursor);
        const uint32_t leader = cursor_u32(&cursor), size = cursor_u32(&cursor);
        if (cursor.overrun || leader < first_free || !size || (uint64_t)leader + size > list->events->len)
            return;
        first_free = leader + size;
        for (uint32_t i = leader; i < first_free; i++)
            event_at(list, i)->leader = leader;
        Event *event = event_at(list, leader);
        event->group_size = size;
        g_free(event->group_name);
        event->group_name = g_str_equal(name, "{anon_group}") ? NULL : g_strdup(name);
    }
}

void feature_apply(Header *header, unsigned feature, Cursor contents)
{
    if (header->features[feature].data)
        return;
    header->features[feature] = (Bytes){contents.at, cursor_left(&contents)};
    if (feature == FEATURE_EVENTS)
        read_event_names(&header->events, contents);
    else if (feature == FEATURE_GROUPS)
        read_groups(&header->events, contents);
    else if (feature == FEATURE_BUILD_IDS)
        for (Record record; record_next(&contents, &record);)
            feature_add_build_id(header, &record);
}

uint64_t feature_wall_clock_shift(const Header *header)
{
    Cursor cursor = feature_open(header, FEATURE_CLOCK);
    cursor_take(&cursor, 8); /* version, clock */
    const uint64_t wall = cursor_u64(&cursor), own = cursor_u64(&cursor);
    return cursor.overrun ? 0 : wall - own;
}
