#include "base/sort.h"
#include "perfdata/table_parser.h"

static TableContext *context_at(const SampleTable *table, uint32_t id)
{
    return interner_record(&table->values.contexts, id);
}

/* Recordings may have grouped their events differently, and then the first one's way stands. */
static bool is_new_group(char **group, const char *name, GHashTable *by_name)
{
    if (!group || !group[0] || !g_strv_contains((const char *const *)group + 1, name))
        return false;
    for (char **member = group + 1; *member; member++)
        if (!**member || g_hash_table_contains(by_name, *member) ||
            g_strv_contains((const char *const *)member + 1, *member))
            return false;
    return true;
}

static bool add_with_group(const TableContext *context, EventList *events, GHashTable *by_name,
                           GError **error)
{
    const char *name = table_text(context->cells[TABLE_EVENT]);
    if (g_hash_table_contains(by_name, name))
        return true;
    g_auto(GStrv) group = table_parse_group(table_text(context->cells[TABLE_EVENT_GROUP]), NULL);
    const bool is_grouped = is_new_group(group, name, by_name);
    const uint32_t leader = events->events->len, count = is_grouped ? g_strv_length(group + 1) : 1;
    for (uint32_t i = 0; i < count; i++) {
        if (!event_list_add_named(events, is_grouped ? group[i + 1] : name, error))
            return false;
        Event *event = event_at(events, leader + i);
        event->leader = leader;
        g_hash_table_insert(by_name, event->name, event);
    }
    event_at(events, leader)->group_size = count;
    event_at(events, leader)->group_name = is_grouped && *group[0] ? g_strdup(group[0]) : NULL;
    return true;
}

/* An event has the fields that any of its lines has. */
static void note_fields(const SampleTable *table, const EventList *events)
{
    for (size_t i = 0; i < table->lines->len; i++) {
        const TableLine *line = &g_array_index(table->lines, TableLine, i);
        const TableContext *context = context_at(table, line->context);
        const uint64_t *cells = context->cells, end = cells[TABLE_STACK_END];
        const bool has_stack = table->values.nodes.records[line->node] >> 32 != NO_TABLE_NODE ||
                               (end && end != TABLE_STACK_ENDS - 1);
        event_at(events, context->event)->sample_type |=
            (line->time ? PERF_SAMPLE_TIME : 0) | (has_stack ? PERF_SAMPLE_CALLCHAIN : 0) |
            (cells[TABLE_CPU] != UINT32_MAX ? PERF_SAMPLE_CPU : 0) |
            ((cells[TABLE_PID] & cells[TABLE_TID]) != UINT32_MAX ? PERF_SAMPLE_TID : 0);
    }
}

bool table_add_events(SampleTable *table, EventList *events, GError **error)
{
    const uint32_t count = table->values.contexts.count;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree SortItem *order = g_new(SortItem, count);
    for (uint32_t id = 0; id < count; id++) {
        const uint64_t *cells = context_at(table, id)->cells;
        order[id] = (SortItem){
            pack_pair(wait_kind_named(table_text(cells[TABLE_EVENT])), cells[TABLE_EVENT_INDEX]), id};
    }
    sort_by_key(order, count);
    for (uint32_t i = 0; i < count; i++) {
        TableContext *context = context_at(table, order[i].value);
        if (!add_with_group(context, events, by_name, error))
            return false;
        context->event =
            ((const Event *)g_hash_table_lookup(by_name, table_text(context->cells[TABLE_EVENT])))->index;
    }
    note_fields(table, events);
    return true;
}
