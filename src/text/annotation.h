/* An annotation as a listing for people, or as JSON for programs. */
#pragma once

#include "annotate/annotation.h"
#include "base/output.h"

typedef struct {
    bool sample_counts; /* in place of percentages */
} ListingStyle;

void annotation_write_text(const Annotation *annotation, const ListingStyle *style, Output *output);
void annotation_write_json(const Annotation *annotation, Output *output);
