/* The report on the screen. This file shows an answer; tui/report_keys.c changes the question. */
#pragma once

#include "tui/report_lines.h"
#include "tui/view.h"

/* What one of the sheet's columns shows. */
typedef struct {
    const ReportColumn *column; /* NULL for the fold marks, and for the keys of a hierarchy */
    uint32_t member;
} ViewColumn;

typedef struct {
    View view;
    Answer *answer;
    Table *table;
    ReportLines lines;
    GArray *columns; /* of ViewColumn */
    size_t group;    /* among the report's */
    GraphMode mode;
    const char *sorted_by; /* the name of a column that comes before the query's own order, or NULL */
} ReportView;

/* Takes the answer over. With several events, it first asks which. */
void report_view_open(Tui *tui, Answer *answer);

/* Shows the answer to another question. On a failure, a dialog says why and nothing changes. */
bool report_view_ask(ReportView *view, const QueryOptions *options, const GArray *zooms);

/* The same for other zooms, of which the last is new. */
void report_view_zoom(ReportView *view, const GArray *zooms);

void report_view_show_group(ReportView *view, size_t group);

/* Makes the lines anew, after a change of order or of mode. */
void report_view_arrange(ReportView *view);

/* NULL if there are no lines. */
const ReportLine *report_view_selected(const ReportView *view);

/* The function that the selected line is of, with its location; NULL if the line does not determine one. */
const Frame *report_view_frame(const ReportView *view);

/* Folds or unfolds the selected line, or with `all` every line. */
void report_view_fold(ReportView *view, FoldState state, bool all);

extern const Binding report_bindings[];
bool report_view_back(View *view);
void report_view_choose_event(ReportView *view);
