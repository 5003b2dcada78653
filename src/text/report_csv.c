#include "text/report.h"

#include "base/csv.h"
#include "base/text.h"
#include "query/outline.h"

static void write_value(Csv *csv, const Key *key, const char *text)
{
    if (key->is_fraction)
        g_string_append_len(csv_number(csv), text, (gssize)strspn(text, G_CSET_DIGITS "."));
    else if (value_is_negative(key, text, NULL))
        g_string_append(csv_number(csv), text);
    else
        csv_text(csv, text);
}

/* Every table goes under one line of titles, so a key that a row lacks is an empty cell. */
static void write_row(Csv *csv, const Table *table, const TableRow *row, uint32_t member, NameStyle names)
{
    const Query *query = table->report->query;
    g_autoptr(GString) scratch = g_string_new(NULL);
    csv_text(csv, table->report->selection->profile.events[table->group->events[member]].name);
    if (query->options.hierarchy)
        text_append_decimal(csv_number(csv), row->level);
    for (size_t i = 0; i < query->layout.shown->len; i++) {
        const ReportColumn *wanted = &g_array_index(query->layout.shown, ReportColumn, i);
        const ReportColumn *column = columns_find(table->columns, wanted->key, wanted->field);
        if (wanted->field)
            table_append_number(csv_number(csv), table, row, wanted, member);
        else if (column && column->level <= row->level)
            write_value(csv, column->key,
                        value_as_data(scratch, &table->report->rows->values[column->index],
                                      table_value(table, row, column->index), names));
        else
            csv_text(csv, "");
    }
    csv_end_row(csv);
}

void report_write_csv(Output *output, const Report *report, const ReportStyle *style)
{
    const Query *query = report->query;
    Csv csv = {output->text, false};
    csv_text(&csv, "event");
    if (query->options.hierarchy)
        csv_text(&csv, "level");
    g_auto(GStrv) names = columns_unique_names(query->layout.shown);
    for (char **name = names; *name; name++)
        csv_text(&csv, *name);
    csv_end_row(&csv);

    for (size_t i = 0; i < report->groups->len; i++) {
        g_autoptr(Table) table = table_new(report, &g_array_index(report->groups, EventGroup, i));
        g_auto(Outline) outline = outline_new(table, query->layout.order, query->options.percent_limit);
        for (uint32_t entry = 0; entry < outline.count; entry++) {
            for (uint32_t member = 0; member < table->group->count; member++)
                write_row(&csv, table, table_row(table, outline.entries[entry].row), member, style->names);
            output_drain(output);
        }
    }
}
