/* A comparison as text, JSON or CSV. */
#pragma once

#include "base/output.h"
#include "query/diff.h"

typedef struct {
    bool quiet, colour;
    bool only_significant;
    double percent_limit; /* rows with a smaller share on both sides are left out */
} DiffStyle;

typedef void DiffWriter(Output *output, const Diff *diff, const DiffStyle *style);
DiffWriter diff_write_text, diff_write_json, diff_write_csv;

bool diff_style_shows(const DiffStyle *style, const Diff *diff, const DiffRow *row);

static inline const char *diff_side_name(const Diff *diff, Side side)
{
    return diff->sides[side].answer->selection->profile.recording->name;
}

/* The earlier names of the shared objects that were renamed, in order. The list is to be freed. */
GList *diff_renamed(const Diff *diff);
