#include "profile/table_profile.h"

#include "base/memory.h"
#include "perfdata/recording.h"
#include "perfdata/table.h"
#include "profile/time_order.h"
#include "unwind/stack_end.h"

/* A moment is one sample, so a line that has summed several is split again. */
enum { MOST_SPLIT_SAMPLES = 100000000 };

G_STATIC_ASSERT((int)TABLE_STACK_ENDS == (int)STACK_ENDS && NO_TABLE_NODE == NO_STACK);

typedef struct {
    uint64_t context_and_stack;
    Cost cost;
} SummedRow;

typedef struct {
    Profile *profile;
    const LoadNeeds *needs;
    const SampleTable *table;
    Column columns[COLUMNS]; /* by slot */
    GHashTable *texts;       /* the recording's copy of each of the table's */
    Interner contexts, rows;
} Filling;

static uint64_t own_text(const Filling *filling, const char *text)
{
    char *own = text ? g_hash_table_lookup(filling->texts, text) : NULL;
    if (text && !own) {
        own = g_string_chunk_insert_const(filling->profile->recording->texts, text);
        g_hash_table_insert(filling->texts, (void *)text, own);
    }
    return GPOINTER_TO_SIZE(own);
}

static const char *last_comm(const uint64_t *cells, TableColumn column)
{
    const uint64_t name = cells[column] ? cells[column] : cells[TABLE_COMM];
    return name ? table_text(name) : "[unknown]";
}

static uint64_t column_value(const Filling *filling, const TableLine *line, Column column)
{
    const TableValues *values = &filling->table->values;
    const TableContext *context = interner_record(&values->contexts, line->context);
    const uint64_t *cells = context->cells;
    const uint32_t frame = (uint32_t)values->nodes.records[line->node];
    switch (column) {
    case COLUMN_EVENT:
        return context->event;
    case COLUMN_COMM:
        return own_text(filling, last_comm(cells, TABLE_COMM));
    case COLUMN_LAST_COMM:
        return own_text(filling, last_comm(cells, TABLE_LAST_COMM));
    case COLUMN_PROCESS_COMM:
        return own_text(filling, cells[TABLE_PID] == cells[TABLE_TID] && !cells[TABLE_PROCESS_COMM]
                                     ? last_comm(cells, TABLE_LAST_COMM)
                                     : table_text(cells[TABLE_PROCESS_COMM]));
    case COLUMN_HOST:
        return own_text(filling, table_text(cells[TABLE_HOST]));
    case COLUMN_FILE:
        return own_text(filling, filling->profile->recording->name);
    case COLUMN_PID:
        return cells[TABLE_PID];
    case COLUMN_TID:
        return cells[TABLE_TID];
    case COLUMN_CPU:
        return cells[TABLE_CPU];
    case COLUMN_TIME:
        return line->time;
    case COLUMN_TIME_SLICE:
        return line->time - line->time % MAX(filling->needs->time_quantum, 1);
    case COLUMN_STACK_END:
        return cells[TABLE_STACK_END]                                ? cells[TABLE_STACK_END]
               : filling->profile->events[context->event].has_stacks ? STACK_COMPLETE
                                                                     : STACK_NOT_RECORDED;
    case COLUMN_MODE:
        return filling->profile->locations[frame].object->mode;
    default:
        return COLUMN_BIT(column) & LOCATION_COLUMNS ? frame : 0;
    }
}

/* Without stacks, each location has one node. */
static void add_nodes(Profile *profile, const Interner *nodes, bool stacks)
{
    profile->node_count = stacks ? nodes->count : profile->location_count;
    profile->nodes = table_memory_new(profile->node_count * sizeof(StackNode));
    for (uint32_t id = 0; id < profile->node_count; id++)
        profile->nodes[id] = stacks ? (StackNode){nodes->records[id] >> 32, (uint32_t)nodes->records[id]}
                                    : (StackNode){NO_STACK, id};
}

static uint32_t add_line(Filling *filling, const TableLine *line)
{
    Profile *profile = filling->profile;
    uint64_t key[COLUMNS] = {0};
    for (uint32_t slot = 0; slot < profile->context_width; slot++)
        key[slot] = column_value(filling, line, filling->columns[slot]);
    const uint32_t context = intern(&filling->contexts, key, profile->context_width);
    const uint32_t stack =
        filling->needs->stacks ? line->node : (uint32_t)filling->table->values.nodes.records[line->node];
    const uint32_t row = intern(&filling->rows, &(uint64_t){pack_pair(context, stack)}, 1);
    const Cost cost = {line->samples, line->cost};
    cost_add(&((SummedRow *)interner_record(&filling->rows, row))->cost, cost);
    cost_add(&profile->events[key[0]].total, cost);
    if (line->time) {
        const bool is_wait = event_is_waiting(event_at(&profile->recording->header.events, key[0]));
        profile->first_time = MIN(profile->first_time, line->time);
        profile->last_time = MAX(profile->last_time, line->time + (is_wait ? line->cost / line->samples : 0));
    }
    return row;
}

static void log_line(MomentLog *log, const TableLine *line, uint32_t row)
{
    Moment *moments = moment_log_extend(log, line->samples);
    for (uint64_t i = 0; i < line->samples; i++)
        moments[i] =
            (Moment){line->time, line->cost / line->samples + (i < line->cost % line->samples), .row = row};
}

static void keep_rows(const Filling *filling)
{
    Profile *profile = filling->profile;
    profile->context_count = filling->contexts.count;
    profile->contexts = g_memdup2(filling->contexts.records,
                                  sizeof(uint64_t) * profile->context_count * profile->context_width);
    profile->row_count = filling->rows.count;
    profile->rows = table_memory_new(profile->row_count * sizeof(ProfileRow));
    for (uint32_t id = 0; id < profile->row_count; id++) {
        const SummedRow *row = interner_record(&filling->rows, id);
        profile->rows[id] =
            (ProfileRow){row->context_and_stack >> 32, (uint32_t)row->context_and_stack, row->cost};
    }
}

static bool sums_too_many(const SampleTable *table)
{
    return table && table->samples - table->lines->len > MOST_SPLIT_SAMPLES;
}

bool table_check_moments(const Recording *recording, GError **error)
{
    for (size_t i = 0; i < (recording->parts ? recording->parts->len : 1); i++) {
        const Recording *part = recording->parts ? recording->parts->pdata[i] : recording;
        if (sums_too_many(part->table))
            return fail(error,
                        "%s sums more than %d samples, which is the limit for listing them one by one; query "
                        "fewer, or export folded, svg or pprof",
                        part->name, MOST_SPLIT_SAMPLES);
    }
    return true;
}

/* A time filter needs each wait's own length. */
static bool needs_moments(const EventList *events, const LoadNeeds *needs)
{
    return needs->moments || (needs->columns & COLUMN_BIT(COLUMN_TIME) &&
                              event_is_waiting(event_at(events, events->events->len - 1)));
}

bool table_fill_profile(Profile *profile, const LoadOptions *options, GError **error)
{
    const Recording *recording = profile->recording;
    const SampleTable *table = recording->table;
    const bool has_moments = needs_moments(&recording->header.events, &options->needs);
    const bool is_too_many = has_moments && sums_too_many(table);
    if (is_too_many && event_list_fields(&recording->header.events) & PERF_SAMPLE_TIME)
        return fail(error,
                    "%s sums more than %d samples, which is the limit for going by time; query fewer, or "
                    "leave out the time column",
                    recording->name, MOST_SPLIT_SAMPLES);
    g_autoptr(GHashTable) texts = g_hash_table_new(NULL, NULL);
    Filling filling = {profile,
                       &options->needs,
                       table,
                       .texts = texts,
                       .contexts = interner_new(profile->context_width, 0),
                       .rows = interner_new(1, sizeof(Cost))};
    for (unsigned column = 0; column < COLUMNS; column++)
        if (profile_has_column(profile, column))
            filling.columns[profile->column_slots[column]] = column;
    table_add_locations(profile, options);
    add_nodes(profile, &table->values.nodes, options->needs.stacks);

    MomentLog *log = has_moments && !is_too_many ? moment_log_new() : NULL;
    if (log)
        moment_log_begin(log, 0);
    profile->first_time = UINT64_MAX;
    for (size_t i = 0; i < table->lines->len; i++) {
        const TableLine *line = &g_array_index(table->lines, TableLine, i);
        const uint32_t row = add_line(&filling, line);
        if (log)
            log_line(log, line, row);
    }
    profile->first_time = MIN(profile->first_time, profile->last_time);
    keep_rows(&filling);
    if (log)
        moment_logs_join(profile, &log, 1, options->jobs);
    interner_clear(&filling.contexts);
    interner_clear(&filling.rows);
    return true;
}
