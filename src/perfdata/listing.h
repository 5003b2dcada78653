/* A header as the lines of `perf report --header`, with perf's labels, for scripts look for them. */
#pragma once

#include "perfdata/recording.h"

/* Returns strings that are as recorded, so not yet printable. A damaged feature has no lines. The machine's
 * topology and caches are listed only if `is_extended`. */
GPtrArray *header_listing(const Recording *recording, bool is_extended);
