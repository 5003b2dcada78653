/* A row's call graph, drawn as perf draws it. */
#pragma once

#include "query/call_graph.h"
#include "query/texts.h"

typedef struct {
    const Table *table;
    ValueTexts names;
    unsigned margin;
    bool omits_own_name; /* a graph that starts with the row's function does not repeat it */
} GraphStyle;

void call_graph_append(GString *to, const GArray *graph, GraphStyle *style);
