/* The part of a profile that a query looks at, once its filters are applied.
 *
 * It is itself a profile, which shares all that the filters leave alone. So tables, annotations and exports
 * need know nothing of filters. */
#pragma once

#include "query/filter.h"
#include "query/frames.h"

typedef struct {
    Profile profile; /* not to be freed; its events' totals are those of its rows */
    const FrameSet *frames;

    Cost *bases;      /* for each event, what its percentages are of */
    bool *is_hidden;  /* for each frame, whether stacks leave it out; NULL if none is */
    bool *has_no_row; /* for each frame, whether it counts for no row; NULL if none is */
} Selection;

Selection *selection_new(const FrameSet *frames, const Filter *filter, GError **error);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

static inline bool selection_hides(const Selection *selection, uint32_t frame)
{
    return selection->is_hidden && selection->is_hidden[frame];
}

static inline bool selection_has_no_row(const Selection *selection, uint32_t frame)
{
    return selection->has_no_row && selection->has_no_row[frame];
}
