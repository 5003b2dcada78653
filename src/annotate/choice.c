#include "annotate/choice.h"

#include "annotate/ranking.h"
#include "base/error.h"
#include "base/interner.h"
#include "base/sort.h"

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

/* 0 for a location that belongs to no group. */
static uint64_t group_of(const Location *location, RankedBy grouping)
{
    if (grouping == BY_SYMBOL)
        return (uintptr_t)location->symbol;
    return grouping == NAMELESS_BY_BINARY && location->symbol ? 0 : (uintptr_t)location->object->binary;
}

/* `only` has the symbols that count, or is NULL for all. */
static Interner sum_self_costs(const Profile *profile, RankedBy grouping, GHashTable *only)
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

int candidates_compare(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    int order = compare_heat(a->heat, b->heat);
    if (!order)
        order = g_strcmp0(a->object->path, b->object->path);
    if (order || !a->symbol)
        return order;
    order = compare_numbers(a->symbol->start, b->symbol->start);
    return order ? order : strcmp(a->symbol->name, b->symbol->name);
}

GArray *candidates_rank(const Profile *profile, RankedBy grouping, GHashTable *only)
{
    g_auto(Interner) sums = sum_self_costs(profile, grouping, only);
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (uint32_t id = 0; id < sums.count; id++) {
        const Sum *sum = interner_record(&sums, id);
        const Candidate candidate = {sum->object, sum->symbol, heat_of(profile, sum->costs), true};
        if (sum->key)
            g_array_append_val(ranked, candidate);
    }
    g_array_sort(ranked, candidates_compare);
    return ranked;
}

char *hint_about_nameless(const Profile *profile)
{
    const double notable_heat = 0.01;
    g_autoptr(GArray) binaries = candidates_rank(profile, NAMELESS_BY_BINARY, NULL);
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
    g_autoptr(GArray) functions = candidates_rank(profile, BY_SYMBOL, NULL);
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
