/* A report as text, in perf's layout. */
#pragma once

#include "base/output.h"
#include "query/call_graph.h"

typedef struct {
    const char *separator; /* between cells, which are then not padded; NULL for aligned columns */
    bool sample_counts;
    bool quiet; /* no comments and no titles */
    NameStyle names;
} ReportStyle;

void report_write_preamble(Output *output, const Profile *profile, const ReportStyle *style);
void report_write_table(Output *output, const Table *table, const CallGraphs *graphs,
                        const ReportStyle *style);
