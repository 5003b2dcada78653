/* The first pass over a recording's records; see perfdata/recording.h. */
#pragma once

#include "perfdata/recording.h"

bool recording_scan(Recording *recording, unsigned jobs, const Progress *progress, GError **error);
