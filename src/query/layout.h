/* The columns of a report: which are shown, and which decide the order. This is what -s and -F say. */
#pragma once

#include "query/catalog.h"

typedef struct {
    const Key *key; /* one of these two is set */
    const Field *field;
    uint32_t index; /* of the key among the layout's keys, or of the field's sum */
    uint32_t level; /* of a key in a hierarchy */
} ReportColumn;

typedef struct {
    GArray *shown, *order; /* of ReportColumn */
    GPtrArray *keys;       /* by level */
    GPtrArray *measured;   /* the fields with a sum of their own, which follow the common ones */
    bool has_children;
} Layout;

typedef struct {
    const char *sort, *fields; /* as they were typed, or NULL */
    const char *default_keys;
    const char *default_fields; /* those that are shown unless `fields` says otherwise */
    bool hierarchy;
    const char *last_keys; /* follow the sort keys; may be NULL */
} LayoutRequest;

bool layout_parse(Layout *layout, Catalog *catalog, const LayoutRequest *request, GError **error);
void layout_clear(Layout *layout);

/* For a flat layout. Does nothing if it lacks the key. */
void layout_remove_key(Layout *layout, const Key *key);

/* For a flat layout that shows `after`. The new key sorts last. */
void layout_add_key(Layout *layout, const Key *key, const Key *after);

static inline KeyList layout_keys(const Layout *layout)
{
    return (KeyList){(const Key **)layout->keys->pdata, layout->keys->len};
}

/* Returns the column of this key or field within an array of ReportColumn, or NULL. */
const ReportColumn *columns_find(const GArray *columns, const Key *key, const Field *field);

const char *column_name(const ReportColumn *column);

/* Names for JSON and CSV. A tracepoint's field may be called like another column; the second is NAME_2. */
GStrv columns_unique_names(const GArray *columns);

const char *column_title(const Layout *layout, const ReportColumn *column);
