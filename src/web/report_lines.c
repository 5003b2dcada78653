#include "web/report_lines.h"

#include "base/interner.h"

TableLines *table_lines_new(Answer *answer, uint32_t event)
{
    const EventGroup *group = &g_array_index(answer->report->groups, EventGroup, 0);
    while (event >= group->events[0] + group->count)
        group++;
    TableLines *lines = g_new(TableLines, 1);
    *lines = (TableLines){answer, table_new(answer->report, group),
                          .lines = g_array_new(FALSE, FALSE, sizeof(TableLine))};
    return lines;
}

void table_lines_free(TableLines *lines)
{
    outline_clear(&lines->outline);
    g_array_unref(lines->lines);
    table_free(lines->table);
    answer_free(lines->answer);
    g_free(lines->choice);
    g_free(lines);
}

uint64_t table_row_key(const Table *table, const TableRow *row)
{
    const Grouping *grouping = table->report->rows;
    uint64_t hash = row->level + 1;
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = table_column(table, i);
        if (!column->key || column->level > row->level)
            continue;
        const KeyValue value =
            value_set_get(&grouping->values[column->index],
                          grouping_value(grouping, column->index, row->context_class, row->frame_class));
        for (const char *at = value.text; at && *at; at++)
            hash = hash_mix(hash, (unsigned char)*at);
        hash = hash_mix(hash_mix(hash, value.number), value.detail);
    }
    return hash;
}

static void sort(TableLines *lines, TableOrder order)
{
    if (lines->choice && order.column == lines->order.column && order.member == lines->order.member &&
        order.is_reversed == lines->order.is_reversed)
        return;
    const Query *query = lines->answer->query;
    g_autoptr(GArray) columns = g_array_copy(query->layout.order);
    /* A hierarchy's keys share a column on the page, so each level goes by its own. */
    const bool by_keys = order.column && order.column->key && query->options.hierarchy;
    for (size_t i = by_keys ? lines->table->columns->len : 0; i-- > 0;)
        if (table_column(lines->table, i)->key)
            g_array_prepend_vals(columns, table_column(lines->table, i), 1);
    if (order.column)
        g_array_prepend_vals(columns, order.column, 1);
    Table led = *lines->table;
    led.lead = order.member;
    outline_clear(&lines->outline);
    lines->outline =
        (order.is_reversed ? outline_new_reversed : outline_new)(&led, columns, query->options.percent_limit);
    lines->order = order;
    g_clear_pointer(&lines->choice, g_free);
}

enum { MATCHES = 1, BELOW_MATCH = 2, ABOVE_MATCH = 4 };

static void search_column(const TableLines *lines, const ReportColumn *column, const LineChoice *choice,
                          uint8_t *marks)
{
    const Table *table = lines->table;
    const ValueSet *values = &table->report->rows->values[column->index];
    g_autofree Switch *has_text = g_new0(Switch, values->values.count);
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (uint32_t id = 0; id < table->rows.count; id++) {
        if (table_row(table, id)->level != column->level)
            continue;
        const uint32_t value = table_value(table, table_row(table, id), column->index);
        if (!has_text[value])
            has_text[value] = strcasestr(value_as_data(scratch, values, value, choice->names), choice->search)
                                  ? SWITCH_ON
                                  : SWITCH_OFF;
        marks[id] |= has_text[value] == SWITCH_ON ? MATCHES : 0;
    }
}

/* Returns marks for each row. */
static uint8_t *search(const TableLines *lines, const LineChoice *choice)
{
    const Table *table = lines->table;
    uint8_t *marks = g_new0(uint8_t, table->rows.count + 1);
    for (size_t i = 0; i < table->columns->len; i++)
        if (table_column(table, i)->key)
            search_column(lines, table_column(table, i), choice, marks);
    for (uint32_t i = 0; i < lines->outline.count; i++) {
        const uint32_t id = lines->outline.entries[i].row;
        uint32_t above = table_row(table, id)->parent;
        if (above != NO_ROW && marks[above] & (MATCHES | BELOW_MATCH))
            marks[id] |= BELOW_MATCH;
        for (; marks[id] & MATCHES && above != NO_ROW; above = table_row(table, above)->parent)
            marks[above] |= ABOVE_MATCH;
    }
    return marks;
}

static void unfold(TableLines *lines, const LineChoice *choice)
{
    const Table *table = lines->table;
    g_autofree uint8_t *marks = *choice->search ? search(lines, choice) : NULL;
    g_autoptr(GHashTable) toggled = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < choice->toggled->len; i++)
        g_hash_table_add(toggled, GSIZE_TO_POINTER(g_ascii_strtoull(choice->toggled->pdata[i], NULL, 16)));
    g_array_set_size(lines->lines, 0);
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < lines->outline.count; i++) {
        const OutlineEntry entry = lines->outline.entries[i];
        const TableRow *row = table_row(table, entry.row);
        if (row->level > deepest || (marks && !marks[entry.row]))
            continue;
        TableLine line = {entry.row, LINE_LEAF};
        if (!table_is_leaf(table, row) && !entry.hides_all_children) {
            const bool starts_open = choice->opens_all || (marks && marks[entry.row] & ABOVE_MATCH);
            const bool is_toggled =
                g_hash_table_contains(toggled, GSIZE_TO_POINTER(table_row_key(table, row)));
            line.fold = starts_open != is_toggled ? LINE_OPEN : LINE_CLOSED;
        }
        deepest = row->level + (line.fold == LINE_OPEN);
        g_array_append_val(lines->lines, line);
    }
}

void table_lines_choose(TableLines *lines, const LineChoice *choice)
{
    sort(lines, choice->order);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d %zu %s", choice->opens_all, strlen(choice->search), choice->search);
    for (size_t i = 0; i < choice->toggled->len; i++)
        g_string_append(g_string_append_c(text, ' '), choice->toggled->pdata[i]);
    if (g_strcmp0(text->str, lines->choice) == 0)
        return;
    unfold(lines, choice);
    g_free(lines->choice);
    lines->choice = g_strdup(text->str);
}
