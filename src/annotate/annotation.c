#include "annotate/annotation.h"

#include "annotate/choice.h"
#include "annotate/costs.h"
#include "base/error.h"

/* Disassembles up to `limit` candidates. Of those whose code cannot be had, the first in each binary
 * gets a warning, unless nothing ran there. `error` is the first such failure. */
static void disassemble_candidates(Annotation *annotation, const GArray *candidates, guint limit,
                                   NameStyle style, GError **error)
{
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    annotation->functions = g_new0(AnnotatedFunction, MIN(limit, candidates->len));
    for (guint i = 0; i < candidates->len && annotation->function_count < limit; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        g_autoptr(GError) cause = NULL;
        Disassembly *code = disassemble(candidate->object->binary, candidate->symbol, style, &cause);
        if (code) {
            annotation->functions[annotation->function_count++] =
                (AnnotatedFunction){.object = candidate->object, .symbol = candidate->symbol, .code = code};
            continue;
        }
        g_autoptr(GString) message = g_string_new("cannot annotate ");
        demangle_append(message, candidate->symbol->name, style);
        g_string_append_printf(message, " in %s: %s", candidate->object->name, cause->message);
        if (!*error)
            set_error(error, ERROR_NO_RESULT, "%s", message->str);
        if (candidate->is_sampled && g_hash_table_add(reported, candidate->object->binary))
            g_ptr_array_add(annotation->warnings, g_strdup(message->str));
    }
}

static int compare_inclusive(const void *left, const void *right, void *profile)
{
    const AnnotatedFunction *a = left, *b = right;
    return compare_heat(heat_of(profile, a->inclusive), heat_of(profile, b->inclusive));
}

static void keep_functions(Annotation *annotation, uint32_t count)
{
    while (annotation->function_count > count) {
        AnnotatedFunction *function = &annotation->functions[--annotation->function_count];
        disassembly_free(function->code);
        g_free(function->costs);
    }
}

Annotation *annotate(const Profile *profile, const AnnotationQuery *query, GError **error)
{
    g_autoptr(GArray) candidates = query->symbol
                                       ? functions_named(profile, query->symbol, query->names, error)
                                       : functions_with_self_cost(profile, error);
    if (!candidates)
        return NULL;
    g_autoptr(Annotation) annotation = g_new0(Annotation, 1);
    annotation->profile = profile;
    annotation->warnings = g_ptr_array_new_with_free_func(g_free);
    annotation->names = g_string_chunk_new(4096);

    /* Namesakes are ordered by inclusive cost, which is known only once all of them are annotated. */
    const guint limit = query->max_functions ? query->max_functions : G_MAXUINT;
    g_autoptr(GError) failure = NULL;
    disassemble_candidates(annotation, candidates, query->symbol ? G_MAXUINT : limit, query->names, &failure);
    if (!annotation->function_count) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    annotation_add_costs(annotation, query->names);
    if (query->symbol)
        g_qsort_with_data(annotation->functions, (int)annotation->function_count, sizeof(AnnotatedFunction),
                          compare_inclusive, (void *)profile);
    keep_functions(annotation, limit);
    return g_steal_pointer(&annotation);
}

void annotation_free(Annotation *annotation)
{
    if (!annotation)
        return;
    keep_functions(annotation, 0);
    g_free(annotation->functions);
    g_ptr_array_unref(annotation->warnings);
    g_free(annotation->self_costs);
    g_free(annotation->inclusive_costs);
    g_free(annotation->callees);
    g_string_chunk_free(annotation->names);
    g_free(annotation);
}
