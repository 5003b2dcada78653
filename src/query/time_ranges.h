/* The spans of time that --time names. Some are known only once the samples' first and last times are. */
#pragma once

#include "profile/needs.h"
#include "query/lists.h"

typedef enum {
    TIME_ABSOLUTE,    /* nanoseconds on the recording's clock */
    TIME_SINCE_START, /* nanoseconds after the first sample */
    TIME_SHARE,       /* billionths of a percent of the way from the first sample to the last */
} TimeScale;

typedef struct {
    TimeScale scale;
    NumberRange span;
    bool narrows; /* the ranges before it, and does not add to them */
} TimeRange;

/* Returns an array of TimeRange. */
GArray *time_ranges_parse(const char *text, GError **error);

/* Returns an array of NumberRange, on the recording's clock. */
GArray *time_ranges_resolve(const GArray *ranges, uint64_t first_time, uint64_t last_time);

/* Moments serve a time filter as well as COLUMN_TIME does, and let the rows stay merged. Blocks have none. */
LoadNeeds time_ranges_prefer_moments(LoadNeeds needs);
