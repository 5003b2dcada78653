#include "annotate/costs.h"

#include "annotate/choice.h"
#include "annotate/subject.h"
#include "annotate/tally.h"
#include "base/interner.h"

/* Whatever a location's cost goes to has a counter. NO_COUNTER stays at zero, for all that has no cost. */
typedef struct {
    uint32_t first, count; /* its charges */
    AnnotatedInstruction *instruction;
} Place;

enum { CALL_KEY_WORDS = 3 };

/* One callee of one instruction. Their counters come after all others. */
typedef struct {
    uint64_t instruction_key, symbol_key, dso_key;
    AnnotatedInstruction *instruction;
    const Location *callee;
} Call;

typedef struct {
    Annotation *annotation;
    const Profile *profile;
    uint32_t counter_count;
    GArray *charges;     /* of counters */
    GByteArray *is_self; /* for each, whether it gets self cost too */
    Place *places;       /* by location */
    Interner calls;
    Tally tally;
} Ledger;

static void charge(Ledger *ledger, Place *place, Costs *costs, bool is_self)
{
    if (!costs->counter)
        costs->counter = ledger->counter_count++;
    for (uint32_t i = place->first; i < place->first + place->count; i++)
        if (g_array_index(ledger->charges, uint32_t, i) == costs->counter)
            return;
    g_array_append_val(ledger->charges, costs->counter);
    g_byte_array_append(ledger->is_self, &(uint8_t){is_self}, 1);
    place->count++;
}

static void charge_line(Ledger *ledger, Place *place, Subject *subject, const SourceFrame *frame,
                        bool is_innermost)
{
    AnnotatedLine *line = subject_line(subject, frame);
    if (!line)
        return;
    charge(ledger, place, &line->costs, is_innermost);
    charge(ledger, place, &subject->costs, is_innermost);
    const AnnotatedFile *file = subject_file(subject, frame->file);
    for (uint32_t i = 0; i < file->source->region_count; i++)
        if (file->source->regions[i].first_line <= frame->line &&
            frame->line <= file->source->regions[i].last_line)
            charge(ledger, place, &file->regions[i], is_innermost);
}

static void place_site(Ledger *ledger, const Site *site)
{
    const Location *location = &ledger->profile->locations[site->location];
    Subject *subject = &ledger->annotation->subjects[site->subject];
    Place *place = &ledger->places[site->location];
    if (!place->count)
        place->first = ledger->charges->len;
    if (subject->symbol)
        charge(ledger, place, &subject->costs, true);
    if (location->flags & LOCATION_UNPLACED) {
        charge(ledger, place, &subject->costs, false);
        charge(ledger, place, &subject->unplaced, false);
        return;
    }
    place->instruction = subject_instruction_at(subject, location->address);
    if (place->instruction)
        charge(ledger, place, &place->instruction->costs, true);
    for (uint32_t i = 0; i < site->source.count; i++)
        charge_line(ledger, place, subject, &site->source.frames[i], i == 0);
}

static uint32_t counter_of_call(Ledger *ledger, AnnotatedInstruction *instruction, const Location *callee)
{
    const uint64_t key[] = {instruction->costs.counter, (uintptr_t)callee->symbol,
                            (uintptr_t)callee->object->name};
    const uint32_t id = intern(&ledger->calls, key, CALL_KEY_WORDS);
    Call *call = interner_record(&ledger->calls, id);
    call->instruction = instruction;
    call->callee = callee;
    return ledger->counter_count + id;
}

static void charge_rows(Ledger *ledger)
{
    const Profile *profile = ledger->profile;
    g_autofree uint32_t *paths = g_new0(uint32_t, profile->node_count + 1);
    /* Most nodes have nothing to do with the subject. Unlike the places, this fits in the cache. */
    g_autofree bool *is_charged = g_new0(bool, profile->location_count);
    for (uint32_t i = 0; i < profile->location_count; i++)
        is_charged[i] = ledger->places[i].count;
    for (uint32_t i = 0; i < profile->node_count; i++) {
        const StackNode node = profile->nodes[i];
        uint32_t path = node.caller == NO_STACK ? EMPTY_PATH : paths[node.caller];
        if (path == EMPTY_PATH && !is_charged[node.location])
            continue;
        AnnotatedInstruction *call =
            path == EMPTY_PATH ? NULL : ledger->places[profile->nodes[node.caller].location].instruction;
        const Place place = is_charged[node.location] ? ledger->places[node.location] : (Place){0};
        const TallyStep step = {place.first, place.count,
                                call ? counter_of_call(ledger, call, &profile->locations[node.location])
                                     : NO_COUNTER};
        paths[i] = step.count || call ? tally_extend(&ledger->tally, path, step) : path;
    }

    Cost *self = g_new0(Cost, (size_t)ledger->counter_count * profile->event_count);
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        if (paths[row->stack] == EMPTY_PATH)
            continue;
        const uint32_t event = (uint32_t)profile_column(profile, row->context, COLUMN_EVENT);
        const Place *place = &ledger->places[profile->nodes[row->stack].location];
        for (uint32_t i = place->first; i < place->first + place->count; i++)
            if (ledger->is_self->data[i])
                cost_add(
                    &self[(size_t)g_array_index(ledger->charges, uint32_t, i) * profile->event_count + event],
                    row->cost);
        tally_add(&ledger->tally, paths[row->stack], event, row->cost);
    }
    ledger->annotation->self_costs = self;
    ledger->annotation->inclusive_costs =
        tally_finish(&ledger->tally, ledger->counter_count + ledger->calls.count);
}

typedef struct {
    AnnotatedInstruction *instruction;
    double heat;
    Callee callee;
} RankedCall;

static int compare_calls(const void *left, const void *right)
{
    const RankedCall *a = left, *b = right;
    if (a->instruction != b->instruction)
        return a->instruction->costs.counter < b->instruction->costs.counter ? -1 : 1;
    int order = compare_heat(a->heat, b->heat);
    if (!order)
        order = strcmp(a->callee.name, b->callee.name);
    if (!order)
        order = strcmp(a->callee.object->name, b->callee.object->name);
    if (order || !a->callee.symbol || !b->callee.symbol)
        return order;
    return (a->callee.symbol->start > b->callee.symbol->start) -
           (a->callee.symbol->start < b->callee.symbol->start);
}

static void hand_out_callees(const Ledger *ledger, NameStyle style)
{
    Annotation *annotation = ledger->annotation;
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GArray) ranked = g_array_new(FALSE, FALSE, sizeof(RankedCall));
    for (uint32_t id = 0; id < ledger->calls.count; id++) {
        const Call *call = interner_record(&ledger->calls, id);
        const Symbol *symbol = call->callee->symbol;
        const Cost *costs =
            annotation->inclusive_costs + (size_t)(ledger->counter_count + id) * ledger->profile->event_count;
        demangle_append(g_string_truncate(name, 0), symbol ? symbol->name : "[unknown]", style);
        const RankedCall entry = {
            call->instruction,
            heat_of(ledger->profile, costs),
            {call->callee->object, symbol, g_string_chunk_insert_const(annotation->names, name->str), costs}};
        /* A filter may have left the call without samples. */
        if (has_samples(ledger->profile, costs))
            g_array_append_val(ranked, entry);
    }
    g_array_sort(ranked, compare_calls);
    annotation->callees = g_new(Callee, ranked->len + 1);
    for (uint32_t i = 0; i < ranked->len; i++) {
        const RankedCall *call = &g_array_index(ranked, RankedCall, i);
        annotation->callees[i] = call->callee;
        if (!call->instruction->callee_count++)
            call->instruction->callees = &annotation->callees[i];
    }
}

static void hand_out(const Annotation *annotation, Costs *costs)
{
    const size_t first = (size_t)costs->counter * annotation->profile->event_count;
    costs->self = annotation->self_costs + first;
    costs->inclusive = annotation->inclusive_costs + first;
}

static void find_hottest_instructions(const Profile *profile, Subject *subject)
{
    for (uint32_t i = 0; i < subject->instruction_count; i++) {
        const AnnotatedInstruction *instruction = &subject->instructions[i];
        if (i && instruction->source.frames == instruction[-1].source.frames && !instruction->costs.counter &&
            !instruction_calls(instruction))
            continue; /* it changes nothing on the lines of the last */
        for (uint32_t level = 0; level < instruction->source.count; level++) {
            AnnotatedLine *line = subject_line(subject, &instruction->source.frames[level]);
            if (line)
                line->has_calls |= instruction_calls(instruction);
            if (line &&
                (line->hottest_instruction == NO_INDEX ||
                 heat_of(profile, instruction->costs.inclusive) >
                     heat_of(profile, subject->instructions[line->hottest_instruction].costs.inclusive)))
                line->hottest_instruction = i;
        }
    }
}

static void hand_out_costs(const Annotation *annotation, Subject *subject)
{
    hand_out(annotation, &subject->costs);
    hand_out(annotation, &subject->unplaced);
    for (uint32_t i = 0; i < subject->instruction_count; i++)
        hand_out(annotation, &subject->instructions[i].costs);
    for (uint32_t i = 0; i < subject->line_count; i++)
        hand_out(annotation, &subject->lines[i].costs);
    for (const AnnotatedFile *file = subject->files; file < subject->files + subject->file_count; file++)
        for (uint32_t i = 0; i < file->source->region_count; i++)
            hand_out(annotation, &file->regions[i]);
    find_hottest_instructions(annotation->profile, subject);
}

void annotation_add_costs(Annotation *annotation, const GArray *sites, NameStyle style)
{
    const Profile *profile = annotation->profile;
    g_autoptr(GArray) charges = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GByteArray) is_self = g_byte_array_new();
    g_autofree Place *places = g_new0(Place, profile->location_count);
    Ledger ledger = {annotation,
                     profile,
                     1,
                     charges,
                     is_self,
                     places,
                     .calls = interner_new(CALL_KEY_WORDS, sizeof(Call) - CALL_KEY_WORDS * sizeof(uint64_t))};
    for (size_t i = 0; i < sites->len; i++)
        place_site(&ledger, &g_array_index(sites, Site, i));
    ledger.tally = tally_new((const uint32_t *)(void *)charges->data, profile->event_count);
    charge_rows(&ledger);
    hand_out_callees(&ledger, style);
    for (uint32_t i = 0; i < annotation->subject_count; i++)
        hand_out_costs(annotation, &annotation->subjects[i]);
    interner_clear(&ledger.calls);
    tally_clear(&ledger.tally);
}
