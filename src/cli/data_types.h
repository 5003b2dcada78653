/* `annotate --data-type`, which shares its command line with the annotation of code. */
#pragma once

#include "cli/input.h"
#include "text/data_types.h"

typedef struct {
    TypeQuery query; /* its type is "" for all, and NULL without --data-type */
    TypeStyle style;
} TypeSettings;

extern const Option data_type_options[];

bool data_types_are_wanted(const TypeSettings *settings);

/* `format` counts through text, json and csv. */
bool run_data_types(Input *input, const TypeSettings *settings, Filter filter, int format, GError **error);
