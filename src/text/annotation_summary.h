/* The comments above a listing: what it is of, its share of each event, its hottest lines, and what is
 * missing. */
#pragma once

#include "annotate/listing.h"

/* `events` is an array of uint32_t. */
void annotation_append_summary(GString *to, const Listing *listing, const GArray *events, bool all_hot_lines);
