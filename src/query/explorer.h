/* Answers one query after another on an open recording, for the interactive views.
 *
 * Beside stacks, the columns that zooms and the common keys use cost next to nothing, and are loaded from the
 * start. Without, the first profile holds only what the first query needs, so that the first screen comes as
 * soon as text would. When a query needs more, the samples are folded once more, with all of those. An answer
 * keeps its own profile alive, so views may hold several. */
#pragma once

#include "query/zoom.h"

typedef struct LoadedProfile LoadedProfile;

typedef struct {
    Recording *recording; /* may be changed for a newer one */
    BinaryStore *binaries;
    unsigned jobs;
    Progress progress;
    LoadedProfile *loaded;
} Explorer;

typedef struct {
    QueryOptions options; /* as they were asked, without the zooms */
    GArray *zooms;
    Query *query;
    Selection *selection;
    Report *report;
    GError *lack; /* why the selection is empty, where the question allows that; else NULL */

    LoadedProfile *loaded;
    FilterParts parts;
    char *sort;
} Answer;

typedef struct {
    const QueryOptions *options; /* their texts must outlive the answer, but for the sort keys */
    const GArray *zooms;         /* may be NULL */
    LoadNeeds also;              /* columns, stacks, blocks and moments that the view needs for itself */
    bool by_function; /* the view shows no more of a location than the query's keys do: see query/coarse.h */
    bool for_stacks;  /* it reads only contexts, and stacks as query/call_stacks.h does; it gets no report */
    bool without_report; /* it reads only the selection */
    bool may_be_empty;   /* filters that leave nothing are no error */
} Question;

Answer *explorer_ask(Explorer *explorer, const Question *question, GError **error);
void explorer_clear(Explorer *explorer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Explorer, explorer_clear)

/* For a second owner, who frees it too. */
Answer *answer_share(Answer *answer);
void answer_free(Answer *answer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, answer_free)
