/* What a recording holds, apart from costs, in the layouts of perf report's --header, --stats and --tasks. */
#pragma once

#include "base/output.h"
#include "perfdata/recording.h"

void contents_write_header(Output *output, const Recording *recording, bool is_extended);

/* `samples` has a count for each event. */
void contents_write_statistics(Output *output, const Recording *recording, const uint64_t *samples,
                               bool skips_empty);

void contents_write_tasks(Output *output, const GArray *tasks, bool with_mappings);
