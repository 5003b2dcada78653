/* Finding one of a timeline's markers, which are the samples of tracepoints. */
#pragma once

#include "query/marker_fields.h"
#include "query/timeline.h"

#define ANY_TRACK UINT64_MAX
#define ANY_EVENT UINT64_MAX
#define NO_MOMENT UINT64_MAX

typedef struct {
    TrackKind kind;
    uint64_t track, event;
    uint64_t from, to; /* in nanoseconds after the first sample; `to` is excluded */
    uint64_t past;     /* the moment to step from: markers can share a time */
    bool is_backward;
} MarkerSearch;

typedef struct {
    size_t moment;
    MarkerName name;
    const char *thread;
} Marker;

/* The first that fits, or the last. The answer is one with a timeline. */
bool marker_find(const Answer *answer, const MarkerSearch *search, Marker *marker);
