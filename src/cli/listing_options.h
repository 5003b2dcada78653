/* How a listing looks: what `annotate` shares with the annotation that other commands show on a terminal. */
#pragma once

#include "annotate/listing.h"
#include "base/switch.h"
#include "cli/options.h"

typedef struct {
    const char *layout, *percent_type, *syntax, *objdump, *columns;
    Switch source, folds, arrows, line_numbers;
    bool sample_counts, total_period, raw_bytes, jump_counts, offsets, references, full_paths;
} ListingSettings;

/* Both into a ListingSettings. The options are those that `perf report` has too. */
extern const Option listing_options[];
extern const Setting listing_settings[];

bool listing_settings_settle(const ListingSettings *settings, NameStyle names, ListingOptions *listing,
                             DisassemblyOptions *code, GError **error);

/* For `listing_choose_columns`; to be freed. */
char *listing_settings_columns(const ListingSettings *settings);
