/* Sort keys: the things that costs can be grouped by. Each is one descriptor, and works in every view.
 *
 * Keys come in families, one to a file; query/catalog.h finds them by name. */
#pragma once

#include "base/text_pool.h"
#include "binary/demangle.h"
#include "code/accesses.h"
#include "profile/needs.h"
#include "query/frames.h"

/* Samples fall into one row if their values are equal bit for bit, so equal texts must be one pointer unless
 * they name different things. Values sort by text (none first), then by number, then by detail. */
typedef struct {
    const char *text;
    uint64_t number, detail;
} KeyValue;

/* The options that change what keys mean. */
typedef struct {
    const char *time_quantum;
    bool nanoseconds, raw_trace;
} KeyOptions;

/* What a key may read and keep while a query runs. */
typedef struct {
    const Profile *profile;
    const FrameSet *frames;
    TextPool *texts; /* for texts that the key makes itself */
    struct BlockIndex *blocks;
    const Access *accesses; /* by context; only for keys with `needs_accesses` */
    unsigned worker;        /* below MAX_JOBS, and 0 but for keys that are slow */
} KeyScope;

/* What a recording must have for a key or a field to mean anything. */
typedef struct {
    uint64_t fields; /* any of these PERF_SAMPLE_ bits; 0 if every recording will do */
    const char *record_option;
} Requirement;

#define WEIGHT_REQUIREMENT                                                                                   \
    {                                                                                                        \
        PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "-W"                                                 \
    }

typedef struct Key Key;

struct Key {
    const char *name, *title;

    /* A key has one of these two. */
    KeyValue (*of_context)(const Key *key, const KeyScope *scope, uint32_t context);
    KeyValue (*of_frame)(const Key *key, const KeyScope *scope, const Frame *frame);

    /* Appends the value, not yet made safe for a terminal. */
    void (*format)(GString *to, const Key *key, KeyValue value, NameStyle names);
    bool sorts_by_number, descending, right_aligned;
    bool ties_by_detail; /* rows of equal cost go by falling detail, and then by falling text, as in perf */
    bool is_number;      /* JSON has it as one */
    bool is_fraction;    /* the same, with decimals; null where its text is no number */
    bool has_mark;       /* its text may start with a mark such as "[k] ", which JSON and CSV leave out */
    bool times_samples;  /* a row shows the number multiplied by its samples */

    uint64_t columns; /* the COLUMN_BITs of all that it reads, but for the event */
    bool is_slow;     /* threads share out its contexts */
    bool needs_lines, needs_stacks, needs_accesses;
    Requirement requirement;

    /* For keys that are made for one recording; both may be NULL. Events that a key does not apply to have
     * no column for it. */
    bool (*applies_to)(const Key *key, uint32_t event);
    void (*add_needs)(const Key *key, LoadNeeds *needs);
    const void *data;
};

typedef struct {
    const Key **keys;
    size_t count;
} KeyList;

static inline bool keys_need_accesses(KeyList keys)
{
    for (size_t i = 0; i < keys.count; i++)
        if (keys.keys[i]->needs_accesses)
            return true;
    return false;
}

/* Families end with a key that has no name. */
extern const Key code_keys[], sample_keys[], id_keys[], weight_keys[], branch_keys[], memory_keys[],
    parent_keys[], block_keys[], type_keys[], origin_keys[];

extern const Key *const comm_key, *const object_key, *const symbol_key, *const line_key;
extern const Key *const ipc_key, *const coverage_key, *const block_key;

/* What a call graph shows for a frame: the function's bare name. It is no sort key. */
extern const Key function_key;

bool key_uses_symbols(const Key *key);

/* Describes a key whose value is the number in one column. */
#define NUMBER_IN(column) .of_context = key_number_of, .columns = COLUMN_BIT(column)
KeyValue key_number_of(const Key *key, const KeyScope *scope, uint32_t context);

void key_format_number(GString *to, const Key *key, KeyValue value, NameStyle names);
void key_format_page_size(GString *to, const Key *key, KeyValue value, NameStyle names);

/* The value's text, or "unknown". */
void key_format_text(GString *to, const Key *key, KeyValue value, NameStyle names);
