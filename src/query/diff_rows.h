/* Adds up both sides' costs by their matched keys, and judges each change. */
#pragma once

#include "query/diff.h"

/* Fills in `rows`, `row_count` and each side's `runs` and `sampling`, from the rest. */
void diff_rows_make(Diff *diff);

/* Whether all of the event's samples have one period, as far as merged rows can tell. */
bool periods_look_equal(const Profile *profile, uint32_t event);

/* What a cost in the named run is divided by for `evidence_add_run`. A lone run needs no name. */
double diff_run_unit(const Diff *diff, Side side, const char *run);
