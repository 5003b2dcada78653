/* Choosing functions by a name: among the symbols of the sampled binaries, or among what was inlined. */
#include "annotate/choice.h"

#include "annotate/matcher.h"
#include "annotate/ranking.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/suggest.h"
#include "binary/generated_code.h"
#include "binary/sources.h"

/* A samples table names functions whose code is not at hand. */
static bool explain_listed(const Profile *profile, const Matcher *matcher, GError **error)
{
    for (const Location *at = profile->locations; at < profile->locations + profile->location_count; at++) {
        if (!at->symbol || at->symbol->size || !symbol_matches(matcher, at->symbol))
            continue;
        if (binary_bytes(at->object->binary, at->address, 1, &(Bytes){0}, error))
            fail(error,
                 "the copy of %s that was found is stripped of '%s'; give --search-path a folder with its "
                 "debug file",
                 at->object->name, matcher->wanted);
        return true;
    }
    return false;
}

static void explain_no_match(const Profile *profile, const GArray *binaries, const Matcher *matcher,
                             NameStyle style, GError **error)
{
    if (explain_listed(profile, matcher, error))
        return;
    if (matcher->is_mangled)
        style = NAMES_RAW;
    else if (strchr(matcher->wanted, '('))
        style = NAMES_WITH_PARAMETERS;
    g_auto(Suggestions) near = {.wanted = matcher->wanted};
    for (guint i = 0; i < binaries->len; i++) {
        size_t count;
        Binary *binary = g_array_index(binaries, Candidate, i).object->binary;
        const Symbol *symbols = binary_symbols(binary, &count);
        for (size_t j = 0; j < count; j++) {
            if (!binary_is_code(binary, symbols[j].start))
                continue;
            const char *name = symbol_spell(matcher->scratch, &symbols[j], style),
                       *version = strchr(name, '@');
            if (version && strcmp(version, "@plt") != 0)
                g_string_truncate(matcher->scratch, (gsize)(version - name));
            suggestions_offer(&near, name);
        }
    }
    g_autofree char *hint = hint_about_nameless(profile), *suggested = suggestions_text(&near, "");
    set_error(error, ERROR_NO_RESULT, "no function is named '%s' in the sampled binaries%s%s",
              matcher->wanted, hint, *suggested || *hint ? suggested : "; `hotlens report` lists the names");
}

static void add_self_costs(const Profile *profile, GArray *functions)
{
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    for (Candidate *function = (Candidate *)functions->data;
         function < (Candidate *)functions->data + functions->len; function++)
        g_hash_table_insert(by_symbol, (void *)function->symbol, function);
    g_autoptr(GArray) ranked = candidates_rank(profile, BY_SYMBOL, by_symbol);
    for (guint i = 0; i < ranked->len; i++) {
        const Candidate *sampled = &g_array_index(ranked, Candidate, i);
        Candidate *function = g_hash_table_lookup(by_symbol, sampled->symbol);
        if (function)
            *function = *sampled;
    }
}

/* Some of one binary's symbols. */
typedef struct {
    const SharedObject *object;
    const Symbol *first, *end;
    const char *name;
    GArray *found; /* of Candidate */
} Share;

static void search_share(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Share *share = (Share *)context + index;
    g_autoptr(GString) scratch = g_string_new(NULL);
    const Matcher matcher = matcher_of(share->name, scratch);
    for (const Symbol *symbol = share->first; symbol < share->end; symbol++)
        if (symbol_matches(&matcher, symbol) && binary_is_code(share->object->binary, symbol->start))
            g_array_append_vals(share->found, &(Candidate){.object = share->object, .symbol = symbol}, 1);
}

static GArray *search_symbols(const GArray *binaries, const char *name, unsigned jobs)
{
    enum { SYMBOLS_AT_A_TIME = 4096 };
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(Share));
    for (guint i = 0; i < binaries->len; i++) {
        const SharedObject *object = g_array_index(binaries, Candidate, i).object;
        size_t count = 1;
        const Symbol *body = generated_code_body(object->binary, name);
        const Symbol *symbols = body ? body : binary_symbols(object->binary, &count);
        for (size_t first = 0; first < count; first += SYMBOLS_AT_A_TIME) {
            const Share share = {object, symbols + first, symbols + MIN(first + SYMBOLS_AT_A_TIME, count),
                                 body ? body->name : name, g_array_new(FALSE, FALSE, sizeof(Candidate))};
            g_array_append_val(shares, share);
        }
    }
    parallel_for(jobs, shares->len, search_share, shares->data);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < shares->len; i++) {
        g_autoptr(GArray) found = g_array_index(shares, Share, i).found;
        g_array_append_vals(functions, found->data, found->len);
    }
    return functions;
}

static void keep_binaries_of(const Profile *profile, const char *dso, GArray *binaries)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    for (const Location *at = profile->locations; at < profile->locations + profile->location_count; at++)
        if ((at == profile->locations || at->object != at[-1].object) && g_str_equal(at->object->name, dso))
            g_hash_table_add(wanted, at->object->binary);
    for (guint i = binaries->len; i-- > 0;)
        if (!g_hash_table_contains(wanted, g_array_index(binaries, Candidate, i).object->binary))
            g_array_remove_index_fast(binaries, i);
}

GArray *functions_named(const Profile *profile, const char *name, const char *dso, NameStyle style,
                        unsigned jobs, GError **error)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    const Matcher matcher = matcher_of(name, scratch);
    g_autoptr(GArray) binaries = candidates_rank(profile, BY_BINARY, NULL);
    if (dso)
        keep_binaries_of(profile, dso, binaries);
    g_autoptr(GArray) functions = search_symbols(binaries, name, jobs);
    if (!functions->len) {
        if (error) /* it spells out every name of every binary */
            explain_no_match(profile, binaries, &matcher, style, error);
        return NULL;
    }
    add_self_costs(profile, functions);
    g_array_sort(functions, candidates_compare);
    return g_steal_pointer(&functions);
}

GArray *functions_inlining(const Profile *profile, const char *name, const char *dso, unsigned jobs,
                           const Progress *progress)
{
    g_autofree SourceRequest *requests = g_new0(SourceRequest, profile->location_count + 1);
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const Location *location = &profile->locations[i];
        if (location->symbol && location->is_in_binary && (!dso || g_str_equal(location->object->name, dso)))
            requests[i] = (SourceRequest){.binary = location->object->binary, .address = location->address};
    }
    sources_find(requests, profile->location_count, jobs, progress);

    g_autoptr(GString) scratch = g_string_new(NULL);
    const Matcher matcher = matcher_of(name, scratch);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL), wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) hosts = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const Location *location = &profile->locations[i];
        for (uint32_t level = 0; level + 1 < requests[i].chain.count; level++) {
            char *inlined = (char *)requests[i].chain.frames[level].function;
            if (inlined && g_hash_table_add(seen, inlined) &&
                symbol_matches(&matcher, &(Symbol){.name = inlined}))
                g_hash_table_add(wanted, inlined);
            if (g_hash_table_contains(wanted, inlined) && g_hash_table_add(seen, (void *)location->symbol))
                g_array_append_vals(hosts, &(Candidate){location->object, location->symbol, 0, true}, 1);
        }
    }
    if (!hosts->len)
        return NULL;
    add_self_costs(profile, hosts);
    g_array_sort(hosts, candidates_compare);
    return g_steal_pointer(&hosts);
}
