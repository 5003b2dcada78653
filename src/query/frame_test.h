/* Finds the frames that pass a test. Each distinct name is demangled and matched once. */
#pragma once

#include "query/filter.h"
#include "query/frames.h"

typedef struct {
    bool *passes; /* for each frame */
    bool is_empty;
    char *complaint; /* a line about the texts that matched nothing, or NULL */
} FrameMatches;

/* Fails for a faulty regex. */
bool frame_test_check(const FrameTest *test, GError **error);

/* A faulty regex matches nothing. */
FrameMatches frame_test_run(const FrameTest *test, const FrameSet *frames, NameStyle names);

void frame_matches_clear(FrameMatches *matches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrameMatches, frame_matches_clear)

/* The name of a frame for which `location_is_unknown_caller` holds. */
#define UNKNOWN_CALLER "[unknown caller]"

/* Not demangled; NULL if it has none. */
static inline const char *frame_function(const Frame *frame)
{
    if (frame->inlined)
        return frame->inlined;
    return frame->location->symbol ? frame->location->symbol->name : NULL;
}
