/* How far compressed data may grow. A small file must not be able to ask for much time, memory or disk. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
    ALWAYS_INFLATED_MIB = 64,
    RECORDING_RATIO = 10000, /* a stack dump of 64 KiB may differ from the last one by a few bytes */
    BINARY_RATIO = 256,
};

static inline uint64_t inflation_limit(uint64_t stored, unsigned ratio)
{
    return MAX((uint64_t)ALWAYS_INFLATED_MIB << 20, stored * ratio);
}

/* For a message, after its subject. It takes the ratio. */
#define INFLATES_TOO_FAR "unpacks to more than %d times its size, which is the limit"
