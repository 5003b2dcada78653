/* A query is a value: what a person asked for, checked against one recording and with its defaults settled.
 *
 * It is made before the samples are loaded, since it says what they must hold. */
#pragma once

#include "query/filter.h"
#include "query/graph_options.h"
#include "query/layout.h"

#define HISTORY_KEYS "srcline,symbol,dso" /* the default with --branch-history */

typedef struct {
    const char *sort, *fields;
    const char *default_keys; /* in place of DEFAULT_KEYS, or NULL */
    bool keeps_empty_events;
    Switch children, group, inlines;
    Switch branch_stack; /* by default, for a recording that has branch records */
    bool memory, total_cycles;
    bool hierarchy, sample_counts, total_period, cpu_utilization, full_paths;
    bool splits_by_callee; /* the cost below the filter's root, as a table of --callees does */
    bool omits_fixed_keys; /* those that the filter leaves one value, as in perf's text */
    unsigned group_sort_index;
    double percent_limit;
    KeyOptions keys;
    GraphOptions graphs;
    Filter filter;
} QueryOptions;

typedef struct {
    QueryOptions options;
    Catalog *catalog;
    Layout layout;
    bool has_graphs, callers_first;
    bool offers_ipc; /* the IPC columns were not asked for */
    LoadNeeds needs;
    FrameOptions frames; /* without jobs and progress */
} Query;

/* A key that the filter leaves one value. */
typedef struct {
    const Key *key;
    const char *value; /* NULL if it leaves more */
} FixedKey;

enum { FIXABLE_KEYS = 3 };

FixedKey query_fixed_key(const Query *query, size_t index);

/* Whether the answer depends on the names of functions. */
bool query_uses_symbols(const Query *query);

Query *query_new(const Recording *recording, const QueryOptions *options, GError **error);

/* Only the samples tell whether there are cycle counts. Without, this drops the IPC columns, or fails if they
 * were asked for. Call it once the profile is loaded. */
bool query_fit(Query *query, const Profile *profile, GError **error);

void query_free(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_free)
