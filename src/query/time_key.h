/* The key that cuts a recording into slices of time. It is made for each query, as options set its step. */
#pragma once

#include "query/keys.h"

typedef struct {
    Key key;
    uint64_t quantum; /* in nanoseconds */
    bool nanoseconds;
} TimeKey;

bool time_key_init(TimeKey *time, const KeyOptions *options, GError **error);
