/* Fields: the numbers that a row can show. Each comes from one of the sums that a table keeps. */
#pragma once

#include "query/keys.h"

/* The sums that every row has, for each of its table's events. Fields with a `measure` add more. */
enum { SUM_SAMPLES, SUM_PERIOD, SUM_CHILDREN_SAMPLES, SUM_CHILDREN_PERIOD, COMMON_SUMS };

typedef enum {
    FIELD_SHARE, /* a percentage of the event's period */
    FIELD_TOTAL,
    FIELD_MEAN, /* over the row's own samples */
} FieldForm;

typedef struct {
    const char *name, *title;
    FieldForm form;
    unsigned sum; /* unless it has a measure */

    /* What one of the profile's rows adds to the field's own sum. */
    uint64_t (*measure)(const Profile *profile, const ProfileRow *row);
    uint64_t columns;
    Requirement requirement;
    bool of_mean; /* a share is that of the row's mean, not of its sum */
} Field;

/* These end with a field that has no name. The second are for COUNT_BLOCKS. */
extern const Field all_fields[], block_fields[];

extern const Field *const self_field, *const children_field;

/* What a name means in --fields, where the names of some keys stand for means. */
const char *field_alias(const char *name);
