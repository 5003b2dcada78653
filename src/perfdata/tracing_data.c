#include "perfdata/tracing_data.h"

#define MAGIC "\x17\x08\x44tracing"
#define PRINT_LABEL "\nprint fmt:"

enum { LOCATOR_SIZE = 4 };

/* Returns what follows `label` in `text`, or "". */
static const char *after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? at + strlen(label) : "";
}

/* UINT64_MAX if there is none. */
static uint64_t number_after(const char *text, const char *label)
{
    const char *digits = after(text, label);
    digits += strspn(digits, " ");
    return g_ascii_isdigit(*digits) ? g_ascii_strtoull(digits, NULL, 10) : UINT64_MAX;
}

static bool take_prefix(char **text, const char *prefix)
{
    const bool found = g_str_has_prefix(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* A declaration is such as "int pid", "char comm[16]" or "__data_loc char[] name". It is taken apart. */
static bool read_declaration(TracingData *data, char *declaration, TraceField *field)
{
    if (take_prefix(&declaration, "__data_loc "))
        field->kind = TRACE_DATA_LOC;
    else if (take_prefix(&declaration, "__rel_loc "))
        field->kind = TRACE_REL_LOC;
    char *bracket = strchr(declaration, '[');
    if (field->kind == TRACE_NUMBER && (bracket || field->size > 8 || __builtin_popcount(field->size) != 1))
        field->kind = TRACE_ARRAY;
    if (bracket && g_str_has_suffix(declaration, "]")) {
        char *end;
        const uint64_t length = g_ascii_strtoull(bracket + 1, &end, 10);
        field->length = g_str_equal(end, "]") && length <= field->size ? length : 0;
        *bracket = '\0';
    }
    char *name = declaration + strlen(g_strchomp(declaration));
    while (name > declaration && (g_ascii_isalnum(name[-1]) || name[-1] == '_'))
        name--;
    field->name = g_string_chunk_insert_const(data->texts, name);
    *name = '\0';
    declaration[strcspn(declaration, "[")] = '\0';
    field->type = g_string_chunk_insert_const(data->texts, g_strstrip(declaration));
    field->is_common = g_str_has_prefix(field->name, "common_");
    field->is_text = field->kind != TRACE_NUMBER &&
                     (g_str_equal(field->type, "char") || g_str_equal(field->type, "const char"));
    return *field->name &&
           (field->kind == TRACE_NUMBER || field->kind == TRACE_ARRAY || field->size == LOCATOR_SIZE);
}

/* A line is such as "field:int pid; offset:8; size:4; signed:1;". */
static void read_field(TracingData *data, const char *line, GArray *fields)
{
    const char *start = after(line, "field:");
    const uint64_t offset = number_after(start, "offset:"), size = number_after(start, "size:");
    if (offset >= MAX_PAYLOAD || size > MAX_PAYLOAD - offset)
        return;
    TraceField field = {.offset = offset, .size = size, .is_signed = number_after(start, "signed:") == 1};
    g_autofree char *declaration = g_strndup(start, strcspn(start, ";"));
    if (read_declaration(data, g_strstrip(declaration), &field))
        g_array_append_val(fields, field);
}

static void format_free(void *pointer)
{
    TraceFormat *format = pointer;
    if (format)
        g_array_unref(format->fields);
    g_free(format);
}

static char *take_text(Cursor *cursor, uint64_t size)
{
    const Bytes bytes = cursor_array(cursor, size, 1);
    return g_strndup(bytes.data ? (const char *)bytes.data : "", bytes.size);
}

static void read_format(TracingData *data, const char *system, Cursor *cursor)
{
    g_autofree char *text = take_text(cursor, cursor_u64(cursor));
    void *id = GSIZE_TO_POINTER(number_after(text, "\nID:"));
    if (!g_str_has_prefix(text, "name: ") || !g_hash_table_contains(data->formats, id))
        return;
    TraceFormat *format = g_new(TraceFormat, 1);
    format->print = g_strstrip(g_string_chunk_insert(data->texts, after(text, PRINT_LABEL)));
    format->fields = g_array_new(FALSE, FALSE, sizeof(TraceField));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *name = g_strconcat(system, ":", after(lines[0], "name: "), NULL);
    format->name = g_string_chunk_insert(data->texts, name);
    for (char **line = lines; *line && !g_str_has_prefix(*line, &PRINT_LABEL[1]); line++)
        read_field(data, *line, format->fields);
    g_hash_table_insert(data->formats, id, format);
}

static void read_system(TracingData *data, const char *system, Cursor *cursor)
{
    for (uint32_t count = cursor_u32(cursor); count > 0 && !cursor->overrun; count--)
        read_format(data, system, cursor);
}

/* The layout is that of trace-cmd's files, up to their events: see trace-cmd.dat.v6(5). */
static void read_sections(TracingData *data, Cursor cursor)
{
    const uint8_t *magic = cursor_take(&cursor, strlen(MAGIC));
    if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0)
        return;
    cursor_string(&cursor); /* the version */
    data->swapped = cursor.swapped = !cursor_u8(&cursor) == (G_BYTE_ORDER == G_BIG_ENDIAN);
    data->long_size = cursor_u8(&cursor) == 4 ? 4 : 8;
    cursor_u32(&cursor); /* the page size */
    for (int i = 0; i < 2; i++) {
        cursor_string(&cursor); /* header_page and header_event, which describe ftrace's own buffers */
        cursor_take(&cursor, cursor_u64(&cursor));
    }
    read_system(data, "ftrace", &cursor);
    for (uint32_t count = cursor_u32(&cursor); count > 0 && !cursor.overrun; count--)
        read_system(data, cursor_string(&cursor), &cursor);
    cursor_take(&cursor, cursor_u32(&cursor)); /* kallsyms, which perf leaves empty */
    g_autofree char *constants = take_text(&cursor, cursor_u32(&cursor));
    data->constants = g_string_chunk_insert(data->texts, constants);
}

static void free_home(void *data)
{
    tracing_data_free(data);
}

/* Each machine numbers its tracepoints in its own way. The first to have any gives the byte order. */
static void read_homes(TracingData *data, const Header *header)
{
    bool is_first = true;
    data->homes = g_ptr_array_new_with_free_func(free_home);
    for (uint32_t i = 0; i < header->events.events->len; i++) {
        const bool is_tracepoint = event_at(&header->events, i)->type == PERF_TYPE_TRACEPOINT;
        TracingData *home = is_tracepoint ? tracing_data_read(header->homes->pdata[i]) : NULL;
        g_ptr_array_add(data->homes, home);
        if (home && is_first) {
            data->swapped = home->swapped;
            data->long_size = home->long_size;
            data->constants = home->constants;
            is_first = false;
        }
    }
}

bool trace_formats_equal(const TraceFormat *a, const TraceFormat *b)
{
    if (!a || !b || a->fields->len != b->fields->len || !g_str_equal(a->print, b->print))
        return a == b;
    for (size_t i = 0; i < a->fields->len; i++) {
        const TraceField *x = trace_format_field(a, i), *y = trace_format_field(b, i);
        if (!g_str_equal(x->name, y->name) || !g_str_equal(x->type, y->type) || x->kind != y->kind ||
            x->offset != y->offset || x->size != y->size || x->is_signed != y->is_signed)
            return false;
    }
    return true;
}

TracingData *tracing_data_read(const Header *header)
{
    TracingData *data = g_new(TracingData, 1);
    *data = (TracingData){
        false, 8, g_hash_table_new_full(NULL, NULL, NULL, format_free), "", g_string_chunk_new(1024), NULL};
    if (header->homes) {
        read_homes(data, header);
        return data;
    }
    for (uint32_t i = 0; i < header->events.events->len; i++)
        if (event_at(&header->events, i)->type == PERF_TYPE_TRACEPOINT)
            g_hash_table_insert(data->formats, GSIZE_TO_POINTER(event_at(&header->events, i)->config), NULL);
    read_sections(data, cursor_over(header->features[FEATURE_TRACING_DATA], false));
    return data;
}

void tracing_data_free(TracingData *data)
{
    if (!data)
        return;
    g_hash_table_unref(data->formats);
    g_clear_pointer(&data->homes, g_ptr_array_unref);
    g_string_chunk_free(data->texts);
    g_free(data);
}

const TraceFormat *tracing_data_format(const TracingData *data, const Event *event)
{
    if (data->homes && event->type == PERF_TYPE_TRACEPOINT)
        data = data->homes->pdata[event->index];
    return event->type == PERF_TYPE_TRACEPOINT
               ? g_hash_table_lookup(data->formats, GSIZE_TO_POINTER(event->config))
               : NULL;
}

void tracing_data_name_events(Header *header)
{
    g_autoptr(TracingData) data = NULL;
    for (uint32_t i = 0; i < header->events.events->len; i++) {
        Event *event = event_at(&header->events, i);
        if (event->type != PERF_TYPE_TRACEPOINT || event->is_named)
            continue;
        data = data ? data : tracing_data_read(header);
        const TraceFormat *format = tracing_data_format(data, event);
        event_rename(event, format ? format->name : "");
    }
}

uint64_t trace_field_number(const TraceField *field, Bytes contents, bool swapped)
{
    Cursor cursor = cursor_over(contents, swapped);
    const uint64_t sign = (uint64_t)field->is_signed << (8 * field->size - 1);
    return (cursor_unsigned(&cursor, field->size) ^ sign) - sign;
}
