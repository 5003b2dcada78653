/* Zooms: the steps by which a person narrows a profile. They are values on a stack, so going back is a pop.
 */
#pragma once

#include "query/table.h"

typedef enum {
    ZOOM_COMMAND,
    ZOOM_THREAD,
    ZOOM_PROCESS,
    ZOOM_SOCKET,
    ZOOM_OBJECT,
    ZOOM_KERNEL,
    ZOOM_FUNCTION,  /* the samples whose stack has it */
    ZOOM_NAME_PART, /* the rows whose function's name has this text */
    ZOOM_ROWS,      /* the rows of this function */

    ZOOM_TIME,    /* FROM-TO, in nanoseconds after the first sample; TO is excluded */
    ZOOM_THREADS, /* these three have a list of numbers as their text */
    ZOOM_PROCESSES,
    ZOOM_CPUS,
    ZOOM_CALLEES,
    ZOOM_NO_FUNCTION,
    ZOOM_HIDE_FUNCTION,
    ZOOM_LIBRARY, /* the samples whose stack has it */
    ZOOM_NO_LIBRARY,
    ZOOM_HIDE_LIBRARY,
    ZOOM_RECURSION,
    ZOOM_INLINES,
} ZoomKind;

typedef struct {
    ZoomKind kind;
    char *text;      /* a name; a function's is not demangled */
    uint64_t number; /* of a thread, process or socket */
} Zoom;

/* An empty array of Zoom, which owns their texts. */
GArray *zooms_new(void);
GArray *zooms_copy(const GArray *zooms);
void zooms_push(GArray *zooms, ZoomKind kind, const char *text, uint64_t number);

/* Pushes the zoom that is spelt KIND:VALUE, such as "thread:12,13"; docs/web.md lists the kinds. */
bool zoom_parse(GArray *zooms, const char *spelling, GError **error);

/* Whether the row determines a zoom of this kind: all its samples agree on it by the table's keys. If so,
 * `zoom` borrows its text from the profile. ZOOM_THREAD becomes the narrowest of thread, process and command
 * that does. */
bool zoom_of_row(const Table *table, const TableRow *row, ZoomKind kind, Zoom *zoom);

/* Such as "thread 12 (sh)"; not yet safe for a terminal. */
void zoom_append_label(GString *to, const Zoom *zoom, NameStyle names);

/* Appends " > " and the label of each. */
void zooms_append_trail(GString *to, const GArray *zooms, NameStyle names);

/* Narrows `filter`, adding to `parts` what the result borrows besides the zooms and the old filter's parts.
 */
typedef struct {
    GPtrArray *arrays, *lists;
} FilterParts;

void zooms_apply(const GArray *zooms, Filter *filter, FilterParts *parts);
void filter_parts_clear(FilterParts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FilterParts, filter_parts_clear)

/* Stands for an option's name in a complaint about a zoom. */
#define ZOOM_RULE_LABEL "the filter"
