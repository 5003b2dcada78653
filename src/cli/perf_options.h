/* The options of `perf report` that do nothing here, or that hotlens lacks: see docs/perf-options.md. */
#pragma once

#include "cli/options.h"

extern const Option other_report_options[];
