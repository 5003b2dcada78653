#include "tui/annotate_open.h"

#include "annotate/choice.h"
#include "annotate/question.h"
#include "tui/annotate_view.h"
#include "tui/chooser.h"
#include "tui/dialogs.h"

static void open_target(Tui *tui, const Answer *from, AnnotateTarget target)
{
    GError *error = NULL;
    QueryOptions options;
    const Question question =
        annotate_question(tui->explorer->recording, &from->options, from->zooms, &options);
    g_autoptr(Answer) answer = explorer_ask(tui->explorer, &question, &error);
    if (!answer || !annotate_view_open(tui, answer, target, NULL, &error))
        dialog_error(tui, &error);
}

void annotate_open_frame(Tui *tui, const Answer *from, const Frame *frame)
{
    const Location *location = frame->location;
    open_target(tui, from,
                (AnnotateTarget){location->object->binary, location->symbol, .inlined = frame->inlined});
}

void annotate_open_instruction(Tui *tui, const Answer *from, const Location *location)
{
    open_target(tui, from,
                (AnnotateTarget){location->object->binary, location->symbol, .address = &location->address});
}

typedef struct {
    Answer *answer;
    Annotation *annotation; /* for a name */
    GArray *targets, *choices;
    uint32_t sampled_events;
} Found;

static void found_free(void *pointer)
{
    Found *found = pointer;
    annotation_free(found->annotation);
    answer_free(found->answer);
    g_array_unref(found->targets);
    g_array_unref(found->choices);
    g_free(found);
}

/* With several events, a choice shows the mean of its shares. */
static void add_choice(Found *found, double heat, const SharedObject *object, const char *name,
                       AnnotateTarget target)
{
    const Choice choice = {100 * heat / MAX(found->sampled_events, 1), object->name, name,
                           found->targets->len};
    g_array_append_val(found->choices, choice);
    g_array_append_val(found->targets, target);
}

static bool find_named(Found *found, const AnnotationQuery *query, GError **error)
{
    found->annotation = annotate(found->answer->selection, query, error);
    for (uint32_t i = 0; found->annotation && i < found->annotation->subject_count; i++) {
        const Subject *subject = &found->annotation->subjects[i];
        add_choice(found, heat_of(found->annotation->profile, subject->costs.inclusive), subject->object,
                   subject->symbol ? subject->heading : subject->file,
                   (AnnotateTarget){subject->object->binary, subject->symbol, subject->file,
                                    .inlined = query->name});
    }
    return found->annotation;
}

/* None is disassembled until it is chosen. */
static bool find_hottest(Found *found, const AnnotationQuery *query, GError **error)
{
    g_autoptr(GArray) functions = functions_with_self_cost(found->answer->selection, error);
    for (size_t i = 0; functions && i < functions->len && (!query->max_functions || i < query->max_functions);
         i++) {
        const Candidate *function = &g_array_index(functions, Candidate, i);
        if (!i || 100 * function->heat >= query->percent_limit)
            add_choice(found, function->heat, function->object, function->symbol->name,
                       (AnnotateTarget){.binary = function->object->binary, .symbol = function->symbol});
    }
    return functions;
}

static bool open_found(Tui *tui, void *context, size_t index, GError **error)
{
    const Found *found = context;
    return annotate_view_open(tui, found->answer, g_array_index(found->targets, AnnotateTarget, index), NULL,
                              error);
}

bool annotate_open_query(Tui *tui, Answer *answer, const void *context, GError **error)
{
    AnnotationQuery query = *(const AnnotationQuery *)context;
    query.progress = tui->explorer->progress;
    Found *found = g_new(Found, 1);
    *found = (Found){answer, .targets = g_array_new(FALSE, FALSE, sizeof(AnnotateTarget)),
                     .choices = g_array_new(FALSE, FALSE, sizeof(Choice))};
    for (uint32_t event = 0; event < answer->selection->profile.event_count; event++)
        found->sampled_events += answer->selection->profile.events[event].total.samples > 0;
    if (!(query.name ? find_named : find_hottest)(found, &query, error)) {
        found_free(found);
        return false;
    }
    const bool are_files = found->annotation && !found->annotation->subjects->symbol;
    return chooser_open(tui,
                        (Chooser){are_files ? "files" : "functions", query.name ? "Inclusive" : "Self",
                                  are_files ? "File" : "Symbol", g_array_ref(found->choices), open_found,
                                  found, found_free},
                        error);
}
