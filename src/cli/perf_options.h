/* The options of `perf report` and `perf annotate` that do nothing here, or that hotlens lacks: see
 * docs/perf-options.md. */
#pragma once

#include "cli/options.h"

extern const Option other_report_options[];
extern const Option other_annotate_options[];
