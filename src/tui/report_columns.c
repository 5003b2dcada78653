#include "tui/report_columns.h"

#include "base/text.h"
#include "perfdata/recording.h"
#include "query/graph_names.h"

enum { INDENT = 3 };

#define NO_ENTRY "no entry >= %.2f%%"

static void append_value(GString *to, const ReportView *view, const TableRow *row, const ReportColumn *column)
{
    const ValueSet *values = &view->table->report->rows->values[column->index];
    column->key->format(to, column->key, value_set_get(values, table_value(view->table, row, column->index)),
                        view->view.tui->options.names);
}

static void append_level(GString *to, const ReportView *view, const ReportLine *line)
{
    const TableRow *row = table_row(view->table, line->row);
    g_autoptr(GString) value = g_string_new(NULL);
    text_append_repeated(to, ' ', (size_t)row->level * INDENT);
    const size_t start = to->len;
    for (size_t i = 0; i < view->table->columns->len; i++) {
        const ReportColumn *column = table_column(view->table, i);
        if (!column->key || column->level != row->level)
            continue;
        append_value(g_string_truncate(value, 0), view, row, column);
        g_string_append_printf(to, "%s%s", to->len > start ? "  " : "", g_strstrip(value->str));
    }
}

static const char *mark_of(const ReportLine *line)
{
    if (!line->can_open)
        return " ";
    return line->is_open ? "-" : "+";
}

static void append_node(GString *to, const ReportView *view, const ReportLine *line, const GraphNode *node)
{
    graph_name_append(to, view->table->report->names, node->name, view->view.tui->options.names);
    g_string_append(to, node->is_inferred ? " (inferred)" : "");
    graph_append_branch_notes(to, line->graph, node);
}

static void write_below_row(const ReportView *view, const ReportLine *line, Cell *cell)
{
    cell->spans = true;
    text_append_repeated(cell->text, ' ', (size_t)line->indent * INDENT);
    g_string_append_printf(cell->text, "%s ", mark_of(line));
    if (line->kind == LINE_NO_ENTRY) {
        g_string_append_printf(cell->text, NO_ENTRY, view->answer->options.percent_limit);
        return;
    }
    if (line->kind != LINE_FRAME) {
        graph_share_append(cell->text, line->share, view->answer->options.graphs.value);
        g_string_append_c(cell->text, ' ');
    }
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    if (line->kind == LINE_STACK)
        graph_path(line->graph, line->node, path);
    else if (line->kind == LINE_REMAINDER)
        g_string_append(cell->text, "[...]");
    else
        g_ptr_array_add(path, (void *)line->node);
    for (size_t i = 0; i < path->len; i++)
        append_node(g_string_append(cell->text, i ? ";" : ""), view, line, g_ptr_array_index(path, i));
}

void report_write_cell(void *source, size_t index, size_t column, Cell *cell)
{
    const ReportView *view = source;
    const ReportLine *line = report_line(&view->lines, index);
    const ViewColumn shown = g_array_index(view->columns, ViewColumn, column);
    const TableRow *row = table_row(view->table, line->row);
    if (line->kind != LINE_ROW) {
        write_below_row(view, line, cell);
    } else if (!column) {
        g_string_append(cell->text, mark_of(line));
    } else if (!shown.column) {
        append_level(cell->text, view, line);
    } else if (shown.column->key) {
        append_value(cell->text, view, row, shown.column);
    } else {
        table_append_number(cell->text, view->table, row, shown.column, shown.member);
        if (shown.column->field->form == FIELD_SHARE) {
            g_string_append_c(cell->text, '%');
            cell->style = style_of_percent(table_number(view->table, row, shown.column, shown.member));
        }
    }
    text_make_printable(cell->text, 0);
}

static void add_column(ReportView *view, ViewColumn shown, const char *title, const char *caption)
{
    const ReportColumn *column = shown.column;
    Sheet *sheet = &view->view.sheet;
    const GArray *order = view->answer->query->layout.order;
    const char *sorted_by =
        view->sorted_by ? view->sorted_by : column_name(&g_array_index(order, ReportColumn, 0));
    if (column && g_str_equal(column_name(column), sorted_by) &&
        (column->key || shown.member == view->table->lead))
        sheet->sort_column = sheet->columns->len;
    sheet_add_column(sheet, title, caption, column && (!column->key || column->key->right_aligned));
    g_array_append_val(view->columns, shown);
}

/* Waits must leave room for the names: their reasons have short captions, and stand only under Children if
 * that is shown. */
static void add_member_columns(ReportView *view, const ReportColumn *column)
{
    const Table *table = view->table;
    const Layout *layout = &view->answer->query->layout;
    for (uint32_t member = 0; member < table->group->count; member++) {
        const Event *event = event_at(&view->answer->selection->profile.recording->header.events,
                                      table->group->events[member]);
        const char *reason = event_is_waiting(event) ? strchr(event->name, ':') : NULL;
        if (!reason || !layout->has_children || column->field == children_field || member == table->lead)
            add_column(view, (ViewColumn){column, member}, column_title(layout, column),
                       reason ? reason + 1 : event->name);
    }
}

void report_make_columns(ReportView *view)
{
    const Table *table = view->table;
    const Query *query = view->answer->query;
    sheet_remove_columns(&view->view.sheet);
    g_array_set_size(view->columns, 0);
    add_column(view, (ViewColumn){0}, "", NULL);
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = table_column(table, i);
        if (column->key && query->options.hierarchy) {
            g_autofree char *title = table_hierarchy_title(table);
            if (view->sorted_by && view->view.sheet.sort_column == NO_COLUMN)
                view->view.sheet.sort_column = view->columns->len;
            add_column(view, (ViewColumn){0}, title, NULL);
            return;
        }
        if (column->key || table->group->count == 1)
            add_column(view, (ViewColumn){column, 0}, column_title(&query->layout, column), NULL);
        else
            add_member_columns(view, column);
    }
}

void report_make_title(ReportView *view)
{
    Cost total = {0};
    for (uint32_t member = 0; member < view->table->group->distinct; member++)
        cost_add(&total, table_base(view->table, member));
    g_string_printf(view->view.title,
                    "Samples: %" G_GUINT64_FORMAT " of '%s', event count: %" G_GUINT64_FORMAT, total.samples,
                    view->table->group->title, total.period);
    if (view->answer->options.percent_limit > 0)
        g_string_append_printf(view->view.title, ", limit: %.2f%%", view->answer->options.percent_limit);
    const GArray *zooms = view->answer->zooms;
    GString *trail = g_string_assign(view->view.trail, zooms->len ? "All" : "");
    zooms_append_trail(trail, zooms, view->view.tui->options.names);
    g_string_append(trail, zooms->len && view->answer->options.filter.is_relative ? "  (relative)" : "");
    if (view->lines.lines->len)
        return;
    g_string_append(trail, trail->len ? ": " : "");
    if (view->table->rows.count && view->answer->options.percent_limit > 0)
        g_string_append_printf(trail, NO_ENTRY, view->answer->options.percent_limit);
    else
        g_string_append(trail, "no rows for this event");
}
