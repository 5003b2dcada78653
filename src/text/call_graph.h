/* A row's call graph, drawn as perf draws it. */
#pragma once

#include "query/call_graph.h"
#include "query/texts.h"

typedef struct {
    const Table *table;
    ValueTexts names;
    bool colour;
} GraphStyle;

GraphStyle graph_style_new(const Table *table, NameStyle names, bool colour);
void graph_style_clear(GraphStyle *style);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GraphStyle, graph_style_clear)

void call_graph_append(GString *to, const GArray *graph, const TableRow *row, GraphStyle *style);
