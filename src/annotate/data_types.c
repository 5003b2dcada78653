#include "annotate/data_types.h"

#include "annotate/choice.h"
#include "annotate/type_advice.h"
#include "annotate/type_choice.h"
#include "base/interner.h"
#include "base/sort.h"
#include "perfdata/topology.h"
#include "query/sample_accesses.h"

#define MEMORY_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC)

typedef struct {
    TypeProfile *result;
    const Profile *profile;
    Access *accesses;      /* by row */
    GHashTable *functions; /* the Symbols whose samples count; NULL if all do */
    Interner types;        /* (id, object), parallel to the result's */
    Interner hits;         /* of HitRecord */
    Interner lines;        /* of WrittenLine */
    GHashTable *unknown;   /* samples, by SharedObject */
    uint64_t resolved;
} Tally;

enum { HIT_WORDS = 5, LINE_WORDS = 2 };

typedef struct {
    uint64_t key[HIT_WORDS];
    uint32_t index_plus_one; /* among its type's hits */
} HitRecord;

void type_profile_add_needs(const Recording *recording, LoadNeeds *needs)
{
    if (needs->stacks)
        needs->columns |= COLUMN_BIT(COLUMN_CODE);
    if (event_list_fields(&recording->header.events) & MEMORY_FIELDS)
        needs->columns |= DATA_ADDRESS_COLUMNS | COLUMN_BIT(COLUMN_CODE) | COLUMN_BIT(COLUMN_PID) |
                          COLUMN_BIT(COLUMN_TID) | COLUMN_BIT(COLUMN_DATA_SOURCE) |
                          COLUMN_BIT(COLUMN_WEIGHT1);
}

/* Timers record these fields too if asked, but leave them empty. What the processor says of a sample goes
 * before what the instruction may do. */
static MemoryFigures figures_of(const Tally *tally, const ProfileRow *row)
{
    const Profile *profile = tally->profile;
    if (!profile_has_column(profile, COLUMN_DATA_SOURCE))
        return (MemoryFigures){0};
    const Access *access = &tally->accesses[row - profile->rows];
    const uint64_t source = profile_column(profile, row->context, COLUMN_DATA_SOURCE) >> PERF_MEM_OP_SHIFT,
                   weight = profile_column(profile, row->context, COLUMN_WEIGHT1), count = row->cost.samples;
    const bool is_told = source & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE);
    if (!is_told && !profile_column(profile, row->context, COLUMN_DATA_ADDRESS))
        return (MemoryFigures){0};
    return (MemoryFigures){.loads = (is_told ? source & PERF_MEM_OP_LOAD : access->is_load) ? count : 0,
                           .stores = (is_told ? source & PERF_MEM_OP_STORE : access->is_store) ? count : 0,
                           .weighed = weight ? count : 0,
                           .latency = weight * count};
}

/* NULL unless the row's samples are stores with an address. */
static WrittenLine *line_written_by(Tally *tally, const ProfileRow *row)
{
    const Profile *profile = tally->profile;
    if (!figures_of(tally, row).stores)
        return NULL;
    const uint64_t address = profile_column(profile, row->context, COLUMN_DATA_ADDRESS);
    const uint64_t key[LINE_WORDS] = {address & -(uint64_t)tally->result->line_size,
                                      address >> 63 ? 0 : profile_column(profile, row->context, COLUMN_PID)};
    return address ? intern_record(&tally->lines, key, LINE_WORDS) : NULL;
}

static void count_writers(Tally *tally)
{
    const Profile *profile = tally->profile;
    g_auto(Interner) seen = interner_new(3, 0);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        WrittenLine *line = line_written_by(tally, row);
        if (!line)
            continue;
        const uint64_t key[] = {line->address, line->pid, profile_column(profile, row->context, COLUMN_TID)};
        const uint32_t known = seen.count;
        line->writers += intern(&seen, key, G_N_ELEMENTS(key)) == known;
    }
}

static void add_hit(Tally *tally, const ProfileRow *row, TypeHit hit)
{
    TypeProfile *result = tally->result;
    const uint32_t index = intern(&tally->types, (uint64_t[]){hit.access.type->id, hit.code->object->id}, 2);
    if (index == result->types->len) {
        const SampledType added = {hit.access.type, hit.code->object,
                                   g_new0(Cost, tally->profile->event_count),
                                   .hits = g_array_new(FALSE, FALSE, sizeof(TypeHit))};
        g_array_append_val(result->types, added);
    }
    SampledType *type = &g_array_index(result->types, SampledType, index);
    MemoryFigures memory = figures_of(tally, row);
    const WrittenLine *line = line_written_by(tally, row);
    if (line && line->writers > 1) {
        hit.shared_line = *line;
        memory.shared = memory.stores;
    }
    const uint64_t key[HIT_WORDS] = {pack_pair(index, hit.event), (uintptr_t)hit.code,
                                     hit.access.offset << 1 | hit.access.is_indexed, hit.shared_line.address,
                                     hit.shared_line.pid};
    HitRecord *record = intern_record(&tally->hits, key, HIT_WORDS);
    if (!record->index_plus_one)
        record->index_plus_one = g_array_append_val(type->hits, hit)->len;
    TypeHit *sum = &g_array_index(type->hits, TypeHit, record->index_plus_one - 1);
    cost_add(&sum->cost, row->cost);
    memory_figures_add(&sum->memory, &memory);
    cost_add(&type->costs[hit.event], row->cost);
    result->has_memory |= memory.loads || memory.stores;
    result->has_latency |= memory.weighed > 0;
    result->has_sharing |= memory.shared > 0;
}

static void add_row(Tally *tally, const ProfileRow *row)
{
    const Profile *profile = tally->profile;
    const TypeHit hit = {tally->accesses[row - profile->rows],
                         &profile->locations[sampled_location(profile, row)],
                         .event = (uint32_t)profile_column(profile, row->context, COLUMN_EVENT)};
    if (tally->functions && !g_hash_table_contains(tally->functions, hit.code->symbol))
        return;
    cost_add(&tally->result->outcomes[hit.access.status][hit.event], row->cost);
    if (hit.access.type) {
        add_hit(tally, row, hit);
        tally->resolved += row->cost.samples;
    } else if (hit.access.status >= ACCESS_NO_CODE) {
        count_for_object(tally->unknown, hit.code->object, row->cost.samples);
    }
}

static bool choose_functions(Tally *tally, const TypeQuery *query, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GArray) named =
        functions_named(tally->profile, query->function, NULL, query->names, query->jobs, &fault);
    tally->functions = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; named && i < named->len; i++)
        g_hash_table_add(tally->functions, (void *)g_array_index(named, Candidate, i).symbol);
    return named ||
           fail(error, "%s%s", fault->message, query->type ? "" : " (for a type, write --data-type=TYPE)");
}

typedef struct {
    const Profile *profile;
    const uint32_t *events;
    uint32_t event_count;
} Ranking;

/* The sum of its shares, so that no event's unit dominates. */
static double share_of(const Ranking *ranking, const SampledType *type)
{
    double sum = 0;
    for (const uint32_t *event = ranking->events; event < ranking->events + ranking->event_count; event++)
        sum += (double)type->costs[*event].period /
               (double)MAX(ranking->profile->events[*event].total.period, 1);
    return sum;
}

static int compare_types(const void *left, const void *right, void *ranking)
{
    const SampledType *a = left, *b = right;
    int order = compare_heat(share_of(ranking, a), share_of(ranking, b));
    order = order ? order : strcmp(a->type->name, b->type->name);
    order = order ? order : g_strcmp0(a->object->path, b->object->path);
    return order ? order : compare_numbers(a->type->id, b->type->id);
}

static int compare_type_pointers(const void *left, const void *right, void *ranking)
{
    return compare_types(*(void *const *)left, *(void *const *)right, ranking);
}

GPtrArray *types_by_heat(const TypeProfile *types, const uint32_t *events, uint32_t event_count)
{
    GPtrArray *order = g_ptr_array_new();
    for (size_t i = 0; i < types->types->len; i++) {
        SampledType *type = &g_array_index(types->types, SampledType, i);
        uint64_t samples = 0;
        for (uint32_t event = 0; event < event_count; event++)
            samples += type->costs[events[event]].samples;
        if (samples)
            g_ptr_array_add(order, type);
    }
    g_ptr_array_sort_with_data(order, compare_type_pointers, &(Ranking){types->profile, events, event_count});
    return order;
}

static void rank_types(TypeProfile *result, double percent_limit)
{
    GArray *types = result->types;
    Ranking ranking = {result->profile, (void *)result->events->data, result->events->len};
    g_array_sort_with_data(types, compare_types, &ranking);
    while (types->len > 1 &&
           100 * share_of(&ranking, &g_array_index(types, SampledType, types->len - 1)) < percent_limit)
        g_array_remove_index(types, types->len - 1);
}

static void sampled_type_clear(void *element)
{
    SampledType *type = element;
    g_free(type->costs);
    g_array_unref(type->hits);
}

static TypeProfile *empty_profile(const Selection *selection, bool skips_empty)
{
    const Profile *profile = &selection->profile;
    const Header *header = &profile->recording->header;
    TypeProfile *types = g_new(TypeProfile, 1);
    *types = (TypeProfile){profile,
                           selection->bases,
                           g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                           g_array_new(FALSE, FALSE, sizeof(SampledType)),
                           .line_size = topology_cache_line_size(header),
                           .warnings = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(types->types, sampled_type_clear);
    for (size_t status = 0; status < ACCESS_STATUSES; status++)
        types->outcomes[status] = g_new0(Cost, profile->event_count);
    for (uint32_t index = 0; index < profile->event_count; index++) {
        const Event *event = event_at(&header->events, index);
        const bool is_dummy = event->type == PERF_TYPE_SOFTWARE && event->config == PERF_COUNT_SW_DUMMY;
        if (profile->events[index].total.samples || !(is_dummy || skips_empty))
            g_array_append_val(types->events, index);
    }
    return types;
}

static void tally_clear(Tally *tally)
{
    g_free(tally->accesses);
    g_clear_pointer(&tally->functions, g_hash_table_unref);
    g_hash_table_unref(tally->unknown);
    interner_clear(&tally->types);
    interner_clear(&tally->hits);
    interner_clear(&tally->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tally, tally_clear)

TypeProfile *type_profile_new(const Selection *selection, const TypeQuery *query, GError **error)
{
    const Profile *profile = &selection->profile;
    g_autoptr(TypeProfile) result = empty_profile(selection, query->skips_empty);
    g_auto(Tally) tally = {result,
                           profile,
                           .types = interner_new(2, 0),
                           .hits = interner_new(HIT_WORDS, sizeof(uint64_t)),
                           .lines = interner_new(LINE_WORDS, sizeof(uint64_t)),
                           .unknown = g_hash_table_new(NULL, NULL)};
    if (query->function && !choose_functions(&tally, query, error))
        return NULL;
    tally.accesses = sample_accesses_find(profile, query->jobs, &query->progress);
    count_writers(&tally);
    for (uint32_t row = 0; row < profile->row_count; row++)
        if (!selection_has_no_row(selection, profile->nodes[profile->rows[row].stack].location))
            add_row(&tally, &profile->rows[row]);

    advise_on_unknown_types(tally.unknown, tally.resolved, result->warnings);
    if (!result->types->len && !query->may_be_empty) {
        fail(error, "no sample has a known data type; %s",
             result->warnings->len ? (char *)result->warnings->pdata[0] : "--type-stat gives the reasons");
        return NULL;
    }
    if (query->type && !types_keep_named(result, query->type, error))
        return NULL;
    advise_on_skid(profile, result->warnings);
    rank_types(result, query->type ? 0 : query->percent_limit);
    return g_steal_pointer(&result);
}

void type_profile_free(TypeProfile *types)
{
    if (!types)
        return;
    for (size_t status = 0; status < ACCESS_STATUSES; status++)
        g_free(types->outcomes[status]);
    g_array_unref(types->events);
    g_array_unref(types->types);
    g_ptr_array_unref(types->warnings);
    g_free(types);
}
