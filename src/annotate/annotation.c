#include "annotate/annotation.h"

#include "annotate/branches.h"
#include "annotate/choice.h"
#include "annotate/costs.h"
#include "annotate/sites.h"
#include "annotate/subject.h"
#include "base/error.h"
#include "base/parallel.h"
#include "code/cold_parts.h"
#include "unwind/stack_end.h"

#define MOST 0.5
#define MUCH_MORE 1.05

/* A function that is to be a subject, unless it has neither code nor lines. */
typedef struct {
    Subject subject;
    bool is_sampled, has_code;
    const GPtrArray *cold_parts;
    GError *cause; /* why its code cannot be had */
} Attempt;

typedef struct {
    Annotation *annotation;
    const AnnotationQuery *query;
    GArray *attempts;
    ColdParts *cold;
    GHashTable *taken;    /* functions */
    GHashTable *reported; /* binaries whose code cannot be had */
    GError *failure;      /* the first */
} Gathering;

static bool has_lines(const Subject *subject, const AnnotationQuery *query)
{
    SourceRequest request = {.binary = subject->object->binary, .address = subject->symbol->start};
    sources_find(&request, 1, query->jobs, &query->progress);
    return request.chain.count;
}

static void plan_attempt(Gathering *gathering, const Candidate *candidate)
{
    Binary *binary = candidate->object->binary;
    const Symbol *symbol = cold_parts_owner(gathering->cold, binary, candidate->symbol);
    if (!g_hash_table_add(gathering->taken, (void *)symbol))
        return;
    const Attempt attempt = {{.object = candidate->object, .symbol = symbol},
                             candidate->is_sampled,
                             .cold_parts = cold_parts_of(gathering->cold, binary, symbol)};
    g_array_append_val(gathering->attempts, attempt);
}

static void make_attempt(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Gathering *gathering = context;
    Attempt *attempt = &g_array_index(gathering->attempts, Attempt, index);
    DisassemblyOptions options = gathering->query->code;
    options.jobs = gathering->query->jobs;
    attempt->has_code =
        subject_disassemble(&attempt->subject, attempt->cold_parts, &options, &attempt->cause);
}

/* A function whose code cannot be had is still shown if it has lines. Each binary gets one warning. */
static void add_function(Gathering *gathering, const Attempt *attempt)
{
    Annotation *annotation = gathering->annotation;
    Subject subject = attempt->subject;
    g_autoptr(GString) name = g_string_new(NULL);
    demangle_append(name, subject.symbol->name, gathering->query->code.names);
    subject.name = g_string_chunk_insert_const(annotation->names, name->str);

    g_autoptr(GError) cause = attempt->cause;
    const bool is_shown = attempt->has_code || has_lines(&subject, gathering->query);
    if (is_shown)
        annotation->subjects[annotation->subject_count++] = subject;
    if (!cause)
        return;
    g_autofree char *message =
        g_strdup_printf("cannot %s %s in %s: %s", is_shown ? "disassemble" : "annotate", subject.name,
                        subject.object->name, cause->message);
    if (!gathering->failure)
        set_error(&gathering->failure, ERROR_NO_RESULT, "%s", message);
    if ((attempt->is_sampled || is_shown) && g_hash_table_add(gathering->reported, subject.object->binary))
        g_ptr_array_add(annotation->warnings, g_steal_pointer(&message));
}

/* Heat adds the events' shares up, so below the limit none of them reaches it. */
static guint count_hot_enough(const GArray *candidates, const AnnotationQuery *query)
{
    for (guint i = 1; !query->name && i < candidates->len; i++)
        if (100 * g_array_index(candidates, Candidate, i).heat < query->percent_limit)
            return i;
    return candidates->len;
}

static GArray *find_candidates(const Selection *selection, const AnnotationQuery *query, GError **error)
{
    if (query->function)
        return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Candidate)),
                                   &(Candidate){query->object, query->function, 0, true}, 1);
    return query->name ? functions_named(&selection->profile, query->name, NULL, query->code.names,
                                         query->jobs, error)
                       : functions_with_self_cost(selection, error);
}

static void add_functions(Annotation *annotation, const AnnotationQuery *query, const GArray *candidates,
                          GError **error)
{
    /* Namesakes are ordered by inclusive cost, which is known only once all of them are annotated. */
    const guint limit = query->max_functions && !query->name ? query->max_functions : G_MAXUINT;
    g_autoptr(ColdParts) cold = cold_parts_new(&query->code);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL), reported = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) attempts = g_array_new(FALSE, FALSE, sizeof(Attempt));
    Gathering gathering = {annotation, query, attempts, cold, taken, reported, NULL};
    annotation->subjects = g_new0(Subject, MIN(limit, candidates->len));
    const guint end = count_hot_enough(candidates, query);
    guint i = 0;
    /* Each round fills the places that the last one's failures left. */
    while (i < end && annotation->subject_count < limit) {
        g_array_set_size(attempts, 0);
        while (i < end && annotation->subject_count + attempts->len < limit)
            plan_attempt(&gathering, &g_array_index(candidates, Candidate, i++));
        parallel_for(query->jobs, attempts->len, make_attempt, &gathering);
        for (guint j = 0; j < attempts->len; j++)
            add_function(&gathering, &g_array_index(attempts, Attempt, j));
    }
    annotation->left_out = candidates->len - i;
    if (!annotation->subject_count)
        g_propagate_error(error, g_steal_pointer(&gathering.failure));
    g_clear_error(&gathering.failure);
}

typedef struct {
    Annotation *annotation;
    const AnnotationQuery *query;
    const GArray *candidates;
    GError **error;
} Start;

/* Inflating a binary's debug information takes as long as disassembling, so the two run side by side. */
static void start_part(void *context, size_t index, unsigned worker)
{
    const Start *start = context;
    const Candidate *first = &g_array_index(start->candidates, Candidate, 0);
    if (index == 0)
        add_functions(start->annotation, start->query, start->candidates, start->error);
    else
        sources_prepare(first->object->binary, start->query->jobs, &start->query->progress);
}

static GArray *find_hosts(Annotation *annotation, const AnnotationQuery *query)
{
    GArray *hosts = functions_inlining(annotation->profile, query->name, NULL, query->jobs, &query->progress);
    if (hosts)
        g_ptr_array_add(
            annotation->warnings,
            g_strdup_printf("%s has no code of its own, so this shows where it is inlined", query->name));
    return hosts;
}

/* Of the two errors, one that suggests a file is the more likely to help. */
static GArray *find_file(Annotation *annotation, const AnnotationQuery *query, const GError *no_function,
                         GError **error)
{
    g_autoptr(GError) no_file = NULL;
    GArray *sites = sites_in_files(annotation, query, &no_file);
    if (no_file)
        g_propagate_error(error, g_steal_pointer(&no_file));
    else if (!sites)
        set_error(error, ERROR_NO_RESULT,
                  "no sample is in a source file named '%s' (`hotlens report -s srcfile` lists those with "
                  "samples), and %s",
                  query->name, no_function->message);
    return sites;
}

static GArray *find_sites(Annotation *annotation, const AnnotationQuery *query, GError **error)
{
    g_autoptr(GError) no_function = NULL;
    g_autoptr(GArray) candidates = find_candidates(annotation->selection, query, &no_function);
    if (no_function && query->name && strpbrk(query->name, "./"))
        return find_file(annotation, query, no_function, error);
    if (!candidates && query->name)
        candidates = find_hosts(annotation, query);
    if (!candidates) {
        g_propagate_error(error, g_steal_pointer(&no_function));
        return NULL;
    }
    if (query->name && !query->function)
        functions_keep_rows(annotation->selection, candidates);
    if (!candidates->len) {
        set_error(error, ERROR_NO_RESULT, "%s is not among the functions that --dsos or --symbols choose",
                  query->name);
        return NULL;
    }
    parallel_for(query->jobs, 2, start_part, &(Start){annotation, query, candidates, error});
    return annotation->subject_count ? sites_in_functions(annotation, query) : NULL;
}

static int compare_inclusive(const void *left, const void *right, void *profile)
{
    const Subject *a = left, *b = right;
    const int order =
        compare_heat(heat_of(profile, a->costs.inclusive), heat_of(profile, b->costs.inclusive));
    if (order || a->symbol)
        return order;
    return a->file != b->file ? strcmp(a->file, b->file) : strcmp(a->object->path, b->object->path);
}

/* Overloads would otherwise have one heading. */
static void tell_namesakes_apart(Annotation *annotation)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (Subject *subject = annotation->subjects; subject < annotation->subjects + annotation->subject_count;
         subject++) {
        demangle_append(g_string_truncate(name, 0), subject->symbol->name, NAMES_WITH_PARAMETERS);
        subject->heading = g_string_chunk_insert_const(annotation->names, name->str);
    }
}

static void keep_subjects(Annotation *annotation, uint32_t count)
{
    while (annotation->subject_count > count)
        subject_clear(&annotation->subjects[--annotation->subject_count]);
}

static void warn_about_lines(Annotation *annotation)
{
    for (uint32_t i = 0; i < annotation->subject_count; i++) {
        const char *warning = sources_warning(annotation->subjects[i].object->binary);
        if (warning && !g_ptr_array_find_with_equal_func(annotation->warnings, warning, g_str_equal, NULL))
            g_ptr_array_add(annotation->warnings, g_strdup(warning));
    }
}

static void count_incomplete_stacks(Annotation *annotation)
{
    const Profile *profile = annotation->profile;
    annotation->incomplete = g_new0(double, profile->event_count);
    annotation->samples = g_new0(uint64_t, profile->event_count);
    if (!profile_has_column(profile, COLUMN_STACK_END))
        return;
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        const uint64_t event = profile_column(profile, row->context, COLUMN_EVENT);
        annotation->samples[event] += row->cost.samples;
        if (profile->events[event].has_stacks &&
            profile_column(profile, row->context, COLUMN_STACK_END) > STACK_COMPLETE)
            annotation->incomplete[event] += (double)row->cost.samples;
    }
    for (uint32_t event = 0; event < profile->event_count; event++)
        annotation->incomplete[event] /= (double)MAX(annotation->samples[event], 1);
}

bool annotation_misses_calls(const Annotation *annotation, const Subject *subject, uint32_t event)
{
    return annotation->incomplete[event] > MOST &&
           annotation->incomplete[event] * (double)annotation->samples[event] >
               MUCH_MORE * (double)subject->costs.inclusive[event].samples;
}

Annotation *annotate(const Selection *selection, const AnnotationQuery *query, GError **error)
{
    g_autoptr(Annotation) annotation = g_new0(Annotation, 1);
    annotation->selection = selection;
    annotation->profile = &selection->profile;
    annotation->warnings = g_ptr_array_new_with_free_func(g_free);
    annotation->names = g_string_chunk_new(4096);
    g_autoptr(GArray) sites = find_sites(annotation, query, error);
    if (!sites)
        return NULL;
    annotation_add_costs(annotation, sites, query->code.names);
    for (uint32_t i = 0; i < annotation->subject_count; i++)
        annotation->subjects[i].heading = annotation->subjects[i].name;
    if (query->name && annotation->subject_count > 1) {
        g_qsort_with_data(annotation->subjects, (int)annotation->subject_count, sizeof(Subject),
                          compare_inclusive, (void *)annotation->profile);
        if (annotation->subjects[0].symbol && query->code.names != NAMES_RAW)
            tell_namesakes_apart(annotation);
    }
    keep_subjects(annotation, query->max_functions ? query->max_functions : UINT32_MAX);
    annotation_add_branches(annotation);
    count_incomplete_stacks(annotation);
    warn_about_lines(annotation);
    return g_steal_pointer(&annotation);
}

GArray *annotation_events(const Annotation *annotation)
{
    const Profile *recorded = annotation->selection->frames->profile;
    GArray *events = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t event = 0; event < recorded->event_count; event++)
        if (recorded->events[event].total.samples)
            g_array_append_val(events, event);
    return events;
}

void annotation_free(Annotation *annotation)
{
    if (!annotation)
        return;
    keep_subjects(annotation, 0);
    g_free(annotation->subjects);
    g_ptr_array_unref(annotation->warnings);
    g_free(annotation->self_costs);
    g_free(annotation->inclusive_costs);
    g_free(annotation->callees);
    g_free(annotation->accesses);
    g_free(annotation->samples);
    g_free(annotation->incomplete);
    g_string_chunk_free(annotation->names);
    g_free(annotation);
}
