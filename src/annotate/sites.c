#include "annotate/sites.h"

#include "annotate/costs.h"
#include "annotate/subject.h"
#include "base/error.h"
#include "base/interner.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/suggest.h"

static void request(GArray *requests, const SharedObject *object, uint64_t address)
{
    g_array_append_vals(requests, &(SourceRequest){.binary = object->binary, .address = address}, 1);
}

static const SourceRequest *answer(GArray *requests, const AnnotationQuery *query)
{
    SourceRequest *first = (SourceRequest *)(void *)requests->data;
    sources_find(first, requests->len, query->jobs, &query->progress);
    return first;
}

typedef struct {
    Annotation *annotation;
    const GArray *sites;
    SortItem *by_subject; /* the sites that give lines to subjects without code */
    size_t count;
} Settling;

static void settle_subject(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Settling *settling = context;
    Subject *subject = &settling->annotation->subjects[index];
    g_auto(Interner) lines = interner_new(NOTED_LINE_WORDS, 0);
    for (size_t i = first_key_from(settling->by_subject, settling->count, index);
         i < settling->count && settling->by_subject[i].key == index; i++)
        subject_note_lines(
            subject, g_array_index(settling->sites, Site, settling->by_subject[i].value).source, &lines);
    for (uint32_t i = 0; i < subject->instruction_count; i++)
        if (!i || subject->instructions[i].source.frames != subject->instructions[i - 1].source.frames)
            subject_note_lines(subject, subject->instructions[i].source, &lines);
    subject_settle_lines(subject, &lines);
}

static void settle_lines(Annotation *annotation, const GArray *sites, unsigned jobs)
{
    g_autofree SortItem *by_subject = g_new(SortItem, sites->len + 1);
    Settling settling = {annotation, sites, by_subject, 0};
    for (size_t i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        if (!annotation->subjects[site->subject].instruction_count &&
            !(annotation->profile->locations[site->location].flags & LOCATION_UNPLACED))
            by_subject[settling.count++] = (SortItem){site->subject, i};
    }
    sort_by_key(by_subject, settling.count);
    parallel_for(jobs, annotation->subject_count, settle_subject, &settling);
}

static GArray *find_by_symbol(const Annotation *annotation)
{
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    for (Subject *subject = annotation->subjects; subject < annotation->subjects + annotation->subject_count;
         subject++) {
        g_hash_table_insert(by_symbol, (void *)subject->symbol, subject);
        for (uint32_t i = 1; i < subject->instruction_count; i++)
            if (subject->instructions[i].part != subject->instructions[i - 1].part)
                g_hash_table_insert(by_symbol, (void *)subject->instructions[i].part, subject);
    }
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(Site));
    g_autoptr(GList) symbols = g_hash_table_get_keys(by_symbol);
    uintptr_t lowest = UINTPTR_MAX, highest = 0; /* these spare most locations the table */
    for (const GList *at = symbols; at; at = at->next) {
        lowest = MIN(lowest, (uintptr_t)at->data);
        highest = MAX(highest, (uintptr_t)at->data);
    }
    for (uint32_t i = 0; i < annotation->profile->location_count; i++) {
        const Symbol *symbol = annotation->profile->locations[i].symbol;
        const Subject *subject =
            (uintptr_t)symbol - lowest <= highest - lowest ? g_hash_table_lookup(by_symbol, symbol) : NULL;
        if (subject)
            g_array_append_vals(sites, &(Site){.location = i, .subject = subject - annotation->subjects}, 1);
    }
    return sites;
}

GArray *sites_in_functions(Annotation *annotation, const AnnotationQuery *query)
{
    GArray *sites = find_by_symbol(annotation);
    Subject *const end = annotation->subjects + annotation->subject_count;
    guint count = sites->len;
    for (const Subject *subject = annotation->subjects; subject < end; subject++)
        count += 1 + subject->instruction_count;
    g_autoptr(GArray) requests = g_array_sized_new(FALSE, FALSE, sizeof(SourceRequest), count);
    for (const Subject *subject = annotation->subjects; subject < end; subject++) {
        request(requests, subject->object, subject->symbol->start);
        for (uint32_t i = 0; i < subject->instruction_count; i++)
            request(requests, subject->object, subject->instructions[i].code->address);
    }
    for (size_t i = 0; i < sites->len; i++) {
        const Location *location = &annotation->profile->locations[g_array_index(sites, Site, i).location];
        request(requests, location->object, location->address);
    }

    const SourceRequest *next = answer(requests, query);
    for (Subject *subject = annotation->subjects; subject < end; subject++) {
        const SourceChain start = next++->chain;
        subject->file = start.count ? start.frames[start.count - 1].file : NULL;
        subject->line = start.count ? start.frames[start.count - 1].line : 0;
        for (uint32_t i = 0; i < subject->instruction_count; i++)
            subject->instructions[i].source = next++->chain;
    }
    for (size_t i = 0; i < sites->len; i++)
        g_array_index(sites, Site, i).source = next++->chain;
    settle_lines(annotation, sites, query->jobs);
    return sites;
}

/* A name fits a path that ends with it, and the file that it leads to from the current folder. */
static bool names_file(const char *name, const char *canonical_name, const char *path)
{
    const size_t length = strlen(path), wanted = strlen(name);
    if (g_str_has_suffix(path, name) && (length == wanted || path[length - wanted - 1] == '/'))
        return true;
    g_autofree char *canonical = g_canonicalize_filename(path, "/");
    return g_str_equal(canonical, canonical_name);
}

typedef struct {
    uint64_t path, binary;
    uint32_t subject; /* NO_INDEX for a file that is not wanted */
} KnownFile;

typedef struct {
    const char *name;
    char *canonical_name;
    Interner known;
    GArray *subjects;
    Suggestions near;
} FileSearch;

static uint32_t subject_for(FileSearch *search, const SharedObject *object, const char *path)
{
    const uint32_t count = search->known.count;
    KnownFile *file =
        intern_record(&search->known, (uint64_t[]){(uintptr_t)path, (uintptr_t)object->binary}, 2);
    if (search->known.count == count)
        return file->subject;
    file->subject = names_file(search->name, search->canonical_name, path) ? search->subjects->len : NO_INDEX;
    if (file->subject != NO_INDEX)
        g_array_append_vals(search->subjects, &(Subject){.object = object, .name = path, .file = path}, 1);
    suggestions_offer(&search->near, path_last_part(path));
    return file->subject;
}

static GArray *find_by_file(FileSearch *search, const Profile *profile, const AnnotationQuery *query)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(SourceRequest));
    for (uint32_t i = 0; i < profile->location_count; i++)
        request(requests, profile->locations[i].object, profile->locations[i].address);
    const SourceRequest *answers = answer(requests, query);
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(Site));
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const SourceChain chain = answers[i].chain;
        for (uint32_t level = 0; profile->locations[i].is_in_binary && level < chain.count; level++) {
            const char *path = chain.frames[level].file;
            const uint32_t subject =
                path ? subject_for(search, profile->locations[i].object, path) : NO_INDEX;
            if (subject != NO_INDEX)
                g_array_append_vals(sites, &(Site){i, subject, chain}, 1);
        }
    }
    return sites;
}

GArray *sites_in_files(Annotation *annotation, const AnnotationQuery *query, GError **error)
{
    g_autofree char *canonical_name = g_canonicalize_filename(query->name, NULL);
    FileSearch search = {query->name,
                         canonical_name,
                         interner_new(2, sizeof(uint32_t)),
                         g_array_new(FALSE, FALSE, sizeof(Subject)),
                         {.wanted = query->name}};
    g_autoptr(GArray) sites = find_by_file(&search, annotation->profile, query);
    g_autofree char *hint = suggestions_text(&search.near, "");
    suggestions_clear(&search.near);
    interner_clear(&search.known);
    annotation->subject_count = search.subjects->len;
    annotation->subjects = (Subject *)(void *)g_array_free(search.subjects, FALSE);
    if (!annotation->subject_count) {
        if (*hint)
            fail(error, "no sample is in a function or source file named '%s'%s", query->name, hint);
        return NULL;
    }
    settle_lines(annotation, sites, query->jobs);
    return g_steal_pointer(&sites);
}
