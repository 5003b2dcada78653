/* When the samples were taken, and by whom.
 *
 * One pass over the samples gives the *activity*: the cost of each context in each bucket of time. That is
 * small, so grouping it into *tracks*, picking among those and drawing a few of them never go back to the
 * samples. A sample of a tracepoint also counts as a *marker*, whichever event's cost is shown. A wait is
 * spread over the buckets that it lasts through, and is likewise always there. */
#pragma once

#include "query/explorer.h"
#include "query/lists.h"

typedef struct {
    uint32_t bucket, context;
    Cost cost;
} ActivityCell;

typedef struct {
    Answer *answer;
    uint64_t from, to; /* on the recording's clock; `to` is excluded */
    uint32_t bucket_count;
    GArray *cells; /* of ActivityCell, by bucket */
} Activity;

/* The zooms that a timeline's answer needs. It applies times and picks itself, so that it can show what they
 * drop. */
GArray *timeline_zooms(const GArray *zooms);

/* The times from the first that the filter leaves to the last. Fails if it leaves none. */
bool timeline_span(const Profile *profile, const Filter *filter, NumberRange *span, GError **error);

/* The answer must have moments. Bucket `i` starts `i * (to - from) / bucket_count` after `from`, rounded
 * down. */
Activity *activity_new(Answer *answer, NumberRange span, uint32_t bucket_count, unsigned jobs);
void activity_free(Activity *activity);

/* Whether each sample of the event is a hit of a tracepoint, at a known time. */
bool event_has_markers(const Profile *profile, uint32_t event);

typedef enum { TRACKS_BY_PROCESS, TRACKS_BY_THREAD, TRACKS_BY_CPU } TrackKind;

uint64_t track_id_of(const Profile *profile, uint32_t context, TrackKind kind);

typedef struct {
    Cost all;
    uint64_t picked;                     /* the period of the samples that the picks leave */
    uint64_t waited[WAIT_PREEMPTED + 1]; /* by WaitKind */
    uint64_t markers;
    uint32_t marker_event; /* the rarest of the markers' events, which the others must not hide */
} Bucket;

typedef struct {
    uint64_t id;      /* of the process, thread or CPU; NOT_RECORDED if that is unknown */
    const char *name; /* may be NULL */
    Bucket total;
    bool is_picked; /* some of its samples are */
} Track;

typedef struct {
    const Activity *activity;
    uint32_t event;
    Track overall;
    GArray *tracks; /* of Track, busiest first */
    uint64_t peak;  /* the highest period in a bucket of any track */
    uint32_t *track_of_context;
    bool *is_picked; /* by context */
} Timeline;

/* Of `picks`, only the processes, threads and CPUs count. */
Timeline timeline_new(const Activity *activity, TrackKind kind, uint32_t event, const Filter *picks);
void timeline_clear(Timeline *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

/* Returns the buckets of `count` tracks from `first` on, and then those of all tracks together. */
Bucket *timeline_buckets(const Timeline *timeline, size_t first, size_t count);
