/* How call graphs are built and shown: what -g says. */
#pragma once

#include "base/error.h"
#include "base/switch.h"

typedef enum {
    GRAPH_ABSOLUTE, /* a tree, with shares of the event */
    GRAPH_NONE,
    GRAPH_FRACTAL, /* a tree, with shares of the branch above */
    GRAPH_FLAT,    /* whole stacks, a frame to a line */
    GRAPH_FOLDED,  /* whole stacks, each on one line */
} GraphMode;

static inline bool graph_mode_lists_stacks(GraphMode mode)
{
    return mode == GRAPH_FLAT || mode == GRAPH_FOLDED;
}

/* What tells frames apart. */
typedef enum { GRAPH_BY_FUNCTION, GRAPH_BY_ADDRESS, GRAPH_BY_LINE } GraphKey;

typedef enum { GRAPH_PERCENT, GRAPH_PERIOD, GRAPH_COUNT } GraphValue;

typedef struct {
    GraphMode mode;
    GraphKey key;
    GraphValue value;
    double threshold;     /* in percent */
    unsigned print_limit; /* the most branches or stacks that text shows side by side; 0 for all */
    Switch callers_first; /* by default, with Children */
    bool branches;        /* a sample's branch records are the innermost part of its stack */
    bool branch_notes;    /* and trees say how those branches went */
} GraphOptions;

#define DEFAULT_GRAPH_OPTIONS ((GraphOptions){.threshold = 0.5})

/* Applies the comma-separated words of -g, in any order, on top of what is set. A word may be cut short. The
 * first number is the threshold, and the second the print limit. */
bool graph_options_parse(GraphOptions *options, const char *text, GError **error);
