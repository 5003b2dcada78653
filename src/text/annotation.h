/* An annotation as a listing for people, or as JSON or CSV for programs. */
#pragma once

#include "annotate/listing.h"
#include "base/output.h"

typedef struct {
    ListingOptions listing;
    const char *columns, *sort; /* as they were typed, or NULL */
    bool separate_events;       /* a listing for each, in place of columns side by side */
    bool all_hot_lines;         /* in the summary, and not only the first few */
    bool quiet, colour;
    unsigned jobs;
} ListingStyle;

bool annotation_write_text(const Annotation *annotation, const ListingStyle *style, Output *output,
                           GError **error);
bool annotation_write_json(const Annotation *annotation, const ListingStyle *style, Output *output,
                           GError **error);
bool annotation_write_csv(const Annotation *annotation, const ListingStyle *style, Output *output,
                          GError **error);
