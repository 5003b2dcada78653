#include "annotate/costs.h"

#include "annotate/choice.h"
#include "annotate/tally.h"

#include <stdlib.h>

#define NO_COUNTER UINT32_MAX

/* Where a location is. Each function has a counter, followed by one for each instruction. Those of callees
 * come after all of these. */
typedef struct {
    uint32_t function; /* NO_COUNTER outside the annotated functions */
    uint32_t instruction;
} Place;

enum { CALL_KEY_WORDS = 3 };

/* One callee of one instruction. */
typedef struct {
    uint64_t instruction; /* its counter */
    uint64_t symbol_key, dso_key;
    const Location *callee;
} Call;

typedef struct {
    Annotation *annotation;
    const Profile *profile;
    uint32_t *first_counters; /* by function; one more holds the first callee's */
    Place *places;            /* by location */
    Interner calls;
    Tally tally;
} Charges;

static uint32_t first_call_counter(const Charges *charges)
{
    return charges->first_counters[charges->annotation->function_count];
}

static Place place_within(const AnnotatedFunction *function, uint32_t counter, const Location *location)
{
    const Instruction *first = function->code->instructions;
    const Instruction *instruction = disassembly_find(function->code, location->address);
    if (!instruction || location->flags & LOCATION_UNPLACED)
        return (Place){counter, NO_COUNTER};
    return (Place){counter, counter + 1 + (uint32_t)(instruction - first)};
}

static void place_locations(Charges *charges)
{
    const Annotation *annotation = charges->annotation;
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < annotation->function_count; i++) {
        AnnotatedFunction *function = &annotation->functions[i];
        g_hash_table_insert(by_symbol, (void *)function->symbol, function);
        charges->first_counters[i + 1] = charges->first_counters[i] + 1 + function->code->count;
    }
    for (uint32_t i = 0; i < charges->profile->location_count; i++) {
        const Location *location = &charges->profile->locations[i];
        const AnnotatedFunction *function = g_hash_table_lookup(by_symbol, location->symbol);
        charges->places[i] =
            function
                ? place_within(function, charges->first_counters[function - annotation->functions], location)
                : (Place){NO_COUNTER, NO_COUNTER};
    }
}

static uint32_t enter_callee(Charges *charges, uint32_t path, const Place *caller, const Location *callee)
{
    path = tally_extend(&charges->tally, path, caller->function);
    if (caller->instruction == NO_COUNTER)
        return path;
    const uint32_t instruction = caller->instruction;
    const uint64_t key[CALL_KEY_WORDS] = {instruction, (uintptr_t)callee->symbol,
                                          (uintptr_t)callee->object->name};
    const uint32_t call = intern(&charges->calls, key, CALL_KEY_WORDS);
    ((Call *)interner_record(&charges->calls, call))->callee = callee;
    path = tally_extend(&charges->tally, path, instruction);
    return tally_extend(&charges->tally, path, first_call_counter(charges) + call);
}

/* For each node, the path through its callers. */
static uint32_t *trace_callers(Charges *charges)
{
    const Profile *profile = charges->profile;
    uint32_t *paths = g_new0(uint32_t, profile->node_count);
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode *node = &profile->nodes[i];
        if (node->caller == NO_STACK)
            continue;
        const Place *caller = &charges->places[profile->nodes[node->caller].location];
        paths[i] = paths[node->caller];
        if (caller->function != NO_COUNTER)
            paths[i] = enter_callee(charges, paths[i], caller, &profile->locations[node->location]);
    }
    return paths;
}

static void charge_rows(Charges *charges)
{
    const Profile *profile = charges->profile;
    g_autofree uint32_t *paths = trace_callers(charges);
    Cost *self = g_new0(Cost, (size_t)first_call_counter(charges) * profile->event_count);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        const uint32_t event = (uint32_t)profile_column(profile, row->context, COLUMN_EVENT);
        const Place *place = &charges->places[profile->nodes[row->stack].location];
        const uint32_t counters[] = {place->function, place->instruction};
        uint32_t path = paths[row->stack];
        for (size_t i = 0; i < G_N_ELEMENTS(counters) && counters[i] != NO_COUNTER; i++) {
            cost_add(&self[(size_t)counters[i] * profile->event_count + event], row->cost);
            path = tally_extend(&charges->tally, path, counters[i]);
        }
        tally_add(&charges->tally, path, event, row->cost);
    }
    charges->annotation->self_costs = self;
    charges->annotation->inclusive_costs =
        tally_finish(&charges->tally, first_call_counter(charges) + charges->calls.count);
}

static const char *keep_name(Annotation *annotation, const Symbol *symbol, NameStyle style)
{
    if (!symbol)
        return "[unknown]";
    g_autoptr(GString) name = g_string_new(NULL);
    demangle_append(name, symbol->name, style);
    return g_string_chunk_insert_const(annotation->names, name->str);
}

typedef struct {
    uint32_t instruction;
    double heat;
    Callee callee;
} RankedCall;

static int compare_calls(const void *left, const void *right)
{
    const RankedCall *a = left, *b = right;
    if (a->instruction != b->instruction)
        return a->instruction < b->instruction ? -1 : 1;
    int order = compare_heat(a->heat, b->heat);
    if (!order)
        order = strcmp(a->callee.name, b->callee.name);
    if (!order)
        order = strcmp(a->callee.dso, b->callee.dso);
    if (order || !a->callee.symbol || !b->callee.symbol)
        return order;
    return (a->callee.symbol->start > b->callee.symbol->start) -
           (a->callee.symbol->start < b->callee.symbol->start);
}

/* Returns RankedCalls by instruction, then hottest first. */
static GArray *rank_calls(const Charges *charges, NameStyle style)
{
    const Profile *profile = charges->profile;
    GArray *ranked = g_array_new(FALSE, FALSE, sizeof(RankedCall));
    for (uint32_t id = 0; id < charges->calls.count; id++) {
        const Call *call = interner_record(&charges->calls, id);
        const Symbol *symbol = call->callee->symbol;
        const Cost *costs = charges->annotation->inclusive_costs +
                            (size_t)(first_call_counter(charges) + id) * profile->event_count;
        const RankedCall entry = {
            (uint32_t)call->instruction,
            heat_of(profile, costs),
            {symbol, keep_name(charges->annotation, symbol, style), call->callee->object->name, costs}};
        g_array_append_val(ranked, entry);
    }
    g_array_sort(ranked, compare_calls);
    return ranked;
}

static void hand_out_costs(const Charges *charges, NameStyle style)
{
    Annotation *annotation = charges->annotation;
    const size_t events = charges->profile->event_count;
    g_autoptr(GArray) calls = rank_calls(charges, style);
    annotation->callees = g_new(Callee, calls->len + 1);
    guint next = 0;
    for (uint32_t i = 0; i < annotation->function_count; i++) {
        AnnotatedFunction *function = &annotation->functions[i];
        uint32_t counter = charges->first_counters[i];
        function->name = keep_name(annotation, function->symbol, style);
        function->self = annotation->self_costs + counter * events;
        function->inclusive = annotation->inclusive_costs + counter * events;
        function->costs = g_new(InstructionCosts, function->code->count);
        for (uint32_t j = 0; j < function->code->count; j++) {
            const guint first = next;
            counter++;
            for (; next < calls->len && g_array_index(calls, RankedCall, next).instruction == counter; next++)
                annotation->callees[next] = g_array_index(calls, RankedCall, next).callee;
            function->costs[j] = (InstructionCosts){annotation->self_costs + counter * events,
                                                    annotation->inclusive_costs + counter * events,
                                                    annotation->callees + first, next - first};
        }
    }
}

void annotation_add_costs(Annotation *annotation, NameStyle style)
{
    const Profile *profile = annotation->profile;
    g_autofree uint32_t *first_counters = g_new0(uint32_t, annotation->function_count + 1);
    g_autofree Place *places = g_new0(Place, profile->location_count);
    Charges charges = {annotation,
                       profile,
                       first_counters,
                       places,
                       interner_new(CALL_KEY_WORDS, sizeof(Call) - CALL_KEY_WORDS * sizeof(uint64_t)),
                       tally_new(profile->event_count)};
    place_locations(&charges);
    charge_rows(&charges);
    hand_out_costs(&charges, style);
    interner_clear(&charges.calls);
    tally_clear(&charges.tally);
}
