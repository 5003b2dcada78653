/* api/timeline?by=process|thread|cpu&buckets=N&first=N&count=N gives the overall track and `count` others,
 * busiest first; with ids=1, only their numbers. web/timeline_model.js describes the reply.
 *
 * api/markers?by=KIND&track=ID&from=NS&to=NS gives the first marker in that range with its fields, or null.
 * With backward=1 it is the last; only=EVENT wants one of that event, and past=MOMENT one beyond that. */
#include "perfdata/sample.h"
#include "query/markers.h"
#include "web/routes.h"

#include <inttypes.h>

enum { MOST_BUCKETS = 4096, USUAL_BUCKETS = 500, MOST_TRACKS = 256, USUAL_TRACKS = 16 };

static const char *const kind_names[] = {
    [TRACKS_BY_PROCESS] = "process", [TRACKS_BY_THREAD] = "thread", [TRACKS_BY_CPU] = "cpu"};

static bool read_kind(const Request *request, TrackKind *kind, GError **error)
{
    const char *name = request_text(request, "by");
    for (*kind = 0; *kind < G_N_ELEMENTS(kind_names); ++*kind)
        if (name ? g_str_equal(name, kind_names[*kind]) : *kind == TRACKS_BY_THREAD)
            return true;
    return fail_usage(error, "tracks are by process, thread or cpu, not by '%s'", name);
}

/* What is built for it is kept for any times and picks, since it has neither in its scope. */
static Request widened(const Request *request)
{
    Request wide = *request;
    wide.zooms = timeline_zooms(request->zooms);
    wide.event = EVERY_EVENT;
    return wide;
}

typedef Request WideRequest;

static void wide_request_clear(WideRequest *wide)
{
    g_array_unref(wide->zooms);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WideRequest, wide_request_clear)

static Answer *wide_answer(WideRequest *wide, GError **error)
{
    return wide->zooms->len ? request_samples(wide, false, error) : wide->session->whole;
}

static const Activity *find_activity(const Request *request, const Filter *filter, uint32_t buckets,
                                     GError **error)
{
    g_auto(WideRequest) wide = widened(request);
    Answer *answer = wide_answer(&wide, error);
    NumberRange span = {0};
    if (!answer || !timeline_span(&answer->selection->profile, filter, &span, error))
        return NULL;
    g_autofree char *key =
        g_strdup_printf("activity %" PRIu64 " %" PRIu64 " %u", span.first, span.last, buckets);
    const Activity *kept = request_recall(&wide, key);
    return kept ? kept
                : request_keep(&wide, key, activity_new(answer, span, buckets, wide.session->explorer.jobs),
                               (GDestroyNotify)activity_free);
}

static void json_id(Json *json, const char *key, uint64_t id)
{
    if (id == NOT_RECORDED)
        json_string(json, key, NULL);
    else
        json_unsigned(json, key, id);
}

static void json_numbers(Json *json, const uint64_t *numbers, size_t count)
{
    json_begin_array(json, NULL);
    for (size_t i = 0; i < count; i++)
        json_unsigned(json, NULL, numbers[i]);
    json_end_array(json);
}

static void write_track(Json *json, const char *key, const Track *track, const Bucket *buckets, size_t count)
{
    json_begin_object(json, key);
    json_id(json, "id", track->id);
    json_string(json, "name", track->name);
    json_cost(json, "total", track->total.all);
    json_bool(json, "isPicked", track->is_picked);
    json_begin_array(json, "cells");
    for (size_t i = 0; i < count; i++)
        if (buckets[i].all.samples || buckets[i].all.period)
            json_numbers(
                json, (uint64_t[]){i, buckets[i].all.samples, buckets[i].all.period, buckets[i].picked}, 4);
    json_end_array(json);
    json_begin_array(json, "waits");
    for (size_t i = 0; i < count; i++) {
        const uint64_t *waited = buckets[i].waited;
        if (waited[WAIT_ANY])
            json_numbers(json,
                         (uint64_t[]){i, waited[WAIT_ANY], waited[WAIT_BLOCKED], waited[WAIT_PREEMPTED]}, 4);
    }
    json_end_array(json);
    json_begin_array(json, "markers");
    for (size_t i = 0; i < count; i++)
        if (buckets[i].markers)
            json_numbers(json, (uint64_t[]){i, buckets[i].markers, buckets[i].marker_event}, 3);
    json_end_array(json);
    json_end_object(json);
}

static void write_tracks(Json *json, const Timeline *timeline, size_t first, size_t count)
{
    const Activity *activity = timeline->activity;
    const Profile *profile = &activity->answer->selection->profile;
    const size_t width = activity->bucket_count;
    json_bool(json, "hasTimes", profile->events[timeline->event].fields & PERF_SAMPLE_TIME);
    json_bool(json, "hasCpus", event_list_fields(&profile->recording->header.events) & PERF_SAMPLE_CPU);
    json_bool(json, "isWaiting",
              event_is_waiting(event_at(&profile->recording->header.events, timeline->event)));
    json_unsigned(json, "from", activity->from - profile->first_time);
    json_unsigned(json, "to", activity->to - profile->first_time);
    json_unsigned(json, "buckets", width);
    json_unsigned(json, "peak", timeline->peak);
    json_unsigned(json, "trackCount", timeline->tracks->len);
    json_unsigned(json, "first", first);
    size_t picked = 0;
    while (picked < timeline->tracks->len && !g_array_index(timeline->tracks, Track, picked).is_picked)
        picked++;
    json_unsigned(json, "firstPicked", picked);
    g_autofree Bucket *buckets = timeline_buckets(timeline, first, count);
    write_track(json, "overall", &timeline->overall, buckets + count * width, width);
    json_begin_array(json, "tracks");
    for (size_t i = 0; i < count; i++)
        write_track(json, NULL, &g_array_index(timeline->tracks, Track, first + i), buckets + i * width,
                    width);
    json_end_array(json);
}

static void write_ids(Json *json, const Timeline *timeline, size_t first, size_t count)
{
    json_begin_array(json, "ids");
    for (size_t i = first; i < first + count; i++)
        if (g_array_index(timeline->tracks, Track, i).id != NOT_RECORDED)
            json_unsigned(json, NULL, g_array_index(timeline->tracks, Track, i).id);
    json_end_array(json);
}

bool route_timeline(Request *request, Json *json, GError **error)
{
    const bool wants_ids = request_flag(request, "ids");
    TrackKind kind = TRACKS_BY_THREAD;
    uint64_t buckets = USUAL_BUCKETS, first = 0, count = USUAL_TRACKS;
    if (!read_kind(request, &kind, error) ||
        !request_number(request, "buckets", MOST_BUCKETS, &buckets, error) ||
        !request_number(request, "first", UINT32_MAX, &first, error) ||
        !request_number(request, "count", wants_ids ? UINT32_MAX : MOST_TRACKS, &count, error))
        return false;
    if (!(request->session->whole->selection->profile.events[request->event].fields & PERF_SAMPLE_TIME))
        buckets = 1;
    Filter filter = request->session->options.filter;
    g_auto(FilterParts) parts = {0};
    zooms_apply(request->zooms, &filter, &parts);
    const Activity *activity = find_activity(request, &filter, buckets, error);
    if (!activity)
        return false;
    g_auto(Timeline) timeline = timeline_new(activity, kind, request->event, &filter);
    first = MIN(first, timeline.tracks->len);
    json_string(json, "by", kind_names[kind]);
    (wants_ids ? write_ids : write_tracks)(json, &timeline, first, MIN(count, timeline.tracks->len - first));
    return true;
}

static void write_fields(Json *json, Request *request, const Profile *profile, const MarkerName *name)
{
    const Explorer *explorer = &request->session->explorer;
    g_autoptr(GArray) no_zooms = zooms_new();
    Request any = {request->session, no_zooms, .event = EVERY_EVENT};
    MarkerReader *reader = request_recall(&any, "marker reader");
    if (!reader)
        reader = request_keep(&any, "marker reader", marker_reader_new(explorer->recording, explorer->jobs),
                              (GDestroyNotify)marker_reader_free);
    g_auto(GStrv) fields = marker_fields(reader, name, profile);
    if (!fields) {
        json_string(json, "fields", NULL);
        return;
    }
    json_begin_array(json, "fields");
    for (char **field = fields; *field; field += 2) {
        json_begin_array(json, NULL);
        json_string(json, NULL, field[0]);
        json_string(json, NULL, field[1]);
        json_end_array(json);
    }
    json_end_array(json);
}

bool route_markers(Request *request, Json *json, GError **error)
{
    MarkerSearch search = {.track = ANY_TRACK,
                           .event = ANY_EVENT,
                           .to = UINT64_MAX,
                           .past = NO_MOMENT,
                           .is_backward = request_flag(request, "backward")};
    if (!read_kind(request, &search.kind, error) ||
        !request_number(request, "track", INT64_MAX, &search.track, error) ||
        !request_number(request, "only", MAX_EVENTS, &search.event, error) ||
        !request_number(request, "from", INT64_MAX, &search.from, error) ||
        !request_number(request, "to", INT64_MAX, &search.to, error) ||
        !request_number(request, "past", INT64_MAX, &search.past, error))
        return false;
    g_auto(WideRequest) wide = widened(request);
    const Answer *answer = wide_answer(&wide, error);
    Marker marker;
    if (!answer)
        return false;
    if (!marker_find(answer, &search, &marker)) {
        json_string(json, "marker", NULL);
        return true;
    }
    const Profile *profile = &answer->selection->profile;
    json_begin_object(json, "marker");
    json_unsigned(json, "moment", marker.moment);
    json_unsigned(json, "event", marker.name.event);
    json_unsigned(json, "time", marker.name.time - profile->first_time);
    json_id(json, "tid", (uint32_t)marker.name.tid);
    json_string(json, "thread", marker.thread);
    json_id(json, "cpu", marker.name.cpu);
    write_fields(json, request, profile, &marker.name);
    json_end_object(json);
    return true;
}
