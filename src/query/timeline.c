#include "query/timeline.h"

#include "base/interner.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "perfdata/sample.h"
#include "profile/time_order.h"
#include "query/moments.h"
#include "query/time_ranges.h"

enum { BUCKETS_AT_ONCE = 16, NO_TRACK = INT32_MAX };

static const struct {
    Column id, name;
} track_columns[] = {
    [TRACKS_BY_PROCESS] = {COLUMN_PID, COLUMN_PROCESS_COMM},
    [TRACKS_BY_THREAD] = {COLUMN_TID, COLUMN_LAST_COMM},
    [TRACKS_BY_CPU] = {COLUMN_CPU, COLUMNS},
};

uint64_t track_id_of(const Profile *profile, uint32_t context, TrackKind kind)
{
    return profile_column(profile, context, track_columns[kind].id);
}

GArray *timeline_zooms(const GArray *zooms)
{
    GArray *needed = zooms_new();
    bool drops_samples = false;
    for (size_t i = 0; i < zooms->len; i++) {
        const Zoom *zoom = &g_array_index(zooms, Zoom, i);
        const ZoomKind kind = zoom->kind;
        if (kind == ZOOM_TIME || kind == ZOOM_THREADS || kind == ZOOM_PROCESSES || kind == ZOOM_CPUS)
            continue;
        zooms_push(needed, kind, zoom->text, zoom->number);
        drops_samples |= kind != ZOOM_RECURSION && kind != ZOOM_INLINES;
    }
    return drops_samples ? needed : g_array_set_size(needed, 0);
}

bool timeline_span(const Profile *profile, const Filter *filter, NumberRange *span, GError **error)
{
    const NumberRange whole = {profile->first_time, MIN(profile->last_time, UINT64_MAX - 1)};
    *span = whole;
    if (!filter->times)
        return true;
    g_autoptr(GArray) spans = time_ranges_resolve(filter->times, profile->first_time, profile->last_time);
    *span = (NumberRange){UINT64_MAX, 0};
    for (size_t i = 0; i < spans->len; i++) {
        span->first = MAX(MIN(span->first, g_array_index(spans, NumberRange, i).first), whole.first);
        span->last = MIN(MAX(span->last, g_array_index(spans, NumberRange, i).last), whole.last);
    }
    return span->first <= span->last || fail(error, "the filters leave no time of the recording; remove one");
}

typedef struct {
    const Activity *activity;
    Moments moments;
    const Profile *waits; /* the loaded profile, if it has any */
    Cost *sums[MAX_JOBS]; /* by context; zeros between buckets */
    GArray **parts;       /* the cells of each BUCKETS_AT_ONCE buckets */
} Bucketing;

static uint64_t bucket_time(const Activity *activity, uint64_t bucket)
{
    const uint64_t span = activity->to - activity->from, count = activity->bucket_count;
    return activity->from + span / count * bucket + span % count * bucket / count;
}

static size_t bucket_start(const Bucketing *work, uint64_t bucket)
{
    return first_moment_from(work->moments.items, work->moments.count, bucket_time(work->activity, bucket));
}

static void fill_bucket(const Bucketing *work, uint32_t bucket, Cost *sums, GArray *cells)
{
    const Moments moments = work->moments;
    const size_t first_cell = cells->len, end = bucket_start(work, bucket + 1);
    for (size_t i = bucket_start(work, bucket); i < end; i++) {
        if (moments_row(&moments, i) == NO_ROW)
            continue;
        const Moment moment = moments.items[i];
        if (work->waits && context_wait_kind(work->waits, moment.context))
            continue;
        if (!sums[moment.context].samples)
            g_array_append_vals(cells, &(ActivityCell){bucket, moment.context, {0}}, 1);
        cost_add(&sums[moment.context], (Cost){1, moment.period});
    }
    for (size_t i = first_cell; i < cells->len; i++) {
        ActivityCell *cell = &g_array_index(cells, ActivityCell, i);
        cell->cost = sums[cell->context];
        sums[cell->context] = (Cost){0};
    }
}

static void fill_part(void *context, size_t index, unsigned worker)
{
    Bucketing *work = context;
    if (!work->sums[worker])
        work->sums[worker] = g_new0(Cost, work->activity->answer->selection->whole->profile->context_count);
    work->parts[index] = g_array_new(FALSE, FALSE, sizeof(ActivityCell));
    const size_t end = MIN((index + 1) * BUCKETS_AT_ONCE, work->activity->bucket_count);
    for (size_t bucket = index * BUCKETS_AT_ONCE; bucket < end; bucket++)
        fill_bucket(work, bucket, work->sums[worker], work->parts[index]);
}

/* It counts as a sample in its first bucket. `latest` has each context's last cell, plus one. */
static void spread_wait(Activity *activity, Moment wait, uint32_t bucket, size_t *latest)
{
    GArray *cells = activity->cells;
    for (uint64_t samples = 1; wait.period; bucket++, samples = 0) {
        const uint64_t part = MIN(wait.period, bucket_time(activity, bucket + 1) - wait.time);
        size_t *cell = &latest[wait.context];
        if (!*cell || g_array_index(cells, ActivityCell, *cell - 1).bucket != bucket)
            *cell = g_array_append_vals(cells, &(ActivityCell){bucket, wait.context, {0}}, 1)->len;
        cost_add(&g_array_index(cells, ActivityCell, *cell - 1).cost, (Cost){samples, part});
        wait.time += part;
        wait.period -= part;
    }
}

static int compare_cells(const void *left, const void *right)
{
    return compare_numbers(((const ActivityCell *)left)->bucket, ((const ActivityCell *)right)->bucket);
}

static void add_waits(Activity *activity, const Moments *moments, const Profile *profile)
{
    g_autofree size_t *latest = g_new0(size_t, profile->context_count);
    const NumberRange span = {activity->from, activity->to - 1};
    uint32_t bucket = 0;
    for (size_t i = 0; i < moments->count; i++) {
        if (!context_wait_kind(profile, moments->items[i].context) || moments_row(moments, i) == NO_ROW)
            continue;
        Moment wait = moments_at(moments, i);
        if (!wait_clip(&wait, &span, 1))
            continue;
        while (bucket_time(activity, bucket + 1) <= wait.time)
            bucket++;
        while (bucket_time(activity, bucket) > wait.time)
            bucket--;
        spread_wait(activity, wait, bucket, latest);
    }
    g_array_sort(activity->cells, compare_cells);
}

static void add_moments(Activity *activity, unsigned jobs)
{
    const size_t count = (activity->bucket_count + BUCKETS_AT_ONCE - 1) / BUCKETS_AT_ONCE;
    g_autofree GArray **parts = g_new(GArray *, count);
    const Profile *whole = activity->answer->selection->whole->profile;
    Bucketing work = {activity, moments_of(activity->answer), profile_has_waits(whole) ? whole : NULL,
                      .parts = parts};
    parallel_for(jobs, count, fill_part, &work);
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(activity->cells, parts[i]->data, parts[i]->len);
        g_array_unref(parts[i]);
    }
    for (size_t i = 0; i < MAX_JOBS; i++)
        g_free(work.sums[i]);
    if (work.waits)
        add_waits(activity, &work.moments, whole);
}

Activity *activity_new(Answer *answer, NumberRange span, uint32_t bucket_count, unsigned jobs)
{
    Activity *activity = g_new(Activity, 1);
    *activity = (Activity){answer_share(answer), span.first, span.last + 1,
                           MAX(MIN(bucket_count, span.last + 1 - span.first), 1),
                           g_array_new(FALSE, FALSE, sizeof(ActivityCell))};
    add_moments(activity, jobs);
    return activity;
}

void activity_free(Activity *activity)
{
    answer_free(activity->answer);
    g_array_unref(activity->cells);
    g_free(activity);
}

bool event_has_markers(const Profile *profile, uint32_t index)
{
    const EventList *events = &profile->recording->header.events;
    const Event *event = event_at(events, index);
    /* A counter that its leader reads tells how often it was hit, but not when. */
    const bool is_only_read =
        event->leader != index && event_at(events, event->leader)->sample_type & PERF_SAMPLE_READ;
    return event->type == PERF_TYPE_TRACEPOINT && event->sample_type & PERF_SAMPLE_TIME && !is_only_read;
}

static bool is_rarer(const Profile *profile, uint32_t event, uint32_t other)
{
    const int order =
        compare_numbers(profile->events[event].total.samples, profile->events[other].total.samples);
    return order ? order < 0 : event < other;
}

static void bucket_add(Bucket *bucket, const Timeline *timeline, const ActivityCell *cell)
{
    const Profile *profile = timeline->activity->answer->selection->whole->profile;
    const uint32_t event = profile_column(profile, cell->context, COLUMN_EVENT);
    if (event == timeline->event) {
        cost_add(&bucket->all, cell->cost);
        if (timeline->is_picked[cell->context])
            bucket->picked += cell->cost.period;
    }
    const WaitKind wait = context_wait_kind(profile, cell->context);
    if (wait)
        bucket->waited[wait] += cell->cost.period;
    if (event_has_markers(profile, event)) {
        if (!bucket->markers || is_rarer(profile, event, bucket->marker_event))
            bucket->marker_event = event;
        bucket->markers += cell->cost.samples;
    }
}

static bool is_listed(const GArray *ranges, const Profile *profile, uint32_t context, Column column)
{
    return !ranges || id_list_has(ranges, profile_column(profile, context, column));
}

/* A track while its cells are added up. */
typedef struct {
    uint64_t id;
    Track track;
    uint32_t bucket; /* the latest, and its period so far */
    uint64_t period;
} Tally;

static void enter_context(Timeline *timeline, Interner *tallies, TrackKind kind, const Filter *picks,
                          uint32_t context)
{
    const Profile *profile = timeline->activity->answer->selection->whole->profile;
    const uint64_t id = track_id_of(profile, context, kind);
    timeline->track_of_context[context] = intern(tallies, &id, 1);
    timeline->is_picked[context] = is_listed(picks->pids, profile, context, COLUMN_PID) &&
                                   is_listed(picks->tids, profile, context, COLUMN_TID) &&
                                   is_listed(picks->cpus, profile, context, COLUMN_CPU);
    Track *track = &((Tally *)interner_record(tallies, timeline->track_of_context[context]))->track;
    track->id = id;
    track->is_picked |= timeline->is_picked[context];
    const char *name =
        kind == TRACKS_BY_CPU ? NULL : profile_text(profile, context, track_columns[kind].name);
    /* A number that was used again has several names, and the order of contexts may not choose. */
    if (name && (!track->name || strcmp(name, track->name) < 0))
        track->name = name;
}

static void tally_cells(Timeline *timeline, Interner *tallies, TrackKind kind, const Filter *picks)
{
    const Profile *profile = timeline->activity->answer->selection->whole->profile;
    const GArray *cells = timeline->activity->cells;
    for (size_t i = 0; i < cells->len; i++) {
        const ActivityCell *cell = &g_array_index(cells, ActivityCell, i);
        const uint32_t event = profile_column(profile, cell->context, COLUMN_EVENT);
        const bool is_span = kind != TRACKS_BY_CPU && context_wait_kind(profile, cell->context);
        if (event != timeline->event && !event_has_markers(profile, event) && !is_span)
            continue;
        if (timeline->track_of_context[cell->context] == NO_TRACK)
            enter_context(timeline, tallies, kind, picks, cell->context);
        Tally *tally = interner_record(tallies, timeline->track_of_context[cell->context]);
        bucket_add(&tally->track.total, timeline, cell);
        bucket_add(&timeline->overall.total, timeline, cell);
        if (event == timeline->event) {
            tally->period = (tally->bucket == cell->bucket ? tally->period : 0) + cell->cost.period;
            tally->bucket = cell->bucket;
            timeline->peak = MAX(timeline->peak, tally->period);
        }
    }
}

static int compare_tracks(const void *left, const void *right)
{
    const Track *a = left, *b = right;
    int order = compare_numbers(b->total.all.period, a->total.all.period);
    if (!order)
        order = compare_numbers(b->total.markers, a->total.markers);
    return order ? order : compare_numbers(a->id, b->id);
}

Timeline timeline_new(const Activity *activity, TrackKind kind, uint32_t event, const Filter *picks)
{
    const uint32_t contexts = activity->answer->selection->whole->profile->context_count;
    Timeline timeline = {activity,
                         event,
                         {NOT_RECORDED, .is_picked = true},
                         g_array_new(FALSE, FALSE, sizeof(Track)),
                         .track_of_context = g_new(uint32_t, contexts),
                         .is_picked = g_new0(bool, contexts)};
    for (uint32_t i = 0; i < contexts; i++)
        timeline.track_of_context[i] = NO_TRACK;
    g_auto(Interner) tallies = interner_new(1, sizeof(Tally) - sizeof(uint64_t));
    tally_cells(&timeline, &tallies, kind, picks);

    for (uint32_t i = 0; i < tallies.count; i++)
        g_array_append_vals(timeline.tracks, &((Tally *)interner_record(&tallies, i))->track, 1);
    g_array_sort(timeline.tracks, compare_tracks);
    g_autofree uint32_t *ranks = g_new0(uint32_t, tallies.count + 1);
    for (uint32_t i = 0; i < timeline.tracks->len; i++)
        ranks[intern(&tallies, &(uint64_t){g_array_index(timeline.tracks, Track, i).id}, 1)] = i;
    for (uint32_t i = 0; i < contexts; i++)
        if (timeline.track_of_context[i] != NO_TRACK)
            timeline.track_of_context[i] = ranks[timeline.track_of_context[i]];
    return timeline;
}

void timeline_clear(Timeline *timeline)
{
    g_clear_pointer(&timeline->tracks, g_array_unref);
    g_free(timeline->track_of_context);
    g_free(timeline->is_picked);
}

Bucket *timeline_buckets(const Timeline *timeline, size_t first, size_t count)
{
    const size_t width = timeline->activity->bucket_count;
    const GArray *cells = timeline->activity->cells;
    Bucket *buckets = g_new0(Bucket, (count + 1) * width);
    for (size_t i = 0; i < cells->len; i++) {
        const ActivityCell *cell = &g_array_index(cells, ActivityCell, i);
        const uint32_t track = timeline->track_of_context[cell->context];
        if (track == NO_TRACK)
            continue;
        bucket_add(&buckets[count * width + cell->bucket], timeline, cell);
        if (track >= first && track - first < count)
            bucket_add(&buckets[(track - first) * width + cell->bucket], timeline, cell);
    }
    return buckets;
}
