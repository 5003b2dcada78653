/* Data types with the costs of their fields, as a listing for people, or as JSON or CSV for programs. */
#pragma once

#include "annotate/data_types.h"
#include "annotate/listing.h"
#include "base/output.h"

typedef struct {
    CostUnit unit;
    const char *field; /* whose instructions and lines to list; may be NULL */
    bool groups;       /* events side by side, in place of a listing for each */
    bool statistics, folds, full_paths, colour;
    NameStyle names;
    unsigned jobs;
} TypeStyle;

void data_types_write_text(const TypeProfile *types, const TypeStyle *style, Output *output);
void data_types_write_json(const TypeProfile *types, const TypeStyle *style, Output *output);
void data_types_write_csv(const TypeProfile *types, const TypeStyle *style, Output *output);
