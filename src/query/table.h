/* One event's costs, grouped by some keys and in the order of a report. */
#pragma once

#include "query/chains.h"

typedef struct {
    uint32_t event;
    bool children;      /* also count each sample for every row in its stack, once */
    bool callers_first; /* call graphs start at the outermost frame */
} TableOptions;

typedef struct {
    uint64_t classes; /* pack_pair(context class, frame class) */
    Cost self, children;
    uint32_t depth;      /* of the longest stack in its call graph; 0 without call graphs */
    uint32_t last_visit; /* for `table_visit_chain` */
} TableRow;

typedef struct {
    const Grouping *grouping, *names;
    TableOptions options;
    Cost total;
    Interner rows;   /* of TableRow */
    uint32_t *order; /* the ids of the rows, from the first to be shown */
    Chains *chains;  /* NULL where neither Children nor call graphs need them */
    uint32_t visits;
} Table;

/* `names` groups the frames of call graphs; it is NULL if none will be asked for. */
Table *table_new(const Grouping *grouping, const Grouping *names, const TableOptions *options);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

static inline TableRow *table_row(const Table *table, uint32_t id)
{
    return interner_record(&table->rows, id);
}

/* The cost that the row is sorted by. */
static inline Cost table_cost(const Table *table, const TableRow *row)
{
    return table->options.children ? row->children : row->self;
}

static inline uint32_t table_value(const Table *table, const TableRow *row, size_t key)
{
    return grouping_value(table->grouping, key, row->classes >> 32, (uint32_t)row->classes);
}

/* A row that a chain counts for. Its call graph gets `length` of the chain's frames: the last ones, in the
 * order in which graphs are read. */
typedef struct {
    uint32_t row, length;
} ChainShare;

/* Fills `shares`, an array of ChainShare, with the chain's rows: each once, and the sampled one first. */
void table_visit_chain(Table *table, const Chain *chain, GArray *shares);
