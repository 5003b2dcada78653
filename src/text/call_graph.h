/* A row's call graph, drawn as perf draws it. */
#pragma once

#include "query/call_graph.h"
#include "query/texts.h"

typedef struct {
    const Table *table;
    ValueTexts names;
    unsigned margin;
    KeyValue own_name; /* of the row, if a graph that starts with it should not repeat it */
} GraphStyle;

void call_graph_append(GString *to, const GArray *graph, GraphStyle *style);
