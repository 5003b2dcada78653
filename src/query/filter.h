/* Which samples and frames a query looks at. A zeroed filter keeps all.
 *
 * A filter is a value that borrows its parts, so a view zooms by copying one and changing the copy. See
 * query/selection.h for applying it, and docs/filters.md for what each part means. */
#pragma once

#include "binary/demangle.h"
#include "perfdata/recording.h"
#include "profile/needs.h"

#define DEFAULT_PARENT "^sys_|^do_page_fault"

typedef enum {
    TEST_FUNCTION_NAMES, /* in any spelling, or an address */
    TEST_FUNCTION_PART,
    TEST_FUNCTION_REGEX,
    TEST_OBJECT_NAMES, /* or paths */
    TEST_IS_NAMED,     /* these two have no texts */
    TEST_IS_INLINED,
} FrameTestKind;

/* A frame passes if it matches any of the texts. */
typedef struct {
    FrameTestKind kind;
    char **texts;
    const char *label; /* what messages call it, such as "--focus" */
} FrameTest;

/* What to do with the frames that pass a test. Rules apply in this order, each to what the last one left. */
typedef enum {
    RULE_FOCUS,
    RULE_IGNORE,
    RULE_IGNORE_CALLEES,
    RULE_HIDE,
    RULE_COLLAPSE_RECURSION,
    RULE_ROOT,
    RULE_CALLERS,
    RULE_ROWS, /* only they have rows */
} FrameAction;

typedef struct {
    FrameAction action;
    FrameTest test;
    bool suits_flat; /* a recording without stacks is no error: each sample has one frame */
} FilterRule;

typedef struct {
    /* These narrow what percentages are of. */
    GArray *cpus;  /* of NumberRange */
    GArray *times; /* of TimeRange */
    bool hides_unnamed;

    /* The others do so only if this is set. */
    bool is_relative;

    char **comms, **hosts;
    GArray *pids, *tids, *sockets; /* of NumberRange */
    GArray *rules;                 /* of FilterRule */
    bool trims_starts;             /* see `stacks_trim_starts` */
    unsigned max_stack;            /* 0 for no limit */

    const char *parent; /* a regex; with it, the selection has COLUMN_PARENT */
    bool excludes_other;

    /* As in perf, `max_stack` and `parent` read a stack in the order of the call graphs. */
    bool callers_first;
    bool charges_callees; /* of the last RULE_ROOT. Like `callers_first`, a query sets it from its options */

    NameStyle names; /* the spelling that parts and regexes are matched against */
} Filter;

/* Adds what the profile must hold. Fails for a faulty regex, and if the recording lacks the data. */
bool filter_add_needs(const Filter *filter, const Recording *recording, LoadNeeds *needs, GError **error);

/* Whether it looks at whole stacks, in which inlined frames count too. */
bool filter_needs_inlines(const Filter *filter);

/* The first rule with this action, or NULL. */
const FilterRule *filter_rule(const Filter *filter, FrameAction action);

/* The only name that rows can have, or NULL. `kind` is TEST_FUNCTION_NAMES or TEST_OBJECT_NAMES. */
const char *filter_only_name(const Filter *filter, FrameTestKind kind);

static inline const char *filter_only_comm(const Filter *filter)
{
    return filter->comms && !filter->comms[1] ? filter->comms[0] : NULL;
}

static inline size_t filter_rule_count(const Filter *filter)
{
    return filter->rules ? filter->rules->len : 0;
}

static inline const FilterRule *filter_rule_at(const Filter *filter, size_t index)
{
    return &g_array_index(filter->rules, FilterRule, index);
}
