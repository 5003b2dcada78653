#include "perfdata/event.h"

#include <linux/perf_event.h>

static const char *const hardware_names[] = {
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
};

static const char *const software_names[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

/* For a recording that does not name its events. */
static char *name_from_attribute(const Event *event)
{
    GString *name = g_string_new(NULL);
    if (event->type == PERF_TYPE_HARDWARE && (uint32_t)event->config < G_N_ELEMENTS(hardware_names))
        g_string_append(name, hardware_names[(uint32_t)event->config]);
    else if (event->type == PERF_TYPE_SOFTWARE && event->config < G_N_ELEMENTS(software_names))
        g_string_append(name, software_names[event->config]);
    else if (event->type == PERF_TYPE_RAW)
        g_string_append_printf(name, "raw 0x%" G_GINT64_MODIFIER "x", event->config);
    else
        g_string_append_printf(name, "type %u config 0x%" G_GINT64_MODIFIER "x", event->type, event->config);

    const bool excludes =
        event->flags & (EVENT_EXCLUDES_USER | EVENT_EXCLUDES_KERNEL | EVENT_EXCLUDES_HYPERVISOR);
    const int precision = (int)(event->flags >> EVENT_PRECISION_SHIFT & 3);
    if (excludes || precision)
        g_string_append_printf(
            name, ":%s%s%s%.*s", excludes && !(event->flags & EVENT_EXCLUDES_KERNEL) ? "k" : "",
            excludes && !(event->flags & EVENT_EXCLUDES_USER) ? "u" : "",
            excludes && !(event->flags & EVENT_EXCLUDES_HYPERVISOR) ? "h" : "", precision, "ppp");
    return g_string_free(name, FALSE);
}

/* A big-endian compiler fills a bit field from the top. */
static uint64_t read_flags(Cursor *attribute)
{
    const uint64_t word = cursor_u64(attribute);
    if (attribute->swapped == (G_BYTE_ORDER == G_BIG_ENDIAN))
        return word;
    uint64_t flags = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        flags |= (word >> (63 - bit) & 1) << bit;
    /* Within a field of two bits, the order stays. */
    const uint64_t precision = word >> (62 - EVENT_PRECISION_SHIFT) & 3;
    return (flags & ~((uint64_t)3 << EVENT_PRECISION_SHIFT)) | precision << EVENT_PRECISION_SHIFT;
}

/* What an older, shorter attribute lacks reads as zero. */
static void read_attribute(Event *event, Cursor attribute)
{
    event->type = cursor_u32(&attribute);
    cursor_u32(&attribute); /* size */
    event->config = cursor_u64(&attribute);
    event->period = cursor_u64(&attribute);
    event->sample_type = cursor_u64(&attribute);
    event->read_format = cursor_u64(&attribute);
    event->flags = read_flags(&attribute);
    cursor_take(&attribute, 24); /* wakeup, breakpoint type, config1, config2 */
    event->branch_sample_type = cursor_u64(&attribute);
    event->user_register_mask = cursor_u64(&attribute);
    event->stack_dump_size = cursor_u32(&attribute);
    event->clock = cursor_u32(&attribute);
    event->interrupt_register_mask = cursor_u64(&attribute);
    cursor_u32(&attribute); /* the watermark of hardware trace data */
    event->max_stack = cursor_u16(&attribute);
    if (!event->max_stack)
        event->max_stack = PERF_MAX_STACK_DEPTH;
}

static void event_free(void *pointer)
{
    Event *event = pointer;
    g_free(event->name);
    g_free(event->group_name);
    g_free(event);
}

EventList event_list_new(void)
{
    return (EventList){g_ptr_array_new_with_free_func(event_free), .by_id = g_hash_table_new(NULL, NULL)};
}

void event_list_clear(EventList *list)
{
    g_ptr_array_unref(list->events);
    g_hash_table_unref(list->by_id);
}

bool event_list_add(EventList *list, Cursor attribute, Cursor ids, GError **error)
{
    if (cursor_left(&attribute) < PERF_ATTR_SIZE_VER0)
        return fail(error, "an event's description is damaged");
    if (list->events->len == MAX_EVENTS)
        return fail(error, "there are more than %d events, which is the limit", MAX_EVENTS);
    Event *event = g_new0(Event, 1);
    event->index = event->leader = list->events->len;
    event->group_size = 1;
    read_attribute(event, attribute);
    event->name = name_from_attribute(event);
    g_ptr_array_add(list->events, event);
    while (cursor_left(&ids) >= sizeof(uint64_t))
        g_hash_table_insert(list->by_id, GSIZE_TO_POINTER(cursor_u64(&ids)), event);
    return true;
}

Event *event_by_id(const EventList *list, uint64_t id)
{
    return g_hash_table_lookup(list->by_id, GSIZE_TO_POINTER(id));
}

uint64_t event_list_fields(const EventList *list)
{
    uint64_t fields = 0;
    for (uint32_t i = 0; i < list->events->len; i++)
        fields |= event_at(list, i)->sample_type;
    return fields;
}

bool event_list_has_waits(const EventList *list)
{
    for (uint32_t i = 0; i < list->events->len; i++)
        if (event_is_waiting(event_at(list, i)))
            return true;
    return false;
}

void event_rename(Event *event, const char *name)
{
    if (!*name)
        return;
    g_free(event->name);
    event->name = g_strdup(name);
    event->is_named = true;
}

const char *wait_kind_name(WaitKind kind)
{
    static const char *const names[] = {
        [WAIT_ANY] = "off-cpu", [WAIT_BLOCKED] = "off-cpu:blocked", [WAIT_PREEMPTED] = "off-cpu:preempted"};
    return names[kind];
}

WaitKind wait_kind_named(const char *name)
{
    for (WaitKind kind = WAIT_ANY; kind <= WAIT_PREEMPTED; kind++)
        if (g_str_equal(name, wait_kind_name(kind)))
            return kind;
    return WAIT_NONE;
}

static void try_names(Event *event, const char *base, uint32_t type, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(base, names[i])) {
            event->type = type;
            event->config = i;
        }
    }
}

/* As in "cycles:upp", "cpu-clock/freq=99/u" or "sched:sched_switch". */
static void attribute_from_name(Event *event)
{
    const size_t length = strcspn(event->name, ":/ ");
    g_autofree char *base = g_strndup(event->name, length);
    const char *slash = strrchr(event->name, '/');
    const char *rest = slash ? slash + 1 : event->name + length + (event->name[length] == ':');
    const size_t modifiers = strspn(rest, "ukhIGHpPSDWeb");
    const bool has_modifiers = !rest[modifiers] || rest[modifiers] == ' ';
    event->wait = wait_kind_named(event->name);
    event->type = !has_modifiers && !slash && !event->wait ? PERF_TYPE_TRACEPOINT : PERF_TYPE_MAX;
    try_names(event, base, PERF_TYPE_HARDWARE, hardware_names, G_N_ELEMENTS(hardware_names));
    try_names(event, base, PERF_TYPE_SOFTWARE, software_names, G_N_ELEMENTS(software_names));
    uint64_t precision = 0;
    for (size_t i = 0; has_modifiers && i < modifiers; i++)
        precision += rest[i] == 'p';
    event->flags = MIN(precision, 3) << EVENT_PRECISION_SHIFT;
}

bool event_list_add_named(EventList *list, const char *name, GError **error)
{
    const struct perf_event_attr attribute = {.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD};
    if (!event_list_add(list, cursor_over((Bytes){(const uint8_t *)&attribute, sizeof attribute}, false),
                        (Cursor){0}, error))
        return false;
    Event *event = event_at(list, list->events->len - 1);
    event_rename(event, name);
    attribute_from_name(event);
    event->is_only_named = true;
    return true;
}
