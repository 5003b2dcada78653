#include "annotate/navigation.h"

#include "annotate/choice.h"

ListingPlace instruction_place(const AnnotatedInstruction *instruction)
{
    ListingPlace place = {ROW_INSTRUCTION, instruction->code->address, 0, NULL};
    for (uint32_t i = 0; !place.line && i < instruction->source.count; i++) {
        const SourceFrame *frame = &instruction->source.frames[i];
        place.line = frame->file && frame->line ? listing_line_key(frame->file, frame->line) : 0;
    }
    return place;
}

static ListingPlace place_of(const ListingRow *row)
{
    const ListingRow *first = row->kind == ROW_FOLD ? row->held : row;
    ListingPlace place =
        first->instruction ? instruction_place(first->instruction) : (ListingPlace){.address = NO_ADDRESS};
    place.kind = row->kind;
    place.line = first->file ? listing_line_key(first->file->path, first->number) : place.line;
    place.callee = row->callee ? row->callee->symbol : NULL;
    return place;
}

ListingPlace listing_place(const Listing *listing, uint32_t index)
{
    ListingPlace place = place_of(&listing->rows[index]);
    /* A line without code stands for the next that has some. */
    for (uint32_t i = index; place.kind == ROW_LINE && place.address == NO_ADDRESS && i < listing->count; i++)
        place.address = place_of(&listing->rows[i]).address;
    return place;
}

typedef enum { UNLIKE, SAME_LINE, SAME_INSTRUCTION, SAME_ROW } Likeness;

static Likeness likeness(const ListingRow *row, ListingPlace wanted)
{
    const ListingPlace place = place_of(row);
    const bool same_address = place.address == wanted.address, same_line = place.line == wanted.line;
    if (place.kind == wanted.kind && same_address && same_line && place.callee == wanted.callee)
        return SAME_ROW;
    if (place.kind == ROW_INSTRUCTION && same_address)
        return SAME_INSTRUCTION;
    return place.kind == ROW_LINE && same_line ? SAME_LINE : UNLIKE;
}

uint32_t listing_find(const Listing *listing, ListingPlace place, const ListingRow **folded)
{
    uint32_t found = NO_INDEX;
    Likeness best = UNLIKE;
    *folded = NULL;
    for (uint32_t i = 0; i < listing->count && best != SAME_ROW; i++) {
        const ListingRow *outer = &listing->rows[i];
        for (uint32_t j = 0; j <= outer->held_count; j++) {
            const ListingRow *held = j ? &outer->held[j - 1] : NULL;
            const Likeness like = likeness(held ? held : outer, place);
            if (like > best) {
                best = like;
                found = i;
                *folded = place.kind == ROW_FOLD ? NULL : held;
            }
        }
    }
    return found;
}

static int compare_rows_by_heat(const void *left, const void *right, void *context)
{
    const Listing *listing = context;
    return compare_heat(listing_heat(listing, &listing->rows[*(const uint32_t *)left]),
                        listing_heat(listing, &listing->rows[*(const uint32_t *)right]));
}

GArray *listing_hot_rows(const Listing *listing)
{
    GArray *hot = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < listing->count; i++)
        if (listing->rows[i].kind == listing_counted_kind(listing) &&
            listing_is_hot(listing, &listing->rows[i]))
            g_array_append_val(hot, i);
    g_array_sort_with_data(hot, compare_rows_by_heat, (void *)listing);
    return hot;
}

uint32_t listing_hottest_row(const Listing *listing, const char *inlined)
{
    g_autoptr(GArray) hot = listing_hot_rows(listing);
    for (size_t i = 0; inlined && i < hot->len; i++) {
        const AnnotatedInstruction *instruction = listing->rows[g_array_index(hot, uint32_t, i)].instruction;
        for (uint32_t depth = 0; instruction && depth < instruction->source.count; depth++)
            if (g_strcmp0(instruction->source.frames[depth].function, inlined) == 0)
                return g_array_index(hot, uint32_t, i);
    }
    return hot->len ? g_array_index(hot, uint32_t, 0) : 0;
}

static void add_destinations(GArray *to, const Subject *subject, const AnnotatedInstruction *from)
{
    const Instruction *code = from->code;
    const Symbol *named = code->decoded.target_kind == TARGET_CODE && from->jump_target == NO_INDEX
                              ? code->target_symbol
                              : NULL;
    /* A stub only passes the call on, and the samples tell where to. */
    const bool is_stub = named && g_str_has_suffix(named->name, "@plt") && from->callee_count;
    bool is_listed = false;
    for (const Callee *callee = from->callees; callee && callee < from->callees + from->callee_count;
         callee++) {
        const bool is_named = named && callee->symbol == named;
        is_listed |= is_named;
        const Destination reached = {callee->object, callee->symbol, callee->inclusive, from,
                                     is_named && !is_stub};
        g_array_append_val(to, reached);
    }
    if (named && !is_listed)
        g_array_append_vals(to, &(Destination){subject->object, named, NULL, from, !is_stub}, 1);
}

static int compare_destinations(const void *left, const void *right, void *profile)
{
    const Destination *a = left, *b = right;
    return compare_heat(a->inclusive ? heat_of(profile, a->inclusive) : 0,
                        b->inclusive ? heat_of(profile, b->inclusive) : 0);
}

static bool is_on_line(const AnnotatedInstruction *instruction, const ListingRow *row)
{
    for (uint32_t i = 0; i < instruction->source.count; i++)
        if (instruction->source.frames[i].file == row->file->path &&
            instruction->source.frames[i].line == row->number)
            return true;
    return false;
}

GArray *listing_destinations(const Listing *listing, const ListingRow *row)
{
    const Subject *subject = listing->subject;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Destination));
    if (row && row->kind == ROW_CALLEE) {
        const Callee *callee = row->callee;
        return g_array_append_vals(
            found, &(Destination){callee->object, callee->symbol, callee->inclusive, row->instruction, true},
            1);
    }
    for (uint32_t i = 0; i < subject->instruction_count; i++) {
        const AnnotatedInstruction *instruction = &subject->instructions[i];
        if (!row || (row->kind == ROW_INSTRUCTION && row->instruction == instruction) ||
            (row->kind == ROW_LINE && is_on_line(instruction, row)))
            add_destinations(found, subject, instruction);
    }
    g_array_sort_with_data(found, compare_destinations, (void *)listing->annotation->profile);
    return found;
}

bool listing_hottest_call(const Listing *listing, Destination *hottest)
{
    g_autoptr(GArray) all = listing_destinations(listing, NULL);
    for (size_t i = 0; i < all->len; i++) {
        *hottest = g_array_index(all, Destination, i);
        if (hottest->inclusive && hottest->symbol && hottest->symbol != listing->subject->symbol)
            return true;
    }
    return false;
}
