/* The first pass over a recording's records; see perfdata/recording.h. */
#pragma once

#include "perfdata/recording.h"

/* Fails if no sample can be read. */
bool recording_scan(Recording *recording, const Progress *progress, GError **error);
