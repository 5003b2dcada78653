/* The frames at each of a profile's locations: the real function, and those inlined into it there.
 *
 * Lines are read only when a query asks for them, since they cost far more than symbols. */
#pragma once

#include "base/progress.h"
#include "profile/profile.h"

#define INLINED_MARK " (inlined)" /* follows the name of such a frame */

typedef struct {
    const Location *location;
    const char *inlined; /* the inlined function's name, not demangled; NULL for the real function */
    const char *file; /* as it is shown, and one pointer for equal names; NULL if unknown or not asked for */
    uint32_t line;
} Frame;

typedef struct {
    bool inlines, lines;
    bool full_paths; /* of source files, in place of base names */
    unsigned jobs;
    Progress progress;
} FrameOptions;

typedef struct {
    uint32_t first, count;
} FrameRange;

typedef struct {
    const Profile *profile;

    /* These start with one for each location, which stands for all of it: the real function, at the innermost
     * line. Self cost goes to that one. */
    Frame *frames;
    uint32_t count;

    FrameRange *in_stacks; /* what each location adds to a stack, outermost first; NULL without inlines */
    GStringChunk *files;
    GPtrArray *warnings; /* about debug information that could not be read */
    unsigned jobs;       /* as in its options, for what keys look up later */
} FrameSet;

FrameSet *frame_set_new(const Profile *profile, const FrameOptions *options);
void frame_set_free(FrameSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameSet, frame_set_free)

static inline FrameRange frames_in_stack(const FrameSet *set, uint32_t location)
{
    return set->in_stacks ? set->in_stacks[location] : (FrameRange){location, 1};
}
