#include "tui/annotate_view.h"

#include "annotate/choice.h"
#include "annotate/question.h"
#include "annotate/subject.h"
#include "base/error.h"
#include "base/text.h"
#include "tui/annotate_columns.h"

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
    g_string_printf(title, "%s in %s", subject->name, subject->object->name);
    view->view.title_figures = title->len;
    g_string_append(title, ": self ");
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
    annotate_make_columns(view);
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

static const ViewKind annotate_kind = {"perf.annotation", annotate_bindings,          free_view,
                                       annotate_sort,     .back = annotate_view_back, .refresh = refresh};

static void tell_problems(const AnnotateView *view)
{
    Tui *tui = view->view.tui;
    const Subject *subject = view->listing->subject;
    const AnnotatedFile *file = subject_file(subject, subject->file);
    if (view->annotation->warnings->len)
        tui_warn(tui, g_ptr_array_index(view->annotation->warnings, 0));
    else if (file && subject_complaint(subject, file))
        tui_warn(tui, subject_complaint(subject, file));
}

static void inherit(AnnotateView *view, const AnnotateView *caller)
{
    annotate_note_column_choices(caller);
    view->options = caller->options;
    view->sorted_by = caller->sorted_by;
    view->addresses = caller->addresses;
    view->with_types = caller->with_types;
    g_ptr_array_extend(view->callers, caller->callers, NULL, NULL);
    g_ptr_array_add(view->callers, (void *)g_intern_string(caller->listing->subject->name));
}

bool annotate_view_open(Tui *tui, Answer *answer, AnnotateTarget target, const AnnotateView *caller,
                        GError **error)
{
    AnnotateView *view = view_open(tui, sizeof *view, &annotate_kind, annotate_write_cell);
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
        (!caller && tui->options.sort && !annotate_sort_by_name(view, tui->options.sort, error))) {
        view_close(&view->view);
        return false;
    }
    sheet_jump(&view->view.sheet, view->view.sheet.selected);
    tell_problems(view);
    return true;
}
