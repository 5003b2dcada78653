/* The data that each of an annotation's instructions touches. */
#include "annotate/annotation.h"

#include "annotate/type_advice.h"

void annotation_add_types(Annotation *annotation, const AnnotationQuery *query)
{
    const Subject *end = annotation->subjects + annotation->subject_count;
    GArray *requests = g_array_new(FALSE, FALSE, sizeof(AccessRequest));
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    for (const Subject *subject = annotation->subjects; subject < end; subject++) {
        count_for_object(objects, subject->object, 1);
        for (uint32_t i = 0; i < subject->instruction_count; i++) {
            const AccessRequest request = {subject->object->binary, subject->instructions[i].part,
                                           .address = subject->instructions[i].code->address};
            g_array_append_val(requests, request);
        }
    }
    accesses_find((void *)requests->data, requests->len, query->jobs, &query->progress);
    const AccessRequest *next = annotation->accesses = (void *)g_array_free(requests, FALSE);
    for (const Subject *subject = annotation->subjects; subject < end; subject++)
        for (uint32_t i = 0; i < subject->instruction_count; i++)
            subject->instructions[i].access = &next++->access;
    annotation->has_types = true;
    advise_on_dwarf(objects, annotation->warnings);
}
