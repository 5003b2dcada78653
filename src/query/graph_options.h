/* How call graphs are built and shown: what -g says. */
#pragma once

#include "base/switch.h"

typedef enum { GRAPH_ABSOLUTE, GRAPH_NONE } GraphMode;

typedef struct {
    GraphMode mode;
    double threshold;     /* in percent */
    Switch callers_first; /* by default, with Children */
} GraphOptions;

#define DEFAULT_GRAPH_OPTIONS ((GraphOptions){.threshold = 0.5})
