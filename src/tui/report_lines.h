/* The lines of a table on the screen: its rows, and below those that are open, the next level or their call
 * graph.
 *
 * A line is known by a hash of its keys, so it stays open or selected through a re-sort or a new query. */
#pragma once

#include "query/graph.h"
#include "query/outline.h"

typedef enum {
    LINE_ROW,
    LINE_NO_ENTRY, /* stands for children that are all below the limit */
    LINE_BRANCH,   /* of a tree, or the start of a flat stack, with its share */
    LINE_FRAME,    /* that all of the line above goes on to */
    LINE_STACK,    /* a folded one */
    LINE_REMAINDER,
} LineKind;

typedef struct {
    uint64_t identity;
    LineKind kind;
    uint32_t row;
    uint32_t indent;
    bool can_open, is_open;
    const CallGraph *graph;
    const GraphNode *node; /* that it names */
    GraphShare share;
} ReportLine;

typedef struct {
    Table *table;
    Outline outline;
    GraphMode mode;
    GArray *lines; /* of ReportLine */

    GHashTable *graphs; /* by row */

    GPtrArray *hashes;    /* for each key, those of its values; 0 until one is needed */
    uint64_t *identities; /* of the outline's entries; likewise */

    /* A line is as its parent says, unless it was given a state of its own since. */
    GHashTable *states;
    uint32_t folds; /* how many there have been, which dates each state */
    bool all_open;
} ReportLines;

ReportLines report_lines_new(void);
void report_lines_clear(ReportLines *lines);

/* `table` must stay until the next call; NULL lets go of it. `order` is an array of ReportColumn. */
void report_lines_set(ReportLines *lines, Table *table, const GArray *order, double limit, GraphMode mode);

/* Builds the call graph of the line's row ahead of its unfolding, unless that may take long. */
void report_lines_prepare(ReportLines *lines, size_t index);

typedef enum { FOLD_CLOSED = 1, FOLD_OPEN, FOLD_OPEN_BELOW /* with all beneath it */ } FoldState;

void report_lines_fold(ReportLines *lines, uint64_t identity, FoldState state);
void report_lines_fold_all(ReportLines *lines, bool opens);

static inline const ReportLine *report_line(const ReportLines *lines, size_t index)
{
    return &g_array_index(lines->lines, ReportLine, index);
}

enum { BOOKMARK_KEYS = 32 };

/* Where the selection is, so that it can be found again when the lines, or even the keys, have changed. */
typedef struct {
    uint64_t line;
    size_t count;
    struct {
        uint64_t name, value;
    } keys[BOOKMARK_KEYS]; /* hashes, of the line's row */
} Bookmark;

Bookmark report_lines_bookmark(const ReportLines *lines, const ReportLine *line);

/* The index of the line, or else of the row that shares most keys with it and differs in none, or else 0.
 * With `unfolds`, that may be a row of a hierarchy that was folded away. */
size_t report_lines_find(ReportLines *lines, const Bookmark *bookmark, bool unfolds);
