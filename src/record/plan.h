/* The `perf record` command to run: good defaults for this machine, wherever the person chose nothing. */
#pragma once

#include "record/perf_words.h"

typedef enum { PLAN_FILE, PLAN_LIVE } PlanKind;

/* Returns the words, which g_strfreev frees. */
char **plan_recording(const PerfWords *asked, PlanKind kind, GError **error);
