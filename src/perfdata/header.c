#include "perfdata/header.h"

#include "perfdata/features.h"

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, SECTION_SIZE = 16, EVENT_TYPE_NAME_SIZE = 64, UPDATE_NAME = 2 };

typedef struct {
    uint64_t offset, size;
} Section;

static Section read_section(Cursor *cursor)
{
    const uint64_t offset = cursor_u64(cursor);
    return (Section){offset, cursor_u64(cursor)};
}

static Cursor open_section(const Header *header, Bytes file, Section section)
{
    return cursor_within(file, section.offset, section.size, header->swapped);
}

void header_init(Header *header)
{
    header->events = event_list_new();
    header->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void header_clear(Header *header)
{
    event_list_clear(&header->events);
    g_clear_pointer(&header->homes, g_ptr_array_unref);
    g_hash_table_unref(header->build_ids);
}

static bool starts_with(Bytes bytes, const char *magic)
{
    return memcmp(bytes.data, magic, MIN(bytes.size, strlen(magic))) == 0;
}

bool header_check_magic(Bytes start, GError **error)
{
    if (!start.size)
        return fail(error, "it is empty; make a recording with `perf record`");
    if (starts_with(start, "PERFILE2") || starts_with(start, "2ELIFREP"))
        return true;
    if (starts_with(start, "PERFFILE"))
        return fail(error, "it is in the format of perf before Linux 3.4, which hotlens does not read");
    if (starts_with(start, "\x1f\x8b") || starts_with(start, "\x28\xb5\x2f\xfd") ||
        starts_with(start, "BZh") || starts_with(start, "\3757zXZ"))
        return fail(error, "it is a compressed file, not a perf recording; unpack it first");
    return fail(error, "it is not a perf recording (no PERFILE2 at offset 0); make one with `perf record`");
}

static bool cut_short(Bytes file, const char *part, GError **error)
{
    return fail(error, "it is cut short at offset %zu, within %s; copy or record it again", file.size, part);
}

static bool read_attributes(Header *header, Bytes file, Section section, uint64_t entry_size, GError **error)
{
    Cursor entries = open_section(header, file, section);
    if (entries.overrun)
        return cut_short(file, "its list of events", error);
    if (entry_size <= SECTION_SIZE || section.size < entry_size)
        return fail(error,
                    "its list of events at offset %" G_GUINT64_FORMAT " is empty or damaged; record it again",
                    section.offset);
    uint64_t id_bytes = 0;
    while (cursor_left(&entries) >= entry_size) {
        const Cursor attribute =
            cursor_over(cursor_array(&entries, entry_size - SECTION_SIZE, 1), header->swapped);
        const Cursor ids = open_section(header, file, read_section(&entries));
        id_bytes += cursor_left(&ids);
        if (ids.overrun || id_bytes > file.size)
            return cut_short(file, "its event ids", error);
        if (!event_list_add(&header->events, attribute, ids, error))
            return false;
    }
    return true;
}

/* The oldest way to name tracepoints. */
static void read_event_type(Header *header, Cursor *cursor)
{
    const uint64_t config = cursor_u64(cursor);
    const Bytes text = cursor_array(cursor, MIN(cursor_left(cursor), EVENT_TYPE_NAME_SIZE), 1);
    g_autofree char *name = g_strndup((const char *)text.data, text.size);
    for (uint32_t i = 0; name && i < header->events.events->len; i++) {
        Event *event = event_at(&header->events, i);
        if (event->type == PERF_TYPE_TRACEPOINT && event->config == config)
            event_rename(event, name);
    }
}

static void read_features(Header *header, Bytes file, Cursor bitmap, uint64_t table_offset)
{
    uint64_t words[FEATURES / 64];
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = cursor_u64(&bitmap);
    /* The bitmap is an array of the writer's longs. If those were big-endian and 32 bits wide, each word's
     * halves are now exchanged, which shows in the host name's bit: perf always sets it. */
    if (header->swapped && !(words[0] >> FEATURE_HOST_NAME & 1) && words[0] >> (32 + FEATURE_HOST_NAME) & 1)
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            words[i] = words[i] << 32 | words[i] >> 32;

    Cursor table = cursor_over(file, header->swapped);
    cursor_take(&table, table_offset);
    for (unsigned feature = 0; feature < FEATURES; feature++) {
        if (!(words[feature / 64] >> feature % 64 & 1))
            continue;
        const Cursor contents = open_section(header, file, read_section(&table));
        if (table.overrun || contents.overrun)
            header->is_unfinished = true;
        else
            feature_apply(header, feature, contents);
    }
}

bool header_read(Header *header, Bytes file, GError **error)
{
    if (!header_check_magic(file, error))
        return false;
    header->swapped = starts_with(file, "PERFILE2") != (G_BYTE_ORDER == G_LITTLE_ENDIAN);
    Cursor cursor = cursor_over(file, header->swapped);
    cursor_take(&cursor, MAGIC_SIZE);
    const uint64_t size = cursor_u64(&cursor);
    if (size == PIPE_HEADER_SIZE) {
        header->is_pipe = true;
        header->records = (Bytes){cursor.at, cursor_left(&cursor)};
        return true;
    }

    const uint64_t entry_size = cursor_u64(&cursor);
    const Section attributes = read_section(&cursor), data = read_section(&cursor),
                  types = read_section(&cursor);
    if (cursor.overrun || size > file.size)
        return cut_short(file, "its header", error);
    if (!read_attributes(header, file, attributes, entry_size, error))
        return false;
    if (data.offset > file.size)
        return cut_short(file, "its header", error);
    for (Cursor names = open_section(header, file, types); cursor_left(&names);)
        read_event_type(header, &names);

    const size_t available = file.size - data.offset;
    header->is_unfinished = data.size == 0 || data.size > available;
    header->records = (Bytes){file.data + data.offset, header->is_unfinished ? available : data.size};
    if (!header->is_unfinished && size > (uint64_t)(cursor.at - file.data))
        read_features(header, file, cursor, data.offset + data.size);
    return true;
}

static bool apply_attribute(Header *header, Cursor body, GError **error)
{
    Cursor start = body;
    cursor_u32(&start); /* type */
    const uint32_t size = cursor_u32(&start);
    const Bytes attribute = cursor_array(&body, size ? size : PERF_ATTR_SIZE_VER0, 1);
    return event_list_add(&header->events, cursor_over(attribute, body.swapped), body, error);
}

bool header_apply_record(Header *header, const Record *record, GError **error)
{
    Cursor body = record->body;
    if (record->type == RECORD_ATTRIBUTE)
        return apply_attribute(header, body, error);
    if (record->type == RECORD_EVENT_TYPE) {
        read_event_type(header, &body);
    } else if (record->type == RECORD_BUILD_ID) {
        feature_add_build_id(header, record);
    } else if (record->type == RECORD_FEATURE) {
        const uint64_t feature = cursor_u64(&body);
        if (feature < FEATURES)
            feature_apply(header, feature, body);
    } else if (record->type == RECORD_EVENT_UPDATE && cursor_u64(&body) == UPDATE_NAME) {
        Event *event = event_by_id(&header->events, cursor_u64(&body));
        if (event)
            event_rename(event, cursor_string(&body));
    }
    return true;
}
