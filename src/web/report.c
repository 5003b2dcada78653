/* api/report: one page of the report's table for the event, or for the group that has it.
 *
 * Parameters, all optional:
 *   keys=A,B                     as for -s; in place of the command line's -s and -F
 *   children, hierarchy, group   0 or 1; by default as on the command line
 *   branches                     0 counts samples, as the other views do, in place of branch records
 *   sort=ID, reverse=1           a column's id
 *   search=TEXT                  only rows with this in a key, in any letter case
 *   open=1, toggled=KEY...       a hierarchy starts unfolded; the rows that are folded the other way
 *   first=N, count=N             the page; by default the first 100 rows
 *   find=KEY                     adds "found", that row's index, if it is there
 *
 * Members:
 *   count, base                  the rows on all pages; the cost that the event's percentages are of
 *   keys, offers                 [{name, title, kind}]: those in use, and all that the event can be reported
 * by children, hierarchy, group   as they turned out; canHaveChildren columns, sort, descending    [{id,
 * title, kind: "key"|"share"|"number", event, level, isRight}] rows                         [{key, depth,
 * fold, self: cost, cells: [text or null], function, zooms}]
 *
 * A row has `function` if it names one, and `zooms` maps the kinds of zoom that it names to their values.
 * So the hottest functions are `report?keys=dso,symbol&children=0&hierarchy=0&branches=0&count=10`. */
#include "web/routes.h"

#include "query/call_stacks.h"
#include "query/code_keys.h"
#include "web/report_lines.h"

typedef struct {
    Json *json;
    const Table *table;
    uint32_t member; /* the request's event within the group */
    NameStyle names;
    GString *scratch;
} Writer;

static Switch switch_of(const Request *request, const char *name, Switch otherwise)
{
    if (!request_text(request, name))
        return otherwise;
    return request_flag(request, name) ? SWITCH_ON : SWITCH_OFF;
}

static TableLines *lines_for(Request *request, GError **error)
{
    QueryOptions options = request->session->options;
    const char *keys = request_text(request, "keys");
    if (keys) {
        options.sort = keys;
        options.fields = NULL;
        options.sample_counts = options.total_period = options.cpu_utilization = false;
    }
    options.children = switch_of(request, "children", options.children);
    options.branch_stack = switch_of(request, "branches", options.branch_stack);
    options.group = switch_of(request, "group", options.group);
    options.hierarchy = switch_or(switch_of(request, "hierarchy", SWITCH_UNSET), options.hierarchy);
    options.graphs.mode = GRAPH_NONE;
    options.graphs.branch_notes = false;
    options.keeps_empty_events = true;
    options.omits_fixed_keys = false;
    g_autofree char *key = g_strdup_printf("report %d %d %d %d %d %s", options.children, options.branch_stack,
                                           options.group, options.hierarchy, keys != NULL, keys ? keys : "");
    TableLines *lines = request_recall(request, key);
    if (lines)
        return lines;
    Answer *answer = request_answer(request, (Question){.options = &options, .by_function = true}, error);
    return answer ? request_keep(request, key, table_lines_new(answer, request->event),
                                 (GDestroyNotify)table_lines_free)
                  : NULL;
}

static uint32_t members_of(const Table *table, const ReportColumn *column)
{
    return column->key ? 1 : table->group->count;
}

static char *column_id(const Table *table, const ReportColumn *column, uint32_t member)
{
    g_autofree char *name =
        catalog_spell(table->report->query->catalog, (CatalogEntry){column->key, column->field});
    return members_of(table, column) > 1 ? g_strdup_printf("%s:%u", name, table->group->events[member])
                                         : g_steal_pointer(&name);
}

/* A column that is not there, as after a change of keys, leaves the usual order. */
static TableOrder order_for(const Request *request, const Writer *writer)
{
    const Table *table = writer->table;
    const char *wanted = request_text(request, "sort");
    for (size_t i = 0; wanted && i < table->columns->len; i++) {
        const ReportColumn *column = table_column(table, i);
        for (uint32_t member = 0; member < members_of(table, column); member++) {
            g_autofree char *id = column_id(table, column, member);
            if (g_str_equal(id, wanted))
                return (TableOrder){column, column->key ? writer->member : member,
                                    request_flag(request, "reverse")};
        }
    }
    return (TableOrder){NULL, table->lead ? table->lead : writer->member, false};
}

static void write_title(Json *json, const char *title)
{
    json_string(json, "title", title + strspn(title, " "));
}

static void write_columns(const Writer *writer, TableOrder order)
{
    Json *json = writer->json;
    const Table *table = writer->table;
    const Layout *layout = &table->report->query->layout;
    json_begin_array(json, "columns");
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = table_column(table, i);
        for (uint32_t member = 0; member < members_of(table, column); member++) {
            g_autofree char *id = column_id(table, column, member);
            json_begin_object(json, NULL);
            json_string(json, "id", id);
            write_title(json, column_title(layout, column));
            json_string(json, "kind",
                        column->key                          ? "key"
                        : column->field->form == FIELD_SHARE ? "share"
                                                             : "number");
            if (members_of(table, column) > 1)
                json_unsigned(json, "event", table->group->events[member]);
            json_unsigned(json, "level", column->level);
            json_bool(json, "isRight", !column->key || column->key->is_number || column->key->is_fraction);
            json_end_object(json);
        }
    }
    json_end_array(json);
    const ReportColumn *first = order.column ? order.column : &g_array_index(layout->order, ReportColumn, 0);
    g_autofree char *id = column_id(table, first, order.member);
    json_string(json, "sort", id);
    json_bool(json, "descending", (!first->key || first->key->descending) != order.is_reversed);
    json_bool(json, "reversed", order.is_reversed);
}

/* The costs are always there, and so are the IPC columns where there are cycles. */
static void write_key(Json *json, const Query *query, CatalogEntry entry)
{
    const bool is_ipc = entry.key == ipc_key || entry.key == coverage_key;
    bool is_cost = entry.field == self_field || entry.field == children_field;
    for (const Field *field = block_fields; field->name; field++)
        is_cost |= entry.field == field;
    if (is_cost || (is_ipc && query->offers_ipc))
        return;
    g_autofree char *name = catalog_spell(query->catalog, entry);
    json_begin_object(json, NULL);
    json_string(json, "name", name);
    write_title(json, entry.key ? entry.key->title : entry.field->title);
    json_string(json, "kind", !entry.key ? "number" : entry.key->applies_to ? "field" : "key");
    json_end_object(json);
}

static void write_choices(const Writer *writer, const Answer *answer, uint32_t event)
{
    Json *json = writer->json;
    const Query *query = answer->query;
    json_begin_array(json, "keys");
    for (size_t i = 0; i < query->layout.shown->len; i++) {
        const ReportColumn *column = &g_array_index(query->layout.shown, ReportColumn, i);
        write_key(json, query, (CatalogEntry){column->key, column->field});
    }
    json_end_array(json);
    g_autoptr(GArray) offers = catalog_offers(query->catalog, event);
    json_begin_array(json, "offers");
    for (size_t i = 0; i < offers->len; i++)
        write_key(json, query, g_array_index(offers, CatalogEntry, i));
    json_end_array(json);
    json_bool(json, "children", query->layout.has_children);
    json_bool(json, "canHaveChildren",
              query->needs.counting == COUNT_SAMPLES && call_stacks_exist(answer, event));
    json_bool(json, "hasFields", query->options.fields);
    json_bool(json, "hierarchy", query->options.hierarchy);
    json_bool(json, "group", writer->table->group->count > 1);
}

static void write_cells(const Writer *writer, const TableRow *row)
{
    const Table *table = writer->table;
    json_begin_array(writer->json, "cells");
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = table_column(table, i);
        if (column->key)
            json_string(writer->json, NULL,
                        column->level != row->level
                            ? NULL
                            : value_as_data(writer->scratch, &table->report->rows->values[column->index],
                                            table_value(table, row, column->index), writer->names));
        for (uint32_t member = 0; column->field && member < table->group->count; member++) {
            table_append_number(g_string_truncate(writer->scratch, 0), table, row, column, member);
            json_string(writer->json, NULL, writer->scratch->str);
        }
    }
    json_end_array(writer->json);
}

static void write_zooms(const Writer *writer, const TableRow *row)
{
    static const struct {
        const char *kind, *key, *other_key;
        bool is_number;
    } zooms[] = {{"thread", "tid", "pid", true},
                 {"process", "tgid", "", true},
                 {"cpu", "cpu", "", true},
                 {"command", "comm", "", false},
                 {"library", "dso", "", false}};
    const Table *table = writer->table;
    json_begin_object(writer->json, "zooms");
    for (size_t i = 0; i < G_N_ELEMENTS(zooms); i++) {
        const ReportColumn *column = table_column_naming(table, row, zooms[i].key);
        column = column ? column : table_column_naming(table, row, zooms[i].other_key);
        if (!column)
            continue;
        const KeyValue value = value_set_get(&table->report->rows->values[column->index],
                                             table_value(table, row, column->index));
        g_string_printf(writer->scratch, "%" G_GUINT64_FORMAT, value.number);
        if (zooms[i].is_number ? (uint32_t)value.number != UINT32_MAX : value.text != NULL)
            json_string(writer->json, zooms[i].kind, zooms[i].is_number ? writer->scratch->str : value.text);
    }
    json_end_object(writer->json);
}

static void write_function(const Writer *writer, const Frame *frame)
{
    function_key.format(g_string_truncate(writer->scratch, 0), &function_key,
                        function_key.of_frame(&function_key, NULL, frame), writer->names);
    json_frame(writer->json, "function", frame, writer->scratch->str);
}

static void write_row(const Writer *writer, TableLine line)
{
    Json *json = writer->json;
    const Table *table = writer->table;
    const TableRow *row = table_row(table, line.row);
    json_begin_object(json, NULL);
    g_string_printf(writer->scratch, "%" G_GINT64_MODIFIER "x", table_row_key(table, row));
    json_string(json, "key", writer->scratch->str);
    json_unsigned(json, "depth", row->level);
    json_string(json, "fold", (const char *[]){[LINE_OPEN] = "open", [LINE_CLOSED] = "closed"}[line.fold]);
    json_cost(json, "self",
              (Cost){table_sum(table, row, writer->member, SUM_SAMPLES),
                     table_sum(table, row, writer->member, SUM_PERIOD)});
    write_cells(writer, row);
    if (table_column_naming(table, row, symbol_key->name) ||
        table_column_naming(table, row, offset_key->name))
        write_function(writer, grouping_frame(table->report->rows, row->frame_class));
    write_zooms(writer, row);
    json_end_object(json);
}

/* Keys are made in the table's own order, in which memory is read far faster than in that of the lines. */
static void write_found(Json *json, const TableLines *lines, uint64_t key)
{
    const Table *table = lines->table;
    uint32_t id = 0;
    while (id < table->rows.count && table_row_key(table, table_row(table, id)) != key)
        id++;
    for (size_t i = 0; i < lines->lines->len; i++)
        if (g_array_index(lines->lines, TableLine, i).row == id)
            json_unsigned(json, "found", i);
}

bool route_report(Request *request, Json *json, GError **error)
{
    uint64_t first, count;
    if (!request_page(request, &first, &count, error))
        return false;
    TableLines *lines = lines_for(request, error);
    if (!lines)
        return false;
    const Table *table = lines->table;
    g_autoptr(GString) scratch = g_string_new(NULL);
    const Writer writer = {json, table, request->event - table->group->events[0], request->session->names,
                           scratch};
    const char *search = request_text(request, "search"), *wanted = request_text(request, "find");
    table_lines_choose(lines,
                       &(LineChoice){order_for(request, &writer), search ? search : "", writer.names,
                                     request_flag(request, "open"), request_texts(request, "toggled")});
    json_unsigned(json, "count", lines->lines->len);
    json_cost(json, "base", table_base(table, writer.member));
    write_choices(&writer, lines->answer, request->event);
    write_columns(&writer, lines->order);
    if (wanted)
        write_found(json, lines, g_ascii_strtoull(wanted, NULL, 16));
    json_begin_array(json, "rows");
    for (size_t i = first; i < MIN(first + count, lines->lines->len); i++)
        write_row(&writer, g_array_index(lines->lines, TableLine, i));
    json_end_array(json);
    return true;
}
