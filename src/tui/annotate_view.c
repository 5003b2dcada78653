#include "tui/annotate_view.h"

#include "annotate/choice.h"
#include "annotate/subject.h"
#include "base/error.h"
#include "base/text.h"
#include "tui/annotate_open.h"

/* Below ROOMY cells, the columns about branches would push the code off the screen. */
enum { ROOMY = 120, COLUMN_KINDS = 64 };

static AnnotateColumn *column_at(const AnnotateView *view, size_t index)
{
    return &g_array_index(view->columns, AnnotateColumn, index);
}

static bool is_named(const ListingColumn *column, const char *name)
{
    return column && g_str_equal(column->name, name);
}

static bool is_address(const ListingColumn *column)
{
    return is_named(column, "address") || is_named(column, "offset");
}

static bool has_address(const AnnotateView *view, const ListingRow *row)
{
    return view->addresses == ADDRESSES_ALL || row->kind != ROW_INSTRUCTION ||
           row->instruction->jump_sources ||
           (view->addresses == ADDRESSES_OF_TARGETS_AND_CALLS && instruction_calls(row->instruction));
}

static Style style_of(const Listing *listing, const ListingRow *row, ShownColumn shown)
{
    if (shown.column->per_event) {
        const Cost *costs = is_named(shown.column, "self") ? row->self : row->inclusive;
        const uint64_t whole = listing->subject->costs.inclusive[shown.event].period;
        return style_of_percent(costs && whole ? 100 * (double)costs[shown.event].period / (double)whole : 0);
    }
    if (row->kind == ROW_FOLD || is_address(shown.column))
        return STYLE_FAINT;
    if (row->kind == ROW_HEADING || (row->kind == ROW_LINE && listing->options.layout == LAYOUT_MIXED))
        return STYLE_SOURCE;
    return is_named(shown.column, "code") ? style_of_percent(100 * listing_heat(listing, row)) : STYLE_PLAIN;
}

static void write_cell(void *source, size_t index, size_t column, Cell *cell)
{
    const AnnotateView *view = source;
    const ListingRow *row = &view->listing->rows[index];
    const ShownColumn shown = column_at(view, column)->shown;
    if (!is_address(shown.column) || has_address(view, row))
        shown.column->format(cell->text, view->listing, row, shown.event);
    cell->style = style_of(view->listing, row, shown);
}

static void *choice_key(ShownColumn shown)
{
    return GSIZE_TO_POINTER((size_t)(shown.column - listing_columns) +
                            (shown.column->per_event ? (size_t)shown.event * COLUMN_KINDS : 0));
}

static void note_column_choices(const AnnotateView *view)
{
    for (size_t i = 0; i < view->columns->len; i++) {
        const bool is_hidden = sheet_column(&view->view.sheet, i)->is_hidden;
        if (is_hidden != column_at(view, i)->was_hidden)
            g_hash_table_insert(view->column_choices, choice_key(column_at(view, i)->shown),
                                GINT_TO_POINTER(is_hidden ? SWITCH_OFF : SWITCH_ON));
        column_at(view, i)->was_hidden = is_hidden;
    }
}

static size_t find_column(const AnnotateView *view, const char *name)
{
    for (size_t i = 0; i < view->columns->len; i++)
        if (is_named(column_at(view, i)->shown.column, name))
            return i;
    return NO_COLUMN;
}

bool annotate_view_has_column(const AnnotateView *view, const char *name)
{
    return find_column(view, name) != NO_COLUMN;
}

bool annotate_view_shows(const AnnotateView *view, const char *name)
{
    return annotate_view_has_column(view, name) &&
           !sheet_column(&view->view.sheet, find_column(view, name))->is_hidden;
}

void annotate_view_set_column(AnnotateView *view, const char *name, bool shows)
{
    if (annotate_view_has_column(view, name))
        sheet_hide_column(&view->view.sheet, find_column(view, name), !shows);
}

static bool is_usual(const AnnotateView *view, const GArray *usual, const ListingColumn *column)
{
    const Tui *tui = view->view.tui;
    if (column->need == NEEDS_BRANCHES && view->annotation->has_cycles && screen_width(tui->screen) < ROOMY &&
        column != view->options.sort && !strstr(tui->options.columns, column->name))
        return false;
    for (size_t i = 0; i < usual->len; i++)
        if (g_array_index(usual, ShownColumn, i).column == column)
            return true;
    return false;
}

static void add_column(AnnotateView *view, ShownColumn shown, bool is_usually_shown, bool names_event)
{
    Sheet *sheet = &view->view.sheet;
    const size_t index = sheet->columns->len;
    const Switch choice = GPOINTER_TO_INT(g_hash_table_lookup(view->column_choices, choice_key(shown)));
    const AnnotateColumn column = {shown, !switch_or(choice, is_usually_shown)};
    sheet_add_column(
        sheet,
        is_named(shown.column, "cycles") && view->options.omits_cycle_range ? "Cycles" : shown.column->title,
        names_event ? view->annotation->profile->events[shown.event].name : NULL,
        shown.column->right_aligned);
    sheet_hide_column(sheet, index, column.was_hidden);
    g_array_append_val(view->columns, column);
    if (view->sorted_by.column && choice_key(shown) == choice_key(view->sorted_by) &&
        (view->options.sort || !column.was_hidden))
        sheet->sort_column = index;
}

/* The sheet gets every column that there is, so that any can be shown. */
static void make_columns(AnnotateView *view)
{
    const char *chosen = view->view.tui->options.columns;
    g_autoptr(GString) names = g_string_new(chosen);
    for (const ListingColumn *column = listing_columns; column->name; column++)
        if (listing_column_find(view->annotation, column->name, NULL))
            g_string_append_printf(names, ",%s", column->name);
    g_autoptr(GArray) events = annotation_events(view->annotation);
    g_autoptr(GArray) usual = listing_choose_columns(view->listing, chosen, events, NULL);
    g_autoptr(GArray) all = listing_choose_columns(view->listing, names->str, events, NULL);
    note_column_choices(view);
    sheet_remove_columns(&view->view.sheet);
    g_array_set_size(view->columns, 0);
    for (size_t i = 0; i < all->len; i++) {
        const ShownColumn shown = g_array_index(all, ShownColumn, i);
        add_column(view, shown, is_usual(view, usual, shown.column),
                   shown.column->per_event && events->len > 1);
    }
    const char *in_order = annotate_view_shows(view, "offset") ? "offset" : "address";
    if (view->view.sheet.sort_column == NO_COLUMN && !view->options.sort)
        view->view.sheet.sort_column =
            find_column(view, view->listing->options.layout == LAYOUT_SOURCE ? "line" : in_order);
}

const char *unit_label(CostUnit unit)
{
    static const char *const units[] = {[UNIT_LOCAL_PERIOD] = "% of local period",
                                        [UNIT_GLOBAL_PERIOD] = "% of global period",
                                        [UNIT_LOCAL_HITS] = "% of local hits",
                                        [UNIT_GLOBAL_HITS] = "% of global hits",
                                        [UNIT_SAMPLES] = "samples",
                                        [UNIT_PERIOD] = "period"};
    return units[unit];
}

static void make_title(AnnotateView *view)
{
    const Subject *subject = view->listing->subject;
    g_autoptr(GArray) events = annotation_events(view->annotation);
    const uint32_t event = view->options.sort && view->options.sort->per_event
                               ? view->options.sort_event
                               : g_array_index(events, uint32_t, 0);
    const uint64_t base = view->answer->selection->bases[event].period;
    GString *title = view->view.title;
    g_string_printf(title, "%s in %s: self ", subject->name, subject->object->name);
    text_append_percent(title, subject->costs.self[event].period, base);
    if (view->annotation->profile->events[event].has_stacks)
        text_append_percent(g_string_append(title, "%, inclusive "), subject->costs.inclusive[event].period,
                            base);
    g_string_append_printf(title, "%% of %s", view->annotation->profile->events[event].name);
    if (subject->branches.ipc > 0)
        g_string_append_printf(title, ", IPC %.2f", subject->branches.ipc);
}

/* Where the way here is too long for the screen, its start is left out. */
static void make_trail(AnnotateView *view)
{
    GString *trail = view->view.trail;
    g_string_printf(trail, "[%s]  ", unit_label(view->options.unit));
    for (size_t i = 0; i < view->answer->zooms->len; i++) {
        zoom_append_label(trail, &g_array_index(view->answer->zooms, Zoom, i), view->options.names);
        g_string_append(trail, " > ");
    }
    const size_t start = trail->len;
    for (size_t first = 0; first <= view->callers->len; first++) {
        g_string_append(g_string_truncate(trail, start), first ? "... > " : "");
        for (size_t i = first; i < view->callers->len; i++)
            g_string_append_printf(trail, "%s > ", (const char *)view->callers->pdata[i]);
        g_string_append(trail, view->listing->subject->name);
        if (text_width(trail->str, trail->len) <= (size_t)screen_width(view->view.tui->screen))
            return;
    }
}

ListingPlace annotate_view_place(const AnnotateView *view)
{
    const Sheet *sheet = &view->view.sheet;
    return sheet->selected == view->anchor_row || !sheet->row_count
               ? view->anchor
               : listing_place(view->listing, sheet->selected);
}

static void make_rows(AnnotateView *view, const Subject *subject)
{
    listing_free(view->listing);
    view->listing = listing_new(view->annotation, subject, &view->options);
}

/* Returns the place's row. */
static size_t reveal(AnnotateView *view, ListingPlace place)
{
    const ListingRow *folded;
    uint32_t row = listing_find(view->listing, place, &folded);
    if (folded) {
        listing_unfold(view->listing, folded, view->options.unfolded);
        make_rows(view, view->listing->subject);
        row = listing_find(view->listing, place, &folded);
    }
    view->anchor = place;
    view->anchor_row = row == NO_INDEX ? NO_COLUMN : row;
    return row == NO_INDEX ? listing_hottest_row(view->listing, view->target.inlined) : row;
}

void annotate_view_go(AnnotateView *view, ListingPlace place)
{
    const size_t row = reveal(view, place);
    view->view.sheet.row_count = view->listing->count;
    sheet_jump(&view->view.sheet, row);
}

static void arrange(AnnotateView *view, const Subject *subject, ListingPlace place)
{
    make_rows(view, subject);
    const size_t row = reveal(view, place);
    sheet_set_rows(&view->view.sheet, view->listing->count, row);
    make_columns(view);
    make_title(view);
    make_trail(view);
}

void annotate_view_arrange(AnnotateView *view)
{
    arrange(view, view->listing->subject, annotate_view_place(view));
}

static Annotation *annotate_target(const AnnotateView *view, const Answer *answer, GError **error)
{
    const Tui *tui = view->view.tui;
    const AnnotateTarget *target = &view->target;
    const AnnotationQuery query = {
        .object = object_with(answer->selection->whole->profile, target->binary, target->symbol),
        .function = target->symbol,
        .name = target->symbol ? NULL : target->file,
        .code = tui->options.code,
        .jobs = tui->explorer->jobs,
        .progress = tui->explorer->progress};
    if (!query.object) {
        fail(error, "no sample is in the binary of %s", target->symbol ? target->symbol->name : target->file);
        return NULL;
    }
    Annotation *annotation = annotate(answer->selection, &query, error);
    if (annotation && view->with_types)
        annotation_add_types(annotation, &query);
    return annotation;
}

bool annotate_view_show(AnnotateView *view, Answer *answer, GError **error)
{
    g_autoptr(Annotation) annotation = annotate_target(view, answer, error);
    if (!annotation || !listing_check_columns(annotation, view->view.tui->options.columns, error))
        return false;
    const Subject *subject = annotation->subjects;
    for (uint32_t i = 0; i < annotation->subject_count; i++)
        if (annotation->subjects[i].object->binary == view->target.binary &&
            g_strcmp0(annotation->subjects[i].file, view->target.file) == 0)
            subject = &annotation->subjects[i];
    const ListingPlace place = annotate_view_place(view);
    g_clear_pointer(&view->listing, listing_free);
    annotation_free(view->annotation);
    view->annotation = g_steal_pointer(&annotation);
    answer_share(answer);
    answer_free(view->answer);
    view->answer = answer;
    arrange(view, subject, place);
    return true;
}

/* Sorting by position gives the order of the code, which has lines between instructions, and arrows. */
static void set_order(AnnotateView *view, ShownColumn by)
{
    const bool is_by_line = is_named(by.column, "line") || is_named(by.column, "source");
    const bool is_in_order = view->listing->options.layout == LAYOUT_SOURCE
                                 ? is_by_line
                                 : is_address(by.column) || is_named(by.column, "arrows");
    if (is_by_line && !is_in_order)
        by.column = listing_column_find(view->annotation, "source", NULL);
    view->sorted_by = by;
    view->options.sort = is_in_order ? NULL : by.column;
    view->options.sort_event = by.event;
    annotate_view_arrange(view);
}

static void sort(View *view, size_t index)
{
    set_order((AnnotateView *)view, column_at((AnnotateView *)view, index)->shown);
}

static void free_view(View *base)
{
    AnnotateView *view = (AnnotateView *)base;
    listing_free(view->listing);
    annotation_free(view->annotation);
    answer_free(view->answer);
    g_array_unref(view->columns);
    g_array_unref(view->jumps);
    g_ptr_array_unref(view->callers);
    g_hash_table_unref(view->options.unfolded);
    g_hash_table_unref(view->column_choices);
}

/* A binary without a build id is read anew for each snapshot of a live recording. */
static bool find_target_again(AnnotateTarget *target, const Profile *profile)
{
    if (object_with(profile, target->binary, target->symbol))
        return true;
    const char *path = binary_identity(target->binary)->path;
    for (const Location *at = profile->locations; at < profile->locations + profile->location_count; at++) {
        if (!at->object->binary || !g_str_equal(binary_identity(at->object->binary)->path, path))
            continue;
        const Symbol *old = target->symbol,
                     *symbol = old ? binary_symbol_at(at->object->binary, old->start) : NULL;
        if (old && (!symbol || symbol->size != old->size || !g_str_equal(symbol->name, old->name)))
            return false;
        target->binary = at->object->binary;
        target->symbol = symbol;
        return true;
    }
    return false;
}

static bool refresh(View *base)
{
    AnnotateView *view = (AnnotateView *)base;
    Explorer *explorer = base->tui->explorer;
    QueryOptions options;
    const Question question =
        annotate_question(explorer->recording, &view->answer->options, view->answer->zooms, &options);
    g_autoptr(Answer) answer = explorer_ask(explorer, &question, NULL);
    const AnnotateTarget before = view->target;
    g_autoptr(GError) error = NULL;
    if (answer && find_target_again(&view->target, answer->selection->whole->profile) &&
        annotate_view_show(view, answer, &error))
        return true;
    view->target = before;
    return false;
}

static const ViewKind annotate_kind = {"perf.annotation",          annotate_bindings, free_view, sort,
                                       .back = annotate_view_back, .refresh = refresh};

static void tell_problems(const AnnotateView *view)
{
    Tui *tui = view->view.tui;
    const Subject *subject = view->listing->subject;
    const AnnotatedFile *file = subject_file(subject, subject->file);
    if (view->annotation->warnings->len)
        tui_notice(tui, "%s", (const char *)g_ptr_array_index(view->annotation->warnings, 0));
    else if (file && subject_complaint(subject, file))
        tui_notice(tui, "%s", subject_complaint(subject, file));
}

static void inherit(AnnotateView *view, const AnnotateView *caller)
{
    note_column_choices(caller);
    view->options = caller->options;
    view->sorted_by = caller->sorted_by;
    view->addresses = caller->addresses;
    view->with_types = caller->with_types;
    g_ptr_array_extend(view->callers, caller->callers, NULL, NULL);
    g_ptr_array_add(view->callers, (void *)g_intern_string(caller->listing->subject->name));
}

static bool sort_as_asked(AnnotateView *view, const char *name, GError **error)
{
    g_autoptr(GArray) events = annotation_events(view->annotation);
    const ShownColumn by = {listing_column_find(view->annotation, name, error),
                            g_array_index(events, uint32_t, 0)};
    if (by.column)
        set_order(view, by);
    return by.column;
}

bool annotate_view_open(Tui *tui, Answer *answer, AnnotateTarget target, const AnnotateView *caller,
                        GError **error)
{
    AnnotateView *view = view_open(tui, sizeof *view, &annotate_kind, write_cell);
    view->target = target;
    view->target.file = g_intern_string(target.file);
    view->target.address = NULL;
    view->columns = g_array_new(FALSE, FALSE, sizeof(AnnotateColumn));
    view->jumps = g_array_new(FALSE, FALSE, sizeof(ListingPlace));
    view->callers = g_ptr_array_new();
    view->column_choices = caller ? g_hash_table_ref(caller->column_choices) : g_hash_table_new(NULL, NULL);
    view->options = tui->options.listing;
    view->options.omits_cycle_range = true;
    view->with_types = tui->options.with_types;
    if (caller)
        inherit(view, caller);
    view->options.unfolded = g_hash_table_new(NULL, NULL);
    /* No callee lacks an address, so without one the hottest row is selected. */
    view->anchor = (ListingPlace){ROW_CALLEE, target.address ? *target.address : NO_ADDRESS, 0, NULL};
    if (!annotate_view_show(view, answer, error) ||
        (!caller && tui->options.sort && !sort_as_asked(view, tui->options.sort, error))) {
        view_close(&view->view);
        return false;
    }
    sheet_jump(&view->view.sheet, view->view.sheet.selected);
    tell_problems(view);
    return true;
}
