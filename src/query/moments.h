/* The samples that an answer's filters leave, in time order: what timelines and flame charts are read from.
 *
 * Samples of one time keep the order of the file. Nothing is copied: this is a slice of the loaded profile's
 * moments, and the way from each of them to its row in the selection. */
#pragma once

#include "query/explorer.h"
#include "query/wait_times.h"

typedef struct {
    const Moment *items; /* from the start of the time filter to its end. Read their rows by `moments_row` */
    size_t count;

    const uint32_t
        *whole_rows;        /* the rows of `items` in what was selected from; NULL if they are their own */
    const uint32_t *places; /* of those rows in the selection; NULL if it has them all */
    const GArray *spans;    /* of NumberRange; NULL unless the time filter has several, or cuts waits */
    const Profile
        *waits; /* the loaded profile, if the time filter cuts its waits; `items` then start with its first */
} Moments;

/* The question must have had `also.moments`. The result is valid as long as the answer. */
Moments moments_of(const Answer *answer);

/* Gives the sample as the time filter leaves it, with its own cost of {1, period}. Returns whether it leaves
 * any. */
static inline bool moments_clip(const Moments *moments, size_t index, Moment *moment)
{
    *moment = moments->items[index];
    if (moments->waits && context_wait_kind(moments->waits, moment->context))
        return wait_clip(moment, (const void *)moments->spans->data, moments->spans->len);
    return !moments->spans || number_list_has(moments->spans, moment->time);
}

/* For a sample that has a row. Unlike `items`, it has only that part of a wait that the time filter leaves.
 */
static inline Moment moments_at(const Moments *moments, size_t index)
{
    Moment moment;
    moments_clip(moments, index, &moment);
    return moment;
}

/* The row in `answer->selection->profile`, or NO_ROW where a filter drops the sample. */
static inline uint32_t moments_row(const Moments *moments, size_t index)
{
    if (moments->spans && !moments_clip(moments, index, &(Moment){0}))
        return NO_ROW;
    const uint32_t row = moments->whole_rows ? moments->whole_rows[index] : moments->items[index].row;
    return moments->places ? moments->places[row] : row;
}
