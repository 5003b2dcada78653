#include "perfdata/listing_parts.h"

#include "base/sort.h"
#include "perfdata/description.h"

#include <inttypes.h>

/* The bit field of perf_event_attr. The precision takes two bits. */
static const char *const flag_names[] = {
    "disabled",
    "inherit",
    "pinned",
    "exclusive",
    "exclude_user",
    "exclude_kernel",
    "exclude_hv",
    "exclude_idle",
    "mmap",
    "comm",
    "freq",
    "inherit_stat",
    "enable_on_exec",
    "task",
    "watermark",
    "precise_ip",
    NULL,
    "mmap_data",
    "sample_id_all",
    "exclude_host",
    "exclude_guest",
    "exclude_callchain_kernel",
    "exclude_callchain_user",
    "mmap2",
    "comm_exec",
    "use_clockid",
    "context_switch",
    "write_backward",
    "namespaces",
    "ksymbol",
    "bpf_event",
    "aux_output",
    "cgroup",
    "text_poke",
    "build_id",
    "inherit_thread",
    "remove_on_exec",
    "sigtrap",
    "defer_callchain",
    "defer_output",
};

static void append_attribute(GString *line, const Event *event)
{
    g_autofree char *fields = describe_fields(event->sample_type, "|");
    g_autofree char *capitals = g_ascii_strup(fields, -1);
    g_string_append_printf(line,
                           ", type = %u, config = %#" PRIx64 ", { sample_period, sample_freq } = %" PRIu64
                           ", sample_type = %s",
                           event->type, event->config, event->period, capitals);
    for (size_t bit = 0; bit < G_N_ELEMENTS(flag_names); bit++) {
        const unsigned value = event->flags >> bit & (bit == EVENT_PRECISION_SHIFT ? 3 : 1);
        if (value && flag_names[bit])
            g_string_append_printf(line, ", %s = %u", flag_names[bit], value);
    }
    if (event->sample_type & PERF_SAMPLE_BRANCH_STACK)
        g_string_append_printf(line, ", branch_sample_type = %#" PRIx64, event->branch_sample_type);
    if (event->sample_type & PERF_SAMPLE_STACK_USER)
        g_string_append_printf(line, ", sample_stack_user = %u", event->stack_dump_size);
}

/* Returns each id as a value under its event's index, in order of both. */
static SortItem *sorted_ids(const EventList *list)
{
    SortItem *ids = g_new(SortItem, g_hash_table_size(list->by_id));
    size_t count = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, list->by_id);
    for (void *id, *event; g_hash_table_iter_next(&iterator, &id, &event);)
        ids[count++] = (SortItem){GPOINTER_TO_SIZE(id), ((const Event *)event)->index};
    sort_by_key(ids, count);
    for (size_t i = 0; i < count; i++)
        ids[i] = (SortItem){ids[i].value, ids[i].key};
    sort_by_key(ids, count);
    return ids;
}

void list_events(GPtrArray *lines, const EventList *list)
{
    g_autofree SortItem *ids = sorted_ids(list);
    size_t next = 0;
    for (uint32_t i = 0; i < event_list_recorded(list); i++) {
        GString *line = g_string_new(NULL);
        g_string_printf(line, "event : name = %s, ", event_at(list, i)->name);
        const size_t first = next;
        for (; next < g_hash_table_size(list->by_id) && ids[next].key == i; next++)
            g_string_append_printf(line, ", %s%" PRIu64, next == first ? "id = { " : "", ids[next].value);
        if (next > first)
            g_string_append(line, " }");
        append_attribute(line, event_at(list, i));
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
}

void list_groups(GPtrArray *lines, const EventList *list)
{
    for (uint32_t i = 0; i < event_list_recorded(list); i++) {
        const Event *leader = event_at(list, i);
        if (leader->group_size < 2)
            continue;
        g_autoptr(GString) names = g_string_new(leader->name);
        for (uint32_t member = 1; member < leader->group_size; member++)
            g_string_append_printf(names, ",%s", event_at(list, i + member)->name);
        add_line(lines, "group: %s{%s}", leader->group_name ? leader->group_name : "", names->str);
    }
}
