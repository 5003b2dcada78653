/* A row's call graph, drawn as perf draws it. */
#pragma once

#include "query/graph.h"
#include "query/table.h"
#include "text/report.h"

typedef struct {
    const Table *table;
    const GraphOptions *options;
    const ReportStyle *report;
    GString **names; /* printable, each made when it is first drawn */
    uint32_t name_count;
} GraphStyle;

GraphStyle graph_style_new(const Table *table, const ReportStyle *report);
void graph_style_clear(GraphStyle *style);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GraphStyle, graph_style_clear)

void call_graph_write(Output *output, const CallGraph *graph, const TableRow *row, GraphStyle *style);
