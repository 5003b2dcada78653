/* A report as text in perf's layout, as JSON or as CSV. */
#pragma once

#include "base/output.h"
#include "query/report.h"

typedef struct {
    const char *separator; /* between cells, which are then not padded; NULL for aligned columns */
    const GArray
        *widths; /* of unsigned, for the first columns; 0 leaves a column as wide as it needs. May be NULL */
    bool quiet;  /* no comments and no titles */
    bool colour;
    NameStyle names;
    unsigned jobs;
} ReportStyle;

void report_write_text(Output *output, const Report *report, const ReportStyle *style);
void report_write_json(Output *output, const Report *report, const ReportStyle *style);
void report_write_csv(Output *output, const Report *report, const ReportStyle *style);
