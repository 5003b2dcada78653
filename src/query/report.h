/* A query's answer on one profile: a table for each event, or for each group of events. */
#pragma once

#include "query/grouping.h"
#include "query/query.h"

/* The events that one table shows side by side. */
typedef struct {
    char *title;
    uint32_t *events;
    uint32_t count;
    uint32_t distinct; /* how many add up to its total: the later events of waits are parts of the first */
} EventGroup;

typedef struct {
    const Query *query;
    const Selection *selection;
    Grouping *rows;  /* by the query's keys */
    Grouping *names; /* of frames in call graphs; NULL without them */
    GArray *groups;  /* of EventGroup: those with samples, in attribute order */
} Report;

/* The query and the selection must outlive the report. See query/table.h for its tables. */
Report *report_new(const Query *query, const Selection *selection);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)
