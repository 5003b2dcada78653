/* Sort keys: the things that costs can be grouped by. Each is one descriptor, and works in every view. */
#pragma once

#include "binary/demangle.h"
#include "query/frames.h"

/* Samples fall into one row if their values are equal bit for bit, so equal texts must be one pointer unless
 * they name different things. Values sort by text (none first), then by number, then by detail. */
typedef struct {
    const char *text;
    uint64_t number, detail;
} KeyValue;

typedef struct Key Key;

struct Key {
    const char *name, *title;

    /* A key has one of these two. */
    KeyValue (*of_context)(const Key *key, const Profile *profile, uint32_t context);
    KeyValue (*of_frame)(const Frame *frame);

    /* Appends the value, not yet made safe for a terminal. */
    void (*format)(GString *to, KeyValue value, NameStyle names);
    bool sorts_by_number, right_aligned;
    bool needs_lines;

    uint64_t columns;          /* the COLUMN_BITs that it reads */
    uint64_t field;            /* the PERF_SAMPLE_ bit that it needs, if any */
    const char *record_option; /* what makes perf record that */
};

typedef struct {
    const Key **keys;
    size_t count;
} KeyList;

#define DEFAULT_KEYS "comm,dso,symbol"

/* Reads names such as "comm,dso,sym". A name may be cut short. */
bool key_list_parse(KeyList *list, const char *text, GError **error);
void key_list_clear(KeyList *list);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeyList, key_list_clear)

uint64_t key_list_columns(const KeyList *list);
bool key_list_needs_lines(const KeyList *list);

/* Fails if the recording has no data for one of the keys. */
bool key_list_check(const KeyList *list, const Profile *profile, GError **error);

extern const Key comm_key, symbol_key;

/* What a call graph shows for a frame: the function's bare name. It is no sort key. */
extern const Key function_key;
