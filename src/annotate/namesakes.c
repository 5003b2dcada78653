#include "annotate/namesakes.h"

#include "annotate/choice.h"
#include "base/error.h"
#include "code/cold_parts.h"

bool chain_inlines(SourceChain chain, const char *function)
{
    for (uint32_t depth = 0; depth < chain.count; depth++)
        if (g_strcmp0(chain.frames[depth].function, function) == 0)
            return true;
    return false;
}

/* A cold part stands for its function. */
static void add_candidates(GArray *found, const GArray *candidates, const AnnotationQuery *query,
                           const char *dso, bool are_hosts)
{
    g_autoptr(ColdParts) cold = cold_parts_new(&query->code);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < found->len; i++)
        g_hash_table_add(taken, (void *)g_array_index(found, Namesake, i).symbol);
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (dso && !g_str_equal(candidate->object->name, dso))
            continue;
        const Symbol *symbol = candidate->symbol;
        if (strstr(symbol->name, ".cold")) /* spares a look through the whole binary */
            symbol = cold_parts_owner(cold, candidate->object->binary, symbol);
        if (g_hash_table_add(taken, (void *)symbol))
            g_array_append_vals(found, &(Namesake){candidate->object, symbol, .is_host = are_hosts}, 1);
    }
}

/* For each location, one event's period of the stacks that pass through it, once for each time that they do.
 */
static uint64_t *periods_of_locations(const Profile *profile, uint32_t event)
{
    g_autofree uint64_t *beneath = g_new0(uint64_t, profile->node_count + 1);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        if (profile_column(profile, row->context, COLUMN_EVENT) == event)
            beneath[row->stack] += row->cost.period;
    uint64_t *periods = g_new0(uint64_t, profile->location_count + 1);
    for (uint32_t i = profile->node_count; i-- > 0;) {
        periods[profile->nodes[i].location] += beneath[i];
        if (profile->nodes[i].caller != NO_STACK)
            beneath[profile->nodes[i].caller] += beneath[i];
    }
    return periods;
}

static void weigh(GArray *found, const Profile *profile, uint32_t event, const AnnotationQuery *query)
{
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    for (Namesake *one = (Namesake *)(void *)found->data; one < &g_array_index(found, Namesake, found->len);
         one++)
        g_hash_table_insert(by_symbol, (void *)one->symbol, one);
    g_autofree uint64_t *periods = periods_of_locations(profile, event);
    for (uint32_t i = 0; i < profile->location_count; i++) {
        const Location *location = &profile->locations[i];
        Namesake *one = g_hash_table_lookup(by_symbol, location->symbol);
        SourceRequest request = {.binary = location->object->binary, .address = location->address};
        if (one && one->is_host)
            sources_find(&request, 1, query->jobs, &query->progress);
        if (one && (!one->is_host || chain_inlines(request.chain, query->name)))
            one->weight += periods[i];
    }
}

static void find_starts(GArray *found, const AnnotationQuery *query)
{
    g_autofree SourceRequest *requests = g_new(SourceRequest, found->len);
    for (guint i = 0; i < found->len; i++) {
        const Namesake *one = &g_array_index(found, Namesake, i);
        requests[i] = (SourceRequest){.binary = one->object->binary, .address = one->symbol->start};
    }
    sources_find(requests, found->len, query->jobs, &query->progress);
    for (guint i = 0; i < found->len; i++)
        if (requests[i].chain.count)
            g_array_index(found, Namesake, i).start = requests[i].chain.frames[requests[i].chain.count - 1];
}

static bool is_meant(const Namesake *one, const char *name)
{
    return one->weight && g_str_equal(one->symbol->name, name);
}

static int compare_namesakes(const void *left, const void *right, void *name)
{
    const Namesake *a = left, *b = right;
    const int order = is_meant(b, name) - is_meant(a, name);
    return order ? order : (a->weight < b->weight) - (a->weight > b->weight);
}

GArray *namesakes_find(const Profile *profile, const AnnotationQuery *query, const char *dso, uint32_t event,
                       GError **error)
{
    g_autoptr(GArray) named =
        functions_named(profile, query->name, dso, query->code.names, query->jobs, NULL);
    g_autoptr(GArray) hosts = functions_inlining(profile, query->name, dso, query->jobs, &query->progress);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Namesake));
    add_candidates(found, named, query, dso, false);
    add_candidates(found, hosts, query, dso, true);
    if (!found->len) {
        g_autoptr(GArray) elsewhere =
            functions_named(profile, query->name, NULL, query->code.names, query->jobs, error);
        if (elsewhere)
            set_error(error, ERROR_NO_RESULT, "no function is named '%s' in %s, but %s has one", query->name,
                      dso, g_array_index(elsewhere, Candidate, 0).object->name);
        return NULL;
    }
    if (found->len > 1)
        weigh(found, profile, event, query);
    g_array_sort_with_data(found, compare_namesakes, (void *)query->name);
    find_starts(found, query);
    return g_steal_pointer(&found);
}
