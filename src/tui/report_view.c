#include "tui/report_view.h"

#include "base/text.h"
#include "query/graph_names.h"
#include "query/name_set.h"
#include "tui/dialogs.h"

enum { INDENT = 3 };

#define NO_ENTRY "no entry >= %.2f%%"

const ReportLine *report_view_selected(const ReportView *view)
{
    return view->view.sheet.row_count ? report_line(&view->lines, view->view.sheet.selected) : NULL;
}

const Frame *report_view_frame(const ReportView *view)
{
    const ReportLine *line = report_view_selected(view);
    Zoom zoom;
    if (!line || line->kind == LINE_NO_ENTRY || line->kind == LINE_REMAINDER)
        return NULL;
    const TableRow *row = table_row(view->table, line->row);
    if (line->kind == LINE_ROW && !zoom_of_row(view->table, row, ZOOM_FUNCTION, &zoom))
        return NULL;
    const Report *report = view->answer->report;
    const Frame *frame = line->node ? grouping_frame(report->names, line->node->name)
                                    : grouping_frame(report->rows, row->frame_class);
    return frame && frame->location->symbol ? frame : NULL;
}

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
        const ReportColumn *column = &g_array_index(view->table->columns, ReportColumn, i);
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

static void write_cell(void *source, size_t index, size_t column, Cell *cell)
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

static void make_columns(ReportView *view)
{
    const Table *table = view->table;
    const Query *query = view->answer->query;
    sheet_remove_columns(&view->view.sheet);
    g_array_set_size(view->columns, 0);
    add_column(view, (ViewColumn){0}, "", NULL);
    for (size_t i = 0; i < table->columns->len; i++) {
        const ReportColumn *column = &g_array_index(table->columns, ReportColumn, i);
        if (column->key && query->options.hierarchy) {
            g_autofree char *title = table_hierarchy_title(table);
            if (view->sorted_by && view->view.sheet.sort_column == NO_COLUMN)
                view->view.sheet.sort_column = view->columns->len;
            add_column(view, (ViewColumn){0}, title, NULL);
            return;
        }
        const uint32_t members = column->key ? 1 : table->group->count;
        for (uint32_t member = 0; member < members; member++)
            add_column(view, (ViewColumn){column, member}, column_title(&query->layout, column),
                       members > 1
                           ? view->answer->selection->profile.events[table->group->events[member]].name
                           : NULL);
    }
}

static void make_title(ReportView *view)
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

static Bookmark report_view_bookmark(const ReportView *view)
{
    const ReportLine *line = report_view_selected(view);
    return line ? report_lines_bookmark(&view->lines, line) : (Bookmark){0};
}

static void return_to(ReportView *view, const Bookmark *bookmark, bool unfolds)
{
    const size_t selected = report_lines_find(&view->lines, bookmark, unfolds);
    sheet_set_rows(&view->view.sheet, view->lines.lines->len, selected);
}

void report_view_fold(ReportView *view, FoldState state, bool all)
{
    const Bookmark bookmark = report_view_bookmark(view);
    if (all)
        report_lines_fold_all(&view->lines, state != FOLD_CLOSED);
    else
        report_lines_fold(&view->lines, bookmark.line, state);
    return_to(view, &bookmark, false);
}

static void arrange(ReportView *view, Bookmark bookmark)
{
    g_autoptr(GArray) order = g_array_copy(view->answer->query->layout.order);
    const char *sorted_by = g_steal_pointer(&view->sorted_by);
    for (size_t i = 0; sorted_by && i < view->table->columns->len; i++) {
        const ReportColumn *column = &g_array_index(view->table->columns, ReportColumn, i);
        if (g_str_equal(column_name(column), sorted_by)) {
            g_array_prepend_vals(order, column, 1);
            view->sorted_by = g_intern_string(sorted_by);
        }
    }
    report_lines_set(&view->lines, view->table, order, view->answer->options.percent_limit, view->mode);
    make_columns(view);
    make_title(view);
    return_to(view, &bookmark, true);
}

void report_view_arrange(ReportView *view)
{
    arrange(view, report_view_bookmark(view));
}

/* Takes `answer` over, unless it is the view's already. */
static void show(ReportView *view, Answer *answer, size_t group)
{
    const Bookmark bookmark = report_view_bookmark(view);
    report_lines_set(&view->lines, NULL, NULL, 0, view->mode);
    table_free(view->table);
    if (answer != view->answer)
        answer_free(view->answer);
    view->answer = answer;
    view->group = MIN(group, answer->report->groups->len - 1);
    view->table = table_new(answer->report, &g_array_index(answer->report->groups, EventGroup, view->group));
    arrange(view, bookmark);
}

void report_view_show_group(ReportView *view, size_t group)
{
    show(view, view->answer, group);
}

/* Another answer may group the events otherwise, or leave out those without samples. */
static size_t same_group(const ReportView *view, const Answer *answer)
{
    const GArray *groups = answer->report->groups;
    for (size_t i = 0; i < groups->len; i++) {
        const EventGroup *group = &g_array_index(groups, EventGroup, i);
        for (uint32_t member = 0; member < group->count; member++)
            if (group->events[member] == view->table->group->events[view->table->lead])
                return i;
    }
    return 0;
}

static bool ask(ReportView *view, const QueryOptions *options, const GArray *zooms, GError **error)
{
    Answer *answer =
        explorer_ask(view->view.tui->explorer,
                     &(Question){.options = options, .zooms = zooms, .by_function = true}, error);
    if (answer)
        show(view, answer, same_group(view, answer));
    return answer;
}

bool report_view_ask(ReportView *view, const QueryOptions *options, const GArray *zooms)
{
    GError *error = NULL;
    if (ask(view, options, zooms, &error))
        return true;
    dialog_error(view->view.tui, &error);
    return false;
}

void report_view_zoom(ReportView *view, const GArray *zooms)
{
    g_autoptr(GError) error = NULL;
    if (ask(view, &view->answer->options, zooms, &error))
        return;
    g_autoptr(GString) title = g_string_new("Nothing to show for ");
    zoom_append_label(title, &g_array_index(zooms, Zoom, zooms->len - 1), view->view.tui->options.names);
    /* The complaint is worded for a command line. */
    g_autoptr(GString) reason = g_string_new(error->message);
    g_string_replace(reason, ZOOM_RULE_LABEL ": ", "", 1);
    g_string_replace(reason, WHERE_NAMES_ARE, "", 1);
    dialog_message(view->view.tui, title->str, reason->str);
}

/* The first line stays the selected one, or the rows that overtake it would be out of sight. */
static bool refresh(View *base)
{
    ReportView *view = (ReportView *)base;
    const Question question = {.options = &view->answer->options, .zooms = view->answer->zooms};
    Answer *answer = explorer_ask(base->tui->explorer, &question, NULL);
    if (!answer)
        return false;
    const size_t selected = base->sheet.selected, top = base->sheet.top;
    show(view, answer, view->group);
    base->sheet.selected = selected ? base->sheet.selected : 0;
    base->sheet.top = MIN(top, base->sheet.selected);
    return true;
}

static void sort(View *base, size_t index)
{
    ReportView *view = (ReportView *)base;
    const ViewColumn shown = g_array_index(view->columns, ViewColumn, index);
    if (!index)
        return;
    /* The keys of a hierarchy share a column, which sorts by the first of them. */
    const ReportColumn *column = shown.column ? shown.column
                                              : &g_array_index(view->table->columns, ReportColumn,
                                                               (index - 1) / view->table->group->count);
    view->sorted_by = g_intern_string(column_name(column));
    if (column->field && shown.member != view->table->lead) {
        QueryOptions options = view->answer->options;
        options.group_sort_index = shown.member;
        report_view_ask(view, &options, view->answer->zooms);
    } else {
        report_view_arrange(view);
    }
    base->sheet.sort_column = index;
}

static void free_view(View *base)
{
    ReportView *view = (ReportView *)base;
    report_lines_clear(&view->lines);
    table_free(view->table);
    answer_free(view->answer);
    g_array_unref(view->columns);
}

static void prepare(View *base)
{
    report_lines_prepare(&((ReportView *)base)->lines, base->sheet.selected);
}

static const ViewKind report_kind = {
    "perf.hist",        report_bindings,   free_view, sort, .back = report_view_back,
    .refresh = refresh, .prepare = prepare};

void report_view_open(Tui *tui, Answer *answer)
{
    ReportView *view = view_open(tui, sizeof *view, &report_kind, write_cell);
    view->lines = report_lines_new();
    view->columns = g_array_new(FALSE, FALSE, sizeof(ViewColumn));
    view->mode = answer->options.graphs.mode;
    show(view, answer, 0);
    if (answer->report->groups->len > 1)
        report_view_choose_event(view);
}
