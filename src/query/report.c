#include "query/report.h"

#include "base/parallel.h"
#include "query/graph_names.h"

static void group_clear(void *pointer)
{
    EventGroup *group = pointer;
    g_free(group->title);
    g_free(group->events);
}

static void add_group(Report *report, const Event *leader, uint32_t count)
{
    const ProfileEvent *recorded = report->selection->profile.events + leader->index;
    EventGroup group = {
        .events = g_new(uint32_t, count), .count = count, .distinct = event_is_waiting(leader) ? 1 : count};
    GString *title = g_string_new(NULL);
    if (count > 1)
        g_string_printf(title, "%s { ", leader->group_name ? leader->group_name : "anon group");
    uint64_t samples = 0;
    for (uint32_t i = 0; i < count; i++) {
        group.events[i] = leader->index + i;
        samples += report->selection->bases[leader->index + i].samples;
        g_string_append_printf(title, "%s%s", i ? ", " : "", recorded[i].name);
    }
    group.title = g_string_free(g_string_append(title, count > 1 ? " }" : ""), FALSE);
    if (samples || report->query->options.keeps_empty_events)
        g_array_append_val(report->groups, group);
    else
        group_clear(&group);
}

/* --group joins all events of a recording that has no groups of its own. Waits stay apart. */
static void find_groups(Report *report)
{
    const EventList *list = &report->selection->profile.recording->header.events;
    const Switch wanted = report->query->options.group;
    const uint32_t total = list->events->len;
    bool joins_all = wanted == SWITCH_ON;
    uint32_t joined = 0;
    for (; joined < total && !event_is_waiting(event_at(list, joined)); joined++)
        joins_all &= event_at(list, joined)->group_size == 1;
    for (uint32_t i = 0, count; i < total; i += count) {
        count = wanted == SWITCH_OFF ? 1 : event_at(list, i)->group_size;
        count = joins_all && i < joined ? joined : count;
        add_group(report, event_at(list, i), count);
    }
}

static void group_frames(void *context, size_t for_graphs, unsigned worker G_GNUC_UNUSED)
{
    Report *report = context;
    if (for_graphs)
        report->names = graph_names_new(report->selection, report->query->options.graphs.key);
    else
        report->rows = grouping_new(report->selection, layout_keys(&report->query->layout));
}

Report *report_new(const Query *query, const Selection *selection)
{
    Report *report = g_new(Report, 1);
    *report = (Report){query, selection, .groups = g_array_new(FALSE, FALSE, sizeof(EventGroup))};
    parallel_for(selection->whole->jobs, 1 + query->has_graphs, group_frames, report);
    g_array_set_clear_func(report->groups, group_clear);
    find_groups(report);
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    grouping_free(report->rows);
    grouping_free(report->names);
    g_array_unref(report->groups);
    g_free(report);
}
