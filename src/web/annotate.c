/* api/annotate: one function's source and instructions with their costs.
 *
 *   symbol    a function's name, also an inlined one's, and never a file's. Without it the reply is
 *             {"bases", "hottest": [Function with "self"]}
 *   dso       the shared object to look in; without it, all
 *   copy      which of the reply's "choices" to annotate; without it, the first
 *   source=0  leaves out all text of source files
 *
 * Costs are arrays with one [samples, period] for each event. A Function here also has "copy", which tells it
 * from its namesakes under any filter. The reply has:
 *
 *   bases     the costs that the filters leave
 *   choices   all that the name stands for: Functions with "start", "end", "file", "line" and "isHost", which
 *             says that the named function is inlined there
 *   chosen    an index into those
 *   function  the Function shown, with "self", "inclusive", "ipc" and "ipc_coverage"
 *   warnings  lines for the user
 *   files, source, assembly: see web/annotation_rows.h */
#include "annotate/choice.h"
#include "annotate/code_json.h"
#include "annotate/namesakes.h"
#include "annotate/question.h"
#include "web/annotation_rows.h"
#include "web/routes.h"

enum { MOST_OFFERED = 1000 };

static bool write_hottest(const Request *request, const Selection *selection, Json *json, GError **error)
{
    const Profile *profile = &selection->profile;
    g_autoptr(GArray) functions = functions_with_self_cost(selection, error);
    if (!functions)
        return false;
    g_array_set_size(functions, MIN(functions->len, MOST_OFFERED));
    g_autofree Cost *costs = functions_self_costs(profile, functions);
    json_begin_array(json, "hottest");
    for (size_t i = 0; i < functions->len; i++) {
        const Candidate *function = &g_array_index(functions, Candidate, i);
        json_begin_object(json, NULL);
        json_symbol(json, function->object, function->symbol, request->session->names);
        json_event_costs(json, "self", profile, &costs[i * profile->event_count]);
        json_end_object(json);
    }
    json_end_array(json);
    return true;
}

static void write_choices(Json *json, const GArray *choices, NameStyle names)
{
    /* Overloads would otherwise look alike. */
    if (choices->len > 1 && names != NAMES_RAW)
        names |= NAMES_WITH_PARAMETERS;
    json_begin_array(json, "choices");
    for (size_t i = 0; i < choices->len; i++) {
        const Namesake *choice = &g_array_index(choices, Namesake, i);
        json_begin_object(json, NULL);
        json_symbol(json, choice->object, choice->symbol, names);
        json_address(json, "start", choice->symbol->start);
        json_address(json, "end", choice->symbol->start + choice->symbol->size);
        json_string(json, "file", choice->start.file);
        json_unsigned(json, "line", choice->start.line);
        json_bool(json, "isHost", choice->is_host);
        json_end_object(json);
    }
    json_end_array(json);
}

/* A copy that is not on offer is no error: a filter may have left no sample in it. */
static guint choose(const GArray *choices, const char *wanted)
{
    for (guint i = 0; wanted && i < choices->len; i++) {
        const Namesake *choice = &g_array_index(choices, Namesake, i);
        g_autofree char *copy = copy_name(choice->object, choice->symbol);
        if (g_str_equal(copy, wanted))
            return i;
    }
    return 0;
}

static void write_subject(Json *json, const Annotation *annotation, NameStyle names)
{
    const Subject *subject = annotation->subjects;
    json_begin_object(json, "function");
    json_symbol(json, subject->object, subject->symbol, names);
    json_event_costs(json, "self", annotation->profile, subject->costs.self);
    json_event_costs(json, "inclusive", annotation->profile, subject->costs.inclusive);
    json_function_figures(json, &subject->branches);
    json_end_object(json);
    json_begin_array(json, "warnings");
    for (guint i = 0; i < annotation->warnings->len; i++)
        json_string(json, NULL, g_ptr_array_index(annotation->warnings, i));
    json_end_array(json);
}

static bool write_named(const Request *request, const Selection *selection, Json *json, GError **error)
{
    const Session *session = request->session;
    const char *name = request_text(request, "symbol");
    AnnotationQuery query = {.name = name,
                             .code = session->code,
                             .jobs = session->explorer.jobs,
                             .progress = session->explorer.progress};
    g_autoptr(GArray) choices =
        namesakes_find(&selection->profile, &query, request_text(request, "dso"), request->event, error);
    if (!choices)
        return false;
    const guint chosen = choose(choices, request_text(request, "copy"));
    const Namesake *choice = &g_array_index(choices, Namesake, chosen);
    query.name = NULL; /* which could be a file's */
    query.object = choice->object;
    query.function = choice->symbol;
    g_autoptr(Annotation) annotation = annotate(selection, &query, error);
    if (!annotation)
        return false;
    write_choices(json, choices, session->names);
    json_unsigned(json, "chosen", chosen);
    write_subject(json, annotation, session->names);
    annotation_write_rows(json, annotation,
                          (RowOptions){session->names, choice->is_host ? name : NULL,
                                       g_strcmp0(request_text(request, "source"), "0") != 0});
    return true;
}

bool route_annotate(Request *request, Json *json, GError **error)
{
    const Session *session = request->session;
    const char *name = request_text(request, "symbol");
    if (name && !*name)
        return fail_usage(error, "symbol is empty; leave it out to list the hottest functions");
    QueryOptions options;
    g_autoptr(Answer) answer = request_answer(
        request, annotate_question(session->explorer.recording, &session->options, NULL, &options), error);
    if (!answer)
        return false;
    json_event_costs(json, "bases", &answer->selection->profile, answer->selection->bases);
    return (name ? write_named : write_hottest)(request, answer->selection, json, error);
}
