#include "tui/report_view.h"

#include "query/name_set.h"
#include "tui/dialogs.h"
#include "tui/report_columns.h"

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
        const ReportColumn *column = table_column(view->table, i);
        if (g_str_equal(column_name(column), sorted_by)) {
            g_array_prepend_vals(order, column, 1);
            view->sorted_by = g_intern_string(sorted_by);
        }
    }
    report_lines_set(&view->lines, view->table, order, view->answer->options.percent_limit, view->mode);
    report_make_columns(view);
    report_make_title(view);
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
    const ReportColumn *column =
        shown.column ? shown.column : table_column(view->table, (index - 1) / view->table->group->count);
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
    ReportView *view = view_open(tui, sizeof *view, &report_kind, report_write_cell);
    view->lines = report_lines_new();
    view->columns = g_array_new(FALSE, FALSE, sizeof(ViewColumn));
    view->mode = answer->options.graphs.mode;
    show(view, answer, 0);
    if (answer->report->groups->len > 1)
        report_view_choose_event(view);
}
