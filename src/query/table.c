#include "query/table.h"

#include "base/text.h"
#include "query/children.h"

/* The rows from `first` on are new, and know only their identities. */
static void describe_leaves(Table *table, uint32_t first)
{
    for (uint32_t id = first; id < table->rows.count; id++) {
        TableRow *row = table_row(table, id);
        row->context_class = row->identity >> 32;
        row->frame_class = (uint32_t)row->identity;
        row->level = table->levels - 1;
        row->parent = NO_ROW;
    }
}

static uint32_t leaf_row(Table *table, uint32_t context_class, uint32_t frame_class)
{
    const uint32_t known = table->rows.count,
                   id = intern(&table->rows, &(uint64_t){pack_pair(context_class, frame_class)}, 1);
    describe_leaves(table, known);
    return id;
}

static uint64_t *member_sums(const Table *table, uint32_t id, uint32_t member)
{
    return table_row(table, id)->sums + member * table->sums_per_member;
}

static uint32_t member_of(const Table *table, const ProfileRow *row)
{
    return profile_column(table->report->rows->profile, row->context, COLUMN_EVENT) - table->group->events[0];
}

/* Rows are looked up together, so that the waits for memory overlap. */
static void add_some_self_costs(Table *table, const ProfileRow *first, const ProfileRow *end)
{
    const Grouping *grouping = table->report->rows;
    const Profile *profile = grouping->profile;
    const GPtrArray *measured = table->report->query->layout.measured;
    const ProfileRow *from[INTERNED_AT_ONCE];
    uint64_t identities[INTERNED_AT_ONCE] = {0};
    uint32_t ids[INTERNED_AT_ONCE] = {0}, count = 0;
    for (const ProfileRow *row = first; row < end; row++) {
        if (member_of(table, row) >= table->group->count)
            continue;
        const uint32_t location = profile->nodes[row->stack].location;
        from[count] = row;
        identities[count] =
            pack_pair(grouping->class_of_context[row->context], grouping->class_of_frame[location]);
        count += !selection_has_no_row(grouping->selection, location);
    }
    const uint32_t known = table->rows.count;
    intern_many(&table->rows, identities, 1, count, ids);
    describe_leaves(table, known);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *sums = member_sums(table, ids[i], member_of(table, from[i]));
        sums[SUM_SAMPLES] += from[i]->cost.samples;
        sums[SUM_PERIOD] += from[i]->cost.period;
        for (size_t field = 0; field < measured->len; field++)
            sums[COMMON_SUMS + field] += ((const Field *)measured->pdata[field])->measure(profile, from[i]);
    }
}

static void add_self_costs(Table *table)
{
    const Profile *profile = table->report->rows->profile;
    for (uint32_t first = 0; first < profile->row_count; first += INTERNED_AT_ONCE)
        add_some_self_costs(table, profile->rows + first,
                            profile->rows + MIN(first + INTERNED_AT_ONCE, profile->row_count));
}

/* Neighbouring chains mostly share their context, so each class remembers its last row. */
typedef struct ClassVisit {
    uint32_t context_plus_one, row;
    uint32_t visit;
} ClassVisit;

static inline uint32_t remembered_row(Table *table, uint32_t context_class, uint32_t frame_class)
{
    ClassVisit *last = &table->last_visits[frame_class];
    if (last->context_plus_one != context_class + 1)
        *last = (ClassVisit){context_class + 1, leaf_row(table, context_class, frame_class), last->visit};
    return last->row;
}

static inline ChainShare *visit_row(Table *table, const Chain *chain, uint32_t frame_class, uint32_t length,
                                    ChainShare *next)
{
    if (frame_class == NO_CLASS || table->last_visits[frame_class].visit == table->visits)
        return next;
    table->last_visits[frame_class].visit = table->visits;
    *next++ = (ChainShare){remembered_row(table, chain->context_class, frame_class), length};
    return next;
}

void table_visit_chain(Table *table, const Chain *chain, GArray *shares)
{
    const Query *query = table->report->query;
    g_array_set_size(shares, chain->depth + 1);
    ChainShare *first = &g_array_index(shares, ChainShare, 0);
    table->visits++;
    chains_spell_out(table->chains);
    ChainShare *next = visit_row(table, chain, chain->sampled_class, chain->depth, first);
    for (uint32_t step = 0; query->layout.has_children && step < chain->depth; step++) {
        const Label label =
            chain_label(table->chains, chain, query->callers_first ? step : chain->depth - 1 - step);
        next = visit_row(table, chain, label.frame_class, chain->depth - step, next);
    }
    g_array_set_size(shares, next - first);
}

typedef struct {
    Table *table;
    uint32_t member;
} Member;

static void add_children(void *context, uint32_t context_class, uint32_t frame_class, Cost cost,
                         uint32_t depth)
{
    const Member *to = context;
    const uint32_t id = remembered_row(to->table, context_class, frame_class);
    member_sums(to->table, id, to->member)[SUM_CHILDREN_SAMPLES] += cost.samples;
    member_sums(to->table, id, to->member)[SUM_CHILDREN_PERIOD] += cost.period;
    if (to->table->has_graphs && to->member == to->table->lead)
        table_row(to->table, id)->depth = MAX(table_row(to->table, id)->depth, depth);
}

/* The lead comes last, so that its chains stay. */
static void add_stacks(Table *table)
{
    const bool has_children = table->report->query->layout.has_children;
    for (uint32_t step = 1; step <= table->group->count; step++) {
        const uint32_t member = (table->lead + step) % table->group->count;
        const bool for_graphs = table->has_graphs && member == table->lead;
        if (!has_children && !for_graphs)
            continue;
        chains_free(table->chains);
        table->chains = chains_trace(table->report->rows, for_graphs ? table->report->names : NULL,
                                     table->group->events[member]);
        if (has_children)
            children_add_up(table->chains, table->report->rows->frame_classes.count,
                            table->report->query->callers_first, add_children, &(Member){table, member});
    }
}

/* Gives the rows from `first` on, which are the level below, their parents. Returns the first of those. */
static uint32_t add_level(Table *table, uint32_t level, uint32_t first)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = table_column(table, i);
        if (column->key && column->level <= level)
            g_array_append_val(keys, column->index);
    }
    g_auto(Interner) prefixes = interner_new(keys->len, 0);
    g_autofree uint64_t *values = g_new(uint64_t, keys->len + 1);
    const uint32_t end = table->rows.count;
    for (uint32_t id = first; id < end; id++) {
        for (size_t i = 0; i < keys->len; i++)
            values[i] =
                grouping_value(table->report->rows, g_array_index(keys, uint32_t, i),
                               table_row(table, id)->context_class, table_row(table, id)->frame_class);
        /* No context class is this high, so the identity is no leaf's. */
        const uint64_t identity = pack_pair(UINT32_MAX - level, intern(&prefixes, values, keys->len));
        const uint32_t parent_id = intern(&table->rows, &identity, 1);
        TableRow *row = table_row(table, id), *parent = table_row(table, parent_id);
        row->parent = parent_id;
        parent->context_class = row->context_class;
        parent->frame_class = row->frame_class;
        parent->level = level;
        parent->parent = NO_ROW;
        for (size_t i = 0; i < (size_t)table->group->count * table->sums_per_member; i++)
            parent->sums[i] += row->sums[i];
    }
    return end;
}

/* How many words each row needs for `multiply_values`. */
static size_t multiplied_slots(const Grouping *grouping)
{
    size_t count = grouping->key_count;
    while (count && !grouping->values[count - 1].key->times_samples)
        count--;
    return count;
}

/* These values depend on a row's cost, so they are known only now. */
static void multiply_values(Table *table)
{
    Grouping *grouping = table->report->rows;
    for (size_t key = 0; key < grouping->key_count; key++) {
        ValueSet *values = &grouping->values[key];
        for (uint32_t id = 0; values->key->times_samples && id < table->rows.count; id++) {
            TableRow *row = table_row(table, id);
            KeyValue value =
                value_set_get(values, grouping_value(grouping, key, row->context_class, row->frame_class));
            value.number *= table_sum(table, row, table->lead, SUM_SAMPLES);
            member_sums(table, id, table->group->count)[key] = value_set_add(values, value);
        }
    }
}

static bool applies(const Key *key, const EventGroup *group)
{
    for (uint32_t i = 0; key && key->applies_to && i < group->count; i++)
        if (key->applies_to(key, group->events[i]))
            return true;
    return !key || !key->applies_to;
}

static void choose_columns(Table *table)
{
    const Query *query = table->report->query;
    uint32_t last_level = NO_ROW;
    for (size_t i = 0; i < query->layout.shown->len; i++) {
        ReportColumn column = g_array_index(query->layout.shown, ReportColumn, i);
        if (!applies(column.key, table->group))
            continue;
        if (column.key && query->options.hierarchy && column.level != last_level) {
            table->levels += last_level != NO_ROW;
            last_level = column.level;
        }
        column.level = table->levels - 1;
        g_array_append_val(table->columns, column);
    }
}

Table *table_new(const Report *report, const EventGroup *group)
{
    const Query *query = report->query;
    const uint32_t sums = COMMON_SUMS + query->layout.measured->len;
    const size_t words = (size_t)group->count * sums + multiplied_slots(report->rows);
    Table *table = g_new(Table, 1);
    *table = (Table){report,
                     group,
                     query->options.group_sort_index < group->count ? query->options.group_sort_index : 0,
                     g_array_new(FALSE, FALSE, sizeof(ReportColumn)),
                     1,
                     .sums_per_member = sums,
                     .rows = interner_new(1, sizeof(TableRow) + sizeof(uint64_t) * (words - 1))};
    const ProfileEvent *lead = &report->selection->profile.events[group->events[table->lead]];
    table->has_graphs =
        report->names &&
        (lead->has_stacks || (query->needs.branch_history && lead->fields & PERF_SAMPLE_BRANCH_STACK));
    table->last_visits = g_new0(ClassVisit, report->rows->frame_classes.count);
    choose_columns(table);
    add_self_costs(table);
    add_stacks(table);
    for (uint32_t level = table->levels - 1, first = 0; level-- > 0;)
        first = add_level(table, level, first);
    multiply_values(table);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    chains_free(table->chains);
    interner_clear(&table->rows);
    g_free(table->last_visits);
    g_array_unref(table->columns);
    g_free(table);
}

char *table_hierarchy_title(const Table *table)
{
    GString *title = g_string_new(NULL);
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = table_column(table, i);
        if (column->key && title->len)
            g_string_append(title, column->level == column[-1].level ? "+" : " / ");
        if (column->key)
            g_string_append(title, column->key->title + strspn(column->key->title, " "));
    }
    return g_string_free(title, FALSE);
}

/* What a field's sum is divided by. */
static uint64_t whole_of(const Table *table, const TableRow *row, const Field *field, uint32_t member)
{
    const uint64_t samples = table_sum(table, row, member, SUM_SAMPLES);
    return field->form == FIELD_SHARE ? table_base(table, member).period * (field->of_mean ? samples : 1)
                                      : samples;
}

double table_number(const Table *table, const TableRow *row, const ReportColumn *column, uint32_t member)
{
    const double sum = (double)table_sum(table, row, member, column->index);
    if (column->field->form == FIELD_TOTAL)
        return sum;
    const bool is_share = column->field->form == FIELD_SHARE;
    const uint64_t whole = whole_of(table, row, column->field, member);
    return whole ? (is_share ? 100 * sum : sum) / (double)whole : 0;
}

void table_append_number(GString *to, const Table *table, const TableRow *row, const ReportColumn *column,
                         uint32_t member)
{
    const uint64_t sum = table_sum(table, row, member, column->index);
    if (column->field->form == FIELD_TOTAL)
        text_append_decimal(to, sum);
    else if (column->field->form == FIELD_SHARE)
        text_append_percent(to, sum, whole_of(table, row, column->field, member));
    else
        text_append_fixed(to, table_number(table, row, column, member), 1);
}

const ReportColumn *table_column_naming(const Table *table, const TableRow *row, const char *name)
{
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = table_column(table, i);
        if (column->key && !column->key->applies_to && column->level <= row->level &&
            g_str_equal(column->key->name, name))
            return column;
    }
    return NULL;
}
