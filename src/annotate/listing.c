#include "annotate/listing.h"

#include "annotate/arrows.h"
#include "annotate/choice.h"
#include "annotate/columns.h"
#include "annotate/subject.h"

#define LEAST_HOT 0.001
#define MUCH_UNPLACED 0.05

/* A fold leaves CONTEXT rows at each end, and is not worth making for fewer than LEAST_FOLDED. */
enum { CONTEXT = 4, LEAST_FOLDED = 8, LONGEST_GAP = 24, LONGEST_INLINED_GAP = 3 };

static void add_row(GArray *rows, ListingRow row)
{
    g_array_append_val(rows, row);
}

static void add_instruction(GArray *rows, const AnnotatedInstruction *instruction)
{
    add_row(rows, (ListingRow){ROW_INSTRUCTION, instruction->costs.self, instruction->costs.inclusive,
                               .instruction = instruction});
    /* A direct call already names its only callee. */
    const Instruction *code = instruction->code;
    if (instruction->callee_count == 1 && code->decoded.target_kind == TARGET_CODE && code->target_symbol &&
        instruction->callees[0].symbol == code->target_symbol)
        return;
    for (uint32_t i = 0; i < instruction->callee_count; i++)
        add_row(rows, (ListingRow){ROW_CALLEE, NULL, instruction->callees[i].inclusive, instruction,
                                   .callee = &instruction->callees[i]});
}

static const SourceFrame *from_outside(SourceChain chain, uint32_t depth)
{
    return &chain.frames[chain.count - 1 - depth];
}

/* Adds the lines by which an instruction's chain differs from the last, and keeps their rows in `open`. A
 * line's cost stands once, on the stretch with its hottest instruction. */
static void add_lines(GArray *rows, const Subject *subject, uint32_t index, SourceChain last, GArray *open)
{
    const AnnotatedInstruction *instruction = &subject->instructions[index];
    const SourceChain chain = instruction->source;
    g_array_set_size(open, chain.count);
    /* Without cost, it is no line's hottest instruction unless it is the first there. */
    const bool is_sampled = instruction->costs.counter;
    bool differs = false;
    for (uint32_t depth = 0; depth < chain.count; depth++) {
        const SourceFrame *frame = from_outside(chain, depth),
                          *before = depth < last.count ? from_outside(last, depth) : NULL;
        const bool enters = differs || !before || before->function != frame->function;
        differs = enters || before->file != frame->file || before->line != frame->line;
        if (!differs && !is_sampled)
            continue;
        const AnnotatedLine *line = subject_line(subject, frame);
        if (!line)
            continue;
        if (differs) {
            g_array_index(open, uint32_t, depth) = rows->len;
            add_row(rows, (ListingRow){ROW_LINE, .instruction = instruction,
                                       .file = subject_file(subject, frame->file), .number = frame->line,
                                       .depth = depth, .text = enters ? frame->function : NULL});
        }
        if (line->hottest_instruction == index) {
            ListingRow *row = &g_array_index(rows, ListingRow, g_array_index(open, uint32_t, depth));
            row->self = line->costs.self;
            row->inclusive = line->costs.inclusive;
        }
    }
}

static void lay_out_code(GArray *rows, const Subject *subject, const ListingOptions *options)
{
    g_autoptr(GArray) open = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    SourceChain last = {0};
    for (uint32_t i = 0; i < subject->instruction_count; i++) {
        const AnnotatedInstruction *instruction = &subject->instructions[i];
        if (i && instruction->part != instruction[-1].part && !options->sort)
            add_row(rows,
                    (ListingRow){ROW_HEADING, .instruction = instruction, .text = instruction->part->name});
        if (options->layout == LAYOUT_MIXED)
            add_lines(rows, subject, i, last, open);
        last = instruction->source;
        add_instruction(rows, instruction);
    }
}

static ListingRow row_of_line(const Subject *subject, const AnnotatedFile *file, const AnnotatedLine *line)
{
    return (ListingRow){
        ROW_LINE,
        line->costs.self,
        line->costs.inclusive,
        line->hottest_instruction == NO_INDEX ? NULL : &subject->instructions[line->hottest_instruction],
        .file = file,
        .number = line->number};
}

static void add_lines_without_code(GArray *rows, const AnnotatedFile *file, uint32_t first, uint32_t end)
{
    for (uint32_t number = first; number < end && number <= file->source->line_count; number++)
        add_row(rows, (ListingRow){ROW_LINE, .file = file, .number = number});
}

/* A whole file has all its lines. A function has those between its own, unless they are far apart. */
static void lay_out_file(GArray *rows, const Subject *subject, const AnnotatedFile *file,
                         const ListingOptions *options)
{
    const bool is_sorted = options->sort;
    const bool is_whole = !subject->symbol && !is_sorted;
    if (!is_sorted && subject->file_count > 1)
        add_row(rows, (ListingRow){ROW_HEADING, .file = file, .text = file->path});
    const uint32_t longest_gap = file->path == subject->file ? LONGEST_GAP : LONGEST_INLINED_GAP;
    uint32_t next = is_whole ? 1 : file->lines[0].number;
    for (const AnnotatedLine *line = file->lines; line < file->lines + file->line_count; line++) {
        /* What is inlined from higher up in the file comes before the function's start. */
        const bool is_first = line == file->lines,
                   is_start = file->path == subject->file && line->number == subject->line;
        if (is_whole || (!is_sorted && !is_first && line->number - next <= longest_gap))
            add_lines_without_code(rows, file, next, line->number);
        else if (!is_sorted && file->path == subject->file && (is_first || is_start))
            add_lines_without_code(rows, file, line->number - MIN(options->lead_in, line->number - 1),
                                   line->number);
        add_row(rows, row_of_line(subject, file, line));
        next = line->number + 1;
    }
    if (is_whole)
        add_lines_without_code(rows, file, next, UINT32_MAX);
}

static void lay_out_source(GArray *rows, const Subject *subject, const ListingOptions *options)
{
    const AnnotatedFile *own = subject_file(subject, subject->file);
    if (own)
        lay_out_file(rows, subject, own, options);
    for (uint32_t i = 0; i < subject->file_count; i++)
        if (&subject->files[i] != own)
            lay_out_file(rows, subject, &subject->files[i], options);
}

double listing_heat(const Listing *listing, const ListingRow *row)
{
    const Cost *costs = row->inclusive ? row->inclusive : row->self,
               *whole = listing->subject->costs.inclusive;
    double heat = 0;
    for (uint32_t event = 0; costs && event < listing->annotation->profile->event_count; event++)
        if (costs[event].period)
            heat = MAX(heat, (double)costs[event].period / (double)whole[event].period);
    return heat;
}

bool listing_row_calls(const Listing *listing, const ListingRow *row)
{
    const Subject *subject = listing->subject;
    /* Without the code, any line may have a call. */
    if (row->kind == ROW_LINE)
        return !subject->instruction_count ||
               subject_line(subject, &(SourceFrame){.file = row->file->path, .line = row->number})->has_calls;
    return row->kind == ROW_INSTRUCTION && instruction_calls(row->instruction);
}

bool listing_may_cost_more(const Listing *listing, const ListingRow *row, uint32_t event)
{
    const Subject *subject = listing->subject;
    const ProfileEvent *recorded = &listing->annotation->profile->events[event];
    const double unplaced = (double)subject->unplaced.inclusive[event].period;
    if (!recorded->total.samples || !row->inclusive ||
        (recorded->has_stacks && unplaced <= MUCH_UNPLACED * (double)subject->costs.inclusive[event].period &&
         !annotation_misses_calls(listing->annotation, subject, event)))
        return false;
    return listing_row_calls(listing, row);
}

bool listing_is_hot(const Listing *listing, const ListingRow *row)
{
    for (uint32_t event = 0; event < listing->annotation->profile->event_count; event++)
        if (listing_may_cost_more(listing, row, event))
            return true;
    return listing_heat(listing, row) >= LEAST_HOT ||
           (row->kind == ROW_INSTRUCTION && row->instruction->branches->ipc > 0);
}

static void *unfolding_key(const Listing *listing, const ListingRow *row)
{
    return GSIZE_TO_POINTER(listing->options.layout == LAYOUT_SOURCE
                                ? listing_line_key(row->file->path, row->number)
                                : row->instruction->code->address);
}

void listing_unfold(const Listing *listing, const ListingRow *row, GHashTable *unfolded)
{
    const bool is_fold = row->kind == ROW_FOLD;
    for (uint32_t i = 0; i < (is_fold ? row->held_count : 1); i++)
        g_hash_table_add(unfolded, unfolding_key(listing, is_fold ? &row->held[i] : row));
}

static bool can_fold(const Listing *listing, const ListingRow *row)
{
    GHashTable *unfolded = listing->options.unfolded;
    return row->kind != ROW_HEADING && !listing_is_hot(listing, row) &&
           !(unfolded && g_hash_table_contains(unfolded, unfolding_key(listing, row)));
}

/* Deeply inlined code can have a long run of lines without an instruction between them. */
static bool is_worth_folding(const Listing *listing, const ListingRow *rows, uint32_t count)
{
    for (uint32_t i = 0; count >= LEAST_FOLDED && i < count; i++)
        if (rows[i].kind == listing_counted_kind(listing))
            return true;
    return false;
}

static void add_fold(Listing *listing, GArray *to, const ListingRow *rows, uint32_t count)
{
    const uint32_t events = listing->annotation->profile->event_count;
    const ListingRowKind counted = listing_counted_kind(listing);
    Cost *self = g_new0(Cost, events);
    ListingRow fold = {ROW_FOLD, self, .instruction = rows->instruction, .held = rows, .held_count = count};
    for (const ListingRow *row = rows; row < rows + count; row++) {
        fold.number += row->kind == counted;
        for (uint32_t event = 0; row->kind == counted && row->self && event < events; event++)
            cost_add(&self[event], row->self[event]);
    }
    g_ptr_array_add(listing->fold_costs, self);
    add_row(to, fold);
}

static GArray *fold_cold_rows(Listing *listing, const GArray *all)
{
    const ListingRow *rows = (const ListingRow *)(void *)all->data;
    GArray *kept = g_array_sized_new(FALSE, FALSE, sizeof(ListingRow), all->len + 1);
    for (uint32_t start = 0, end; start < all->len; start = end + 1) {
        for (end = start; end < all->len && can_fold(listing, &rows[end]);)
            end++;
        const uint32_t after = end < all->len && !listing->options.sort ? CONTEXT : 0;
        uint32_t shown_from = start;
        if (end - start > CONTEXT + after &&
            is_worth_folding(listing, rows + start + CONTEXT, end - start - CONTEXT - after)) {
            g_array_append_vals(kept, rows + start, CONTEXT);
            shown_from = end - after;
            add_fold(listing, kept, rows + start + CONTEXT, shown_from - start - CONTEXT);
        }
        g_array_append_vals(kept, rows + shown_from, MIN(end + 1, all->len) - shown_from);
    }
    return kept;
}

/* A callee sorts as its call does, and so stays below it. */
static int compare_rows(const void *left, const void *right, void *context)
{
    const Listing *listing = context;
    ListingRow rows[] = {*(const ListingRow *)left, *(const ListingRow *)right};
    for (ListingRow *row = rows; row < rows + 2; row++)
        if (row->kind == ROW_CALLEE)
            *row = (ListingRow){ROW_INSTRUCTION, row->instruction->costs.self,
                                row->instruction->costs.inclusive, .instruction = row->instruction};
    return listing_column_compare(listing, listing->options.sort, listing->options.sort_event, &rows[0],
                                  &rows[1]);
}

/* Lines cannot stand between sorted instructions, and either kind may be missing. */
static ListingLayout possible_layout(const Subject *subject, const ListingOptions *options)
{
    if (!subject->instruction_count)
        return LAYOUT_SOURCE;
    return !subject->line_count || (options->sort && options->layout == LAYOUT_MIXED) ? LAYOUT_ASSEMBLY
                                                                                      : options->layout;
}

Listing *listing_new(const Annotation *annotation, const Subject *subject, const ListingOptions *options)
{
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){annotation, subject, *options, .fold_costs = g_ptr_array_new_with_free_func(g_free)};
    listing->options.layout = possible_layout(subject, options);
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(ListingRow), 2 * subject->instruction_count);
    if (listing->options.layout == LAYOUT_SOURCE)
        lay_out_source(rows, subject, options);
    else
        lay_out_code(rows, subject, &listing->options);
    if (options->sort)
        g_array_sort_with_data(rows, compare_rows, listing);
    if (options->folds && has_samples(annotation->profile, subject->costs.inclusive)) {
        listing->unfolded_rows = rows;
        rows = fold_cold_rows(listing, rows);
    }
    if (has_samples(annotation->profile, subject->unplaced.inclusive))
        g_array_prepend_vals(rows, &(ListingRow){ROW_UNPLACED, .inclusive = subject->unplaced.inclusive}, 1);
    listing->count = rows->len;
    listing->rows = (ListingRow *)(void *)g_array_free(rows, FALSE);
    if (listing->options.layout != LAYOUT_SOURCE && !options->sort)
        listing_add_arrows(listing);
    return listing;
}

void listing_free(Listing *listing)
{
    if (!listing)
        return;
    g_ptr_array_unref(listing->fold_costs);
    g_clear_pointer(&listing->unfolded_rows, g_array_unref);
    g_free(listing->rows);
    g_free(listing);
}

static int compare_by_heat(const void *a, const void *b, void *listing)
{
    return compare_heat(listing_heat(listing, a), listing_heat(listing, b));
}

GArray *listing_hottest_lines(const Listing *listing, double least_heat)
{
    const Subject *subject = listing->subject;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(ListingRow));
    for (uint32_t i = 0; i < subject->line_count; i++) {
        const ListingRow row =
            row_of_line(subject, subject_file(subject, subject->lines[i].file), &subject->lines[i]);
        if (listing_heat(listing, &row) >= least_heat)
            add_row(rows, row);
    }
    g_array_sort_with_data(rows, compare_by_heat, (void *)listing);
    return rows;
}
