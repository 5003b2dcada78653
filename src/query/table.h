/* The costs of one group of events, by a report's keys.
 *
 * In a hierarchy, each level has rows of its own, which add up those below them. A flat table is a hierarchy
 * of one level. */
#pragma once

#include "query/chains.h"
#include "query/report.h"

typedef struct {
    uint64_t identity;
    uint32_t context_class, frame_class; /* above the last level, those of any row below it */
    uint32_t level, parent;
    uint32_t depth; /* of the longest stack in its call graph; 0 without call graphs */

    uint64_t sums[]; /* see `table_sum`; after them, what `table_value` needs */
} TableRow;

typedef struct {
    const Report *report;
    const EventGroup *group;
    uint32_t lead; /* the member of the group that rows are sorted by, and that call graphs show */

    GArray *columns; /* of ReportColumn: the shown ones that apply to these events, with levels from 0 up */
    uint32_t levels, sums_per_member;
    Interner rows; /* of TableRow */

    Chains *chains; /* the lead's; NULL where neither Children nor call graphs need them */
    bool has_graphs;
    uint32_t visits;
    struct ClassVisit *last_visits;
} Table;

Table *table_new(const Report *report, const EventGroup *group);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

static inline const ReportColumn *table_column(const Table *table, size_t index)
{
    return &g_array_index(table->columns, ReportColumn, index);
}

static inline TableRow *table_row(const Table *table, uint32_t id)
{
    return interner_record(&table->rows, id);
}

static inline bool table_is_leaf(const Table *table, const TableRow *row)
{
    return row->level + 1 == table->levels;
}

/* `sum` is a SUM_ constant, or a field's ReportColumn index. */
static inline uint64_t table_sum(const Table *table, const TableRow *row, uint32_t member, uint32_t sum)
{
    return row->sums[member * table->sums_per_member + sum];
}

/* The lead's Children where the table has them, and else its Self. Limits and call graphs go by this. */
static inline Cost table_cost(const Table *table, const TableRow *row)
{
    const uint32_t first = table->report->query->layout.has_children ? SUM_CHILDREN_SAMPLES : SUM_SAMPLES;
    return (Cost){table_sum(table, row, table->lead, first), table_sum(table, row, table->lead, first + 1)};
}

/* What the member's percentages are of. */
static inline Cost table_base(const Table *table, uint32_t member)
{
    return table->report->selection->bases[table->group->events[member]];
}

/* The id of the row's value for a key, within `report->rows->values[key]`. */
static inline uint32_t table_value(const Table *table, const TableRow *row, size_t key)
{
    if (table->report->rows->values[key].key->times_samples)
        return row->sums[table->group->count * table->sums_per_member + key];
    return grouping_value(table->report->rows, key, row->context_class, row->frame_class);
}

/* In a hierarchy the keys share one title, such as "a+b / c". To be freed. */
char *table_hierarchy_title(const Table *table);

/* A field's value: a percentage, a total or a mean. */
double table_number(const Table *table, const TableRow *row, const ReportColumn *column, uint32_t member);

/* The same as text, without a percent sign. */
void table_append_number(GString *to, const Table *table, const TableRow *row, const ReportColumn *column,
                         uint32_t member);

/* A row that a chain counts for. Its call graph gets `length` of the chain's frames: the last ones, in the
 * order in which graphs are read. */
typedef struct {
    uint32_t row, length;
} ChainShare;

/* Fills `shares`, an array of ChainShare, with the rows of one of `table->chains`: each once. */
void table_visit_chain(Table *table, const Chain *chain, GArray *shares);

/* The column of this key if it holds for all of the row, or NULL. A tracepoint's field of that name is
 * another key. */
const ReportColumn *table_column_naming(const Table *table, const TableRow *row, const char *name);
