/* The part of a profile that a query looks at, once its filters are applied.
 *
 * It is itself a profile, which shares all that the filters leave alone. So tables, annotations and exports
 * need know nothing of filters, and a view can make any number of selections from one loaded profile. */
#pragma once

#include "query/filter.h"
#include "query/frames.h"

typedef struct {
    Profile profile;        /* not to be freed; its events' totals are those of its rows */
    const FrameSet *frames; /* of `profile`, whose locations start with those of the whole */
    const FrameSet *whole;  /* what it was selected from */

    Cost *bases;         /* for each event, what its percentages are of */
    bool *has_no_row;    /* for each frame, whether it counts for no row; NULL if all count */
    GPtrArray *warnings; /* about names and patterns that matched nothing */

    GArray *spans;     /* of NumberRange, in order and apart: the times that are left; NULL for all */
    uint32_t *origins; /* each row's index in the whole; NULL without moments, or if none was dropped */
    uint32_t *places;  /* the reverse; see `selection_places` */
} Selection;

/* The profile must hold what `filter_add_needs` asks for. Fails if no sample is left. */
Selection *selection_new(const FrameSet *frames, const Filter *filter, GError **error);

/* One without rows, for a filter that leaves none. */
Selection *selection_new_empty(const FrameSet *frames);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

static inline bool selection_has_no_row(const Selection *selection, uint32_t frame)
{
    return selection->has_no_row && selection->has_no_row[frame];
}
