/* A comparison for programs to read: JSON and CSV, which have the same fields. */
#include "text/diff.h"

#include "base/csv.h"
#include "base/json.h"
#include "base/text.h"
#include "query/matching.h"

#include <math.h>

static const char *const side_names[SIDES] = {"before", "after"}, *const measure_names[MEASURES] = {
                                                                      "self", "inclusive"};

/* Without stacks, inclusive costs repeat the self costs. */
static const struct {
    const char *names[MEASURES];
    double (*value)(const Diff *diff, Side side, Cost cost);
} figures[] = {
    {{"self_cost", "inclusive_cost"}, diff_amount},
    {{"self_share", "inclusive_share"}, diff_share},
};

static const char *status_of(const DiffRow *row)
{
    return !diff_row_is_on(row, BEFORE) ? "new" : !diff_row_is_on(row, AFTER) ? "gone" : "both";
}

static GStrv key_names(const Diff *diff)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(ReportColumn));
    for (size_t key = 0; key < diff->keys.count; key++)
        g_array_append_vals(columns, &(ReportColumn){.key = diff->keys.keys[key]}, 1);
    return columns_unique_names(columns);
}

static void write_json_head(Json *json, const Diff *diff)
{
    json_string(json, "event", diff->event_name);
    json_string(json, "unit", diff->counts_time ? "ns" : "events");
    json_string(json, "compared", diff->options.by_share ? "share" : "cost");
    json_bool(json, "has_inclusive", diff->has_inclusive);
    for (Side side = BEFORE; side < SIDES; side++) {
        json_begin_object(json, side_names[side]);
        json_string(json, "name", diff_side_name(diff, side));
        json_unsigned(json, "runs", diff->sides[side].runs);
        json_unsigned(json, "samples", diff->sides[side].base.samples);
        json_double(json, "cost", diff_amount(diff, side, diff->sides[side].base));
        json_end_object(json);
    }
    g_autoptr(GList) renamed = diff_renamed(diff);
    json_begin_array(json, "renamed");
    for (const GList *name = renamed; name; name = name->next) {
        json_begin_object(json, NULL);
        json_string(json, "before", name->data);
        json_string(json, "after", g_hash_table_lookup(matching_renames(diff->matching), name->data));
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_json_row(Json *json, const Diff *diff, const DiffRow *row, char **names)
{
    json_begin_object(json, NULL);
    for (size_t key = 0; key < diff->keys.count; key++)
        json_string(json, names[key], row->texts[key]);
    json_string(json, "status", status_of(row));
    json_bool(json, "significant", diff_row_is_significant(row));
    for (Side side = BEFORE; side < SIDES; side++) {
        json_begin_object(json, side_names[side]);
        for (Measure measure = DIFF_SELF; measure < MEASURES; measure++) {
            const Cost cost = row->changes[measure].costs[side];
            json_unsigned(json, measure_names[measure], cost.samples);
            for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
                json_double(json, figures[i].names[measure], figures[i].value(diff, side, cost));
        }
        json_end_object(json);
    }
    json_begin_object(json, "change");
    for (Measure measure = DIFF_SELF; measure < MEASURES; measure++) {
        const Change *change = &row->changes[measure];
        json_begin_object(json, measure_names[measure]);
        json_double(json, "delta", diff_delta(diff, change->costs));
        json_double(json, "percent", diff_growth(diff, change->costs));
        json_double(json, "p_value", change->p_value);
        json_bool(json, "significant", change->is_significant);
        json_end_object(json);
    }
    json_end_object(json);
    json_end_object(json);
}

void diff_write_json(Output *output, const Diff *diff, const DiffStyle *style)
{
    Json json = {output->text, false};
    g_auto(GStrv) names = key_names(diff);
    json_begin_object(&json, NULL);
    write_json_head(&json, diff);
    json_begin_array(&json, "rows");
    for (const DiffRow *row = diff->rows; row < diff->rows + diff->row_count; row++) {
        if (diff_style_shows(style, diff, row))
            write_json_row(&json, diff, row, names);
        output_drain(output);
    }
    json_end_array(&json);
    json_end_object(&json);
    g_string_append_c(output->text, '\n');
}

static void write_csv_titles(Csv *csv, const Diff *diff)
{
    g_auto(GStrv) names = key_names(diff);
    csv_text(csv, "event");
    for (char **name = names; *name; name++)
        csv_text(csv, *name);
    csv_text(csv, "status");
    csv_text(csv, "significant");
    for (Measure measure = DIFF_SELF; measure < MEASURES; measure++) {
        for (Side side = BEFORE; side < SIDES; side++) {
            g_string_append_printf(csv_number(csv), "%s_%s", side_names[side], measure_names[measure]);
            for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
                g_string_append_printf(csv_number(csv), "%s_%s", side_names[side], figures[i].names[measure]);
        }
        static const char *const parts[] = {"delta", "percent", "p_value", "significant"};
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            g_string_append_printf(csv_number(csv), "%s_%s", measure_names[measure], parts[i]);
    }
    csv_end_row(csv);
}

/* What has no value, such as the growth of a new row, is an empty cell. */
static void write_csv_number(Csv *csv, double number)
{
    GString *to = csv_number(csv);
    if (isfinite(number))
        g_string_append_printf(to, "%.*g", number == floor(number) ? 17 : 9, number);
}

static void write_csv_row(Csv *csv, const Diff *diff, const DiffRow *row)
{
    csv_text(csv, diff->event_name);
    for (size_t key = 0; key < diff->keys.count; key++)
        csv_text(csv, row->texts[key]);
    csv_text(csv, status_of(row));
    csv_text(csv, diff_row_is_significant(row) ? "true" : "false");
    for (const Change *change = row->changes; change < row->changes + MEASURES; change++) {
        for (Side side = BEFORE; side < SIDES; side++) {
            text_append_decimal(csv_number(csv), change->costs[side].samples);
            for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
                write_csv_number(csv, figures[i].value(diff, side, change->costs[side]));
        }
        write_csv_number(csv, diff_delta(diff, change->costs));
        write_csv_number(csv, diff_growth(diff, change->costs));
        write_csv_number(csv, change->p_value);
        csv_text(csv, change->is_significant ? "true" : "false");
    }
    csv_end_row(csv);
}

void diff_write_csv(Output *output, const Diff *diff, const DiffStyle *style)
{
    Csv csv = {output->text, false};
    write_csv_titles(&csv, diff);
    for (const DiffRow *row = diff->rows; row < diff->rows + diff->row_count; row++) {
        if (diff_style_shows(style, diff, row))
            write_csv_row(&csv, diff, row);
        output_drain(output);
    }
}
