#include "annotate/choice.h"

#include "annotate/matcher.h"
#include "base/error.h"
#include "base/interner.h"
#include "base/parallel.h"
#include "base/suggest.h"
#include "binary/generated_code.h"
#include "binary/sources.h"

double heat_of(const Profile *profile, const Cost *costs)
{
    double heat = 0;
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (costs[event].period)
            heat += (double)costs[event].period / (double)profile->events[event].total.period;
    return heat;
}

bool has_samples(const Profile *profile, const Cost *costs)
{
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (costs[event].samples)
            return true;
    return false;
}

const SharedObject *object_with(const Profile *profile, const Binary *binary, const Symbol *symbol)
{
    const SharedObject *object = NULL;
    for (const Location *location = profile->locations;
         location < profile->locations + profile->location_count; location++) {
        if (symbol && location->symbol == symbol)
            return location->object;
        object = location->object->binary == binary ? location->object : object;
    }
    return object;
}

/* The self cost of a symbol or of a binary. */
typedef struct {
    uint64_t key;
    const SharedObject *object;
    const Symbol *symbol;
    Cost costs[];
} Sum;

typedef enum { BY_SYMBOL, BY_BINARY, NAMELESS_BY_BINARY } Grouping;

/* 0 for a location that belongs to no group. */
static uint64_t group_of(const Location *location, Grouping grouping)
{
    if (grouping == BY_SYMBOL)
        return (uintptr_t)location->symbol;
    return grouping == NAMELESS_BY_BINARY && location->symbol ? 0 : (uintptr_t)location->object->binary;
}

/* `only` has the symbols that count, or is NULL for all. */
static Interner sum_self_costs(const Profile *profile, Grouping grouping, GHashTable *only)
{
    Interner sums = interner_new(1, sizeof(Sum) - sizeof(uint64_t) + profile->event_count * sizeof(Cost));
    g_autofree uint32_t *sum_of = g_new(uint32_t, profile->location_count);
    uint64_t last_key = 0;
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const Location *location = &profile->locations[i];
        const uint64_t key =
            only && !g_hash_table_contains(only, location->symbol) ? 0 : group_of(location, grouping);
        /* Neighbours are often alike. */
        if (i && key == last_key && (!key || location->object == location[-1].object)) {
            sum_of[i] = sum_of[i - 1];
            continue;
        }
        last_key = key;
        sum_of[i] = intern(&sums, &key, 1);
        Sum *sum = interner_record(&sums, sum_of[i]);
        sum->symbol = grouping == BY_SYMBOL ? location->symbol : NULL;
        /* A binary may be mapped under several names, and the order of locations must not choose. */
        if (!sum->object ||
            (key && sum->object != location->object && strcmp(location->object->name, sum->object->name) < 0))
            sum->object = location->object;
    }
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        Sum *sum = interner_record(&sums, sum_of[profile->nodes[row->stack].location]);
        cost_add(&sum->costs[profile_column(profile, row->context, COLUMN_EVENT)], row->cost);
    }
    return sums;
}

Cost *functions_self_costs(const Profile *profile, const GArray *functions)
{
    g_auto(Interner) sums = sum_self_costs(profile, BY_SYMBOL, NULL);
    Cost *costs = g_new0(Cost, (size_t)functions->len * profile->event_count);
    for (size_t i = 0; i < functions->len; i++) {
        const uint64_t key = (uintptr_t)g_array_index(functions, Candidate, i).symbol;
        const Sum *sum = intern_record(&sums, &key, 1);
        memcpy(&costs[i * profile->event_count], sum->costs, profile->event_count * sizeof *costs);
    }
    return costs;
}

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    int order = compare_heat(a->heat, b->heat);
    if (!order)
        order = g_strcmp0(a->object->path, b->object->path);
    if (order || !a->symbol)
        return order;
    order = (a->symbol->start > b->symbol->start) - (a->symbol->start < b->symbol->start);
    return order ? order : strcmp(a->symbol->name, b->symbol->name);
}

/* Everything that is on some stack, hottest first. Binaries are Candidates without a symbol. */
static GArray *rank_only(const Profile *profile, Grouping grouping, GHashTable *only)
{
    g_auto(Interner) sums = sum_self_costs(profile, grouping, only);
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (uint32_t id = 0; id < sums.count; id++) {
        const Sum *sum = interner_record(&sums, id);
        const Candidate candidate = {sum->object, sum->symbol, heat_of(profile, sum->costs), true};
        if (sum->key)
            g_array_append_val(ranked, candidate);
    }
    g_array_sort(ranked, compare_candidates);
    return ranked;
}

static GArray *rank(const Profile *profile, Grouping grouping)
{
    return rank_only(profile, grouping, NULL);
}

/* A function that cannot be found may be in a binary that is missing or stripped. Returns " (why)" or "". */
static char *hint_about_nameless(const Profile *profile)
{
    const double notable_heat = 0.01;
    g_autoptr(GArray) binaries = rank(profile, NAMELESS_BY_BINARY);
    for (guint i = 0; i < binaries->len; i++) {
        const Candidate *nameless = &g_array_index(binaries, Candidate, i);
        const SharedObject *object = nameless->object;
        if (object->mode != MODE_USER || object->is_data || object->path[0] != '/')
            continue;
        Elf *elf = binary_open_elf(object->binary, ELF_CODE);
        const bool exists = elf != NULL;
        elf_end(elf);
        g_autoptr(GError) cause = NULL;
        Bytes bytes;
        if (!exists && !binary_bytes(object->binary, 0, 0, &bytes, &cause))
            return g_strdup_printf(" (%s)", cause->message);
        if (nameless->heat >= notable_heat)
            return g_strdup_printf(" (%s is stripped; install its debug symbols)", object->path);
    }
    return g_strdup("");
}

void functions_keep_rows(const Selection *selection, GArray *functions)
{
    if (!selection->has_no_row)
        return;
    g_autoptr(GHashTable) with_rows = g_hash_table_new(NULL, NULL); /* symbols and binaries */
    for (uint32_t i = 0; i < selection->profile.location_count; i++) {
        if (!selection_has_no_row(selection, i)) {
            g_hash_table_add(with_rows, (void *)selection->profile.locations[i].symbol);
            g_hash_table_add(with_rows, selection->profile.locations[i].object->binary);
        }
    }
    guint kept = 0;
    for (guint i = 0; i < functions->len; i++) {
        const Candidate function = g_array_index(functions, Candidate, i);
        if (g_hash_table_contains(with_rows,
                                  function.is_sampled ? (void *)function.symbol : function.object->binary))
            g_array_index(functions, Candidate, kept++) = function;
    }
    g_array_set_size(functions, kept);
}

GArray *functions_with_self_cost(const Selection *selection, GError **error)
{
    const Profile *profile = &selection->profile;
    g_autoptr(GArray) functions = rank(profile, BY_SYMBOL);
    functions_keep_rows(selection, functions);
    if (selection->has_no_row && functions->len && g_array_index(functions, Candidate, 0).heat == 0)
        return g_steal_pointer(&functions);
    while (functions->len && g_array_index(functions, Candidate, functions->len - 1).heat == 0)
        g_array_set_size(functions, functions->len - 1);
    if (functions->len)
        return g_steal_pointer(&functions);
    g_autofree char *hint = hint_about_nameless(profile);
    set_error(error, ERROR_NO_RESULT, "no sample is in a function with a name%s",
              *hint ? hint : "; install the binaries' debug symbols, or build without stripping them");
    return NULL;
}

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
    g_autoptr(GArray) ranked = rank_only(profile, BY_SYMBOL, by_symbol);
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
    g_autoptr(GArray) binaries = rank(profile, BY_BINARY);
    if (dso)
        keep_binaries_of(profile, dso, binaries);
    g_autoptr(GArray) functions = search_symbols(binaries, name, jobs);
    if (!functions->len) {
        if (error) /* it spells out every name of every binary */
            explain_no_match(profile, binaries, &matcher, style, error);
        return NULL;
    }
    add_self_costs(profile, functions);
    g_array_sort(functions, compare_candidates);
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
    g_array_sort(hosts, compare_candidates);
    return g_steal_pointer(&hosts);
}
