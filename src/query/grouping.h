/* Sorts a profile's contexts and frames into classes: those that some keys cannot tell apart.
 *
 * A row of a table is one class of each kind. Keys are evaluated once per context and once per frame,
 * never per sample. */
#pragma once

#include "query/selection.h"
#include "query/values.h"

#define NO_CLASS UINT32_MAX

typedef struct {
    const Selection *selection;
    const Profile *profile; /* the selection's */
    const FrameSet *frames;
    TextPool *texts;
    size_t key_count;
    ValueSet *values; /* one for each key */
    uint32_t *slots;  /* each key's place among those of its kind */

    /* A class is the value ids of its kind's keys, a word each. */
    Interner context_classes, frame_classes;
    uint32_t *class_of_context, *class_of_frame;
    GArray *frame_of_class;
} Grouping;

Grouping *grouping_new(const Selection *selection, KeyList keys);
void grouping_free(Grouping *grouping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grouping, grouping_free)

/* One of the frames in a class: the one at the lowest address.  */
const Frame *grouping_frame(const Grouping *grouping, uint32_t frame_class);

/* The id of a key's value, within `values[key]`. */
static inline uint32_t grouping_value(const Grouping *grouping, size_t key, uint32_t context_class,
                                      uint32_t frame_class)
{
    const uint64_t *ids = grouping->values[key].key->of_frame
                              ? interner_record(&grouping->frame_classes, frame_class)
                              : interner_record(&grouping->context_classes, context_class);
    return ids[grouping->slots[key]];
}
