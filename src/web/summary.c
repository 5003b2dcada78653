/* What every view needs: the recording (summary), and what the filter stack leaves of it (trail). */
#include "web/routes.h"

#include "perfdata/recording.h"

#include <inttypes.h>

enum { NANOSECONDS = 1000000000 };

static void write_events(Json *json, const Answer *answer)
{
    const Profile *profile = &answer->selection->profile;
    json_begin_array(json, "events");
    for (uint32_t i = 0; i < profile->event_count; i++) {
        const Event *event = event_at(&profile->recording->header.events, i);
        json_begin_object(json, NULL);
        json_string(json, "name", profile->events[i].name);
        json_cost(json, "total", answer->selection->bases[i]);
        json_string(json, "unit",
                    event_counts_time(event) && answer->query->needs.counting == COUNT_SAMPLES ? "ns" : "");
        json_bool(json, "hasStacks", profile->events[i].has_stacks);
        json_bool(json, "isTracepoint", event->type == PERF_TYPE_TRACEPOINT);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_sides(Json *json, Session *session)
{
    Explorer *const explorers[SIDES] = {session->before, &session->explorer};
    json_begin_object(json, "diff");
    json_string(json, "before", diff_short_name(explorers, BEFORE));
    json_string(json, "after", diff_short_name(explorers, AFTER));
    json_unsigned(json, "event", session->first_event);
    json_bool(json, "onlySignificant", session->diff_order.only_significant);
    json_bool(json, "byShare", session->diff_options.by_share);
    json_end_object(json);
}

bool route_summary(Request *request, Json *json, GError **error)
{
    const Session *session = request->session;
    const Profile *profile = session->whole->selection->whole->profile;

    g_autofree char *verdict = trust_verdict(&session->trust);
    g_autofree char *title = g_path_get_basename(profile->recording->name);
    g_autofree char *start = g_strdup_printf("%" PRIu64 ".%09" PRIu64, profile->first_time / NANOSECONDS,
                                             profile->first_time % NANOSECONDS);
    json_string(json, "title", title);
    write_events(json, session->whole);
    json_unsigned(json, "duration", profile->last_time - profile->first_time);
    json_string(json, "startTime", start);
    json_string(json, "verdict", verdict);
    json_bool(json, "isSound", trust_is_sound(&session->trust));
    if (session->before)
        write_sides(json, request->session);
    session->describe(json, "info", &session->trust);
    return true;
}

/* Filters that leave nothing still have their labels, or nobody could take them back. */
bool route_trail(Request *request, Json *json, GError **error)
{
    Session *session = request->session;
    g_autoptr(GString) label = g_string_new(NULL);
    json_begin_array(json, "labels");
    for (size_t i = 0; i < request->zooms->len; i++) {
        zoom_append_label(g_string_truncate(label, 0), &g_array_index(request->zooms, Zoom, i),
                          session->names);
        json_string(json, NULL, label->str);
    }
    json_end_array(json);

    const Answer *answer = request->zooms->len ? request_samples(request, false, NULL) : session->whole;
    json_begin_array(json, "totals");
    for (uint32_t i = 0; i < session->whole->selection->profile.event_count; i++)
        json_cost(json, NULL, answer ? answer->selection->bases[i] : (Cost){0});
    json_end_array(json);
    return true;
}
