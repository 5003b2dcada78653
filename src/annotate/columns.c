#include "annotate/columns.h"

#include "annotate/arrows.h"
#include "base/path.h"
#include "base/text.h"
#include "query/field_names.h"

enum { MNEMONIC_WIDTH = 6, TAB_WIDTH = 8, INLINE_INDENT = 2, DEEPEST_INDENT = 16 };

static const AnnotatedInstruction *instruction_of(const ListingRow *row)
{
    return row->kind == ROW_INSTRUCTION ? row->instruction : NULL;
}

static BranchFigures figures_of(const ListingRow *row)
{
    return instruction_of(row) ? *row->instruction->branches : (BranchFigures){0};
}

static uint64_t amount_of(const Listing *listing, const Cost *costs, uint32_t event)
{
    const CostUnit unit = listing->options.unit;
    if (!costs)
        return 0;
    return unit == UNIT_LOCAL_HITS || unit == UNIT_GLOBAL_HITS || unit == UNIT_SAMPLES ? costs[event].samples
                                                                                       : costs[event].period;
}

void listing_append_cost(GString *to, const Listing *listing, const Cost *costs, uint32_t event)
{
    const CostUnit unit = listing->options.unit;
    const bool is_global = unit == UNIT_GLOBAL_PERIOD || unit == UNIT_GLOBAL_HITS;
    const Cost *whole = is_global ? listing->annotation->selection->bases : listing->subject->costs.inclusive;
    if (!costs || !costs[event].samples)
        return;
    if (unit == UNIT_SAMPLES || unit == UNIT_PERIOD)
        text_append_decimal(to, amount_of(listing, costs, event));
    else
        text_append_percent(to, amount_of(listing, costs, event), amount_of(listing, whole, event));
}

void listing_append_reference(GString *to, const Listing *listing, const char *file, uint32_t line)
{
    text_append_printable(to, listing->options.full_paths ? file : path_last_part(file));
    text_append_decimal(g_string_append_c(to, ':'), line);
}

void listing_append_source(GString *to, const AnnotatedFile *file, uint32_t line)
{
    const size_t start = to->len;
    g_auto(GStrv) pieces =
        g_strsplit(line <= file->source->line_count ? file->source->lines[line - 1] : "", "\t", -1);
    for (char **piece = pieces; *piece; piece++) {
        if (piece != pieces)
            text_append_repeated(to, ' ',
                                 TAB_WIDTH - text_width(to->str + start, to->len - start) % TAB_WIDTH);
        text_append_printable(to, *piece);
    }
    while (to->len > start && to->str[to->len - 1] == ' ')
        g_string_truncate(to, to->len - 1);
}

static void format_self(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    listing_append_cost(to, listing, row->self, event);
}

static void format_inclusive(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (listing_may_cost_more(listing, row, event))
        g_string_append(to, row->inclusive[event].samples ? ">=" : "unknown");
    listing_append_cost(to, listing, row->inclusive, event);
}

static void format_ipc(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (figures_of(row).ipc > 0)
        text_append_fixed(to, figures_of(row).ipc, 2);
}

static void format_cycles(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    const BranchFigures figures = figures_of(row);
    if (!figures.most_cycles)
        return;
    text_append_fixed(to, figures.mean_cycles, 1);
    if (!listing->options.omits_cycle_range)
        g_string_append_printf(to, " (%u/%u)", figures.least_cycles, figures.most_cycles);
}

static void format_taken(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (figures_of(row).reached)
        text_append_percent(to, figures_of(row).taken, figures_of(row).reached);
}

static void format_mispredicted(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (figures_of(row).taken)
        text_append_percent(to, figures_of(row).mispredicted, figures_of(row).taken);
}

static void format_jumps(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (instruction_of(row) && row->instruction->jump_sources)
        text_append_decimal(to, row->instruction->jump_sources);
}

static void format_address(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (instruction_of(row))
        text_append_hex(to, row->instruction->code->address, 1);
}

static void format_offset(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (instruction_of(row))
        text_append_hex(g_string_append_c(to, '+'),
                        row->instruction->code->address - row->instruction->part->start, 1);
}

static void format_bytes(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    for (size_t i = 0; instruction_of(row) && i < row->instruction->code->decoded.size; i++)
        text_append_hex(g_string_append(to, i ? " " : ""), row->instruction->code->bytes[i], 2);
}

static SourceFrame place_of(const ListingRow *row)
{
    if (row->kind == ROW_LINE)
        return (SourceFrame){.file = row->file->path, .line = row->number};
    return instruction_of(row) && row->instruction->source.count ? row->instruction->source.frames[0]
                                                                 : (SourceFrame){0};
}

static void format_reference(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    const SourceFrame place = place_of(row);
    if (place.file && place.line)
        listing_append_reference(to, listing, place.file, place.line);
}

static void format_line(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (row->kind == ROW_LINE)
        text_append_decimal(to, row->number);
}

static void format_arrows(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    if (!listing->options.sort)
        listing_append_arrows(to, listing, row);
}

static void append_instruction(GString *to, const Instruction *code)
{
    const size_t length = code->decoded.mnemonic_length, start = to->len;
    g_string_append_len(to, code->text, (gssize)length);
    if (code->text[length] && length < MNEMONIC_WIDTH)
        text_append_repeated(to, ' ', MNEMONIC_WIDTH - length);
    text_make_printable(g_string_append(to, code->text + length), start);
}

/* A demangled cold part has its function's name, so the name alone would not say where such a jump goes. */
static void append_crossing(GString *to, const Subject *subject, const AnnotatedInstruction *jump)
{
    if (jump->jump_target == NO_INDEX || subject->instructions[jump->jump_target].part == jump->part)
        return;
    const AnnotatedInstruction *target = &subject->instructions[jump->jump_target];
    text_append_hex(g_string_append(to, "  # "), target->code->address, 1);
    g_string_append(to, target->part == subject->symbol ? "" : ", in the cold part");
}

/* Among instructions, a line is set in by how deep it is inlined, and says where it is from if that changes.
 */
static void append_line(GString *to, const Listing *listing, const ListingRow *row)
{
    const bool is_mixed = listing->options.layout == LAYOUT_MIXED;
    g_autoptr(GString) text = g_string_new(NULL);
    listing_append_source(text, row->file, row->number);
    text_append_repeated(to, ' ', MIN(row->depth * INLINE_INDENT, DEEPEST_INDENT));
    g_string_append(to, is_mixed ? text->str + strspn(text->str, " ") : text->str);
    if (!is_mixed || (!row->text && text->len && (row->depth || row->file->path == listing->subject->file)))
        return;
    g_string_append(to, text->len ? "  [" : "[");
    if (row->text) {
        const size_t start = to->len;
        const NameStyle names = listing->options.names;
        demangle_append(to, row->text,
                        names == NAMES_DEMANGLED && listing->options.unicode ? NAMES_COLLAPSED : names);
        text_make_printable(g_string_append(to, ", inlined from "), start);
    }
    listing_append_reference(to, listing, row->file->path, row->number);
    g_string_append_c(to, ']');
}

static void format_code(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    const size_t start = to->len;
    const bool has_lines = listing->options.layout == LAYOUT_MIXED;
    switch (row->kind) {
    case ROW_INSTRUCTION:
        append_instruction(g_string_append(to, has_lines ? "    " : ""), row->instruction->code);
        append_crossing(to, listing->subject, row->instruction);
        return;
    case ROW_LINE:
        append_line(to, listing, row);
        return;
    case ROW_CALLEE:
        g_string_append_printf(to, "%s  -> %s", has_lines ? "    " : "", row->callee->name);
        if (row->callee->object->name != listing->subject->object->name)
            g_string_append_printf(to, " in %s", row->callee->object->name);
        break;
    case ROW_HEADING:
        demangle_append(to, row->text, row->file ? NAMES_RAW : listing->options.names);
        g_string_append(to, row->file ? ":" : " (the cold part):");
        break;
    case ROW_FOLD:
        g_string_append_printf(to, "... %u cold %s%s ...", row->number,
                               listing->options.layout == LAYOUT_SOURCE ? "line" : "instruction",
                               row->number == 1 ? "" : "s");
        break;
    case ROW_UNPLACED:
        g_string_append(to,
                        "unplaced: beneath one of several calls; perf record --call-graph dwarf tells which");
        break;
    }
    text_make_printable(to, start);
}

static void format_type(GString *to, const Listing *listing, const ListingRow *row, uint32_t event)
{
    const size_t start = to->len;
    if (instruction_of(row) && row->instruction->access &&
        row->instruction->access->status != ACCESS_NO_MEMORY)
        access_append_place(to, row->instruction->access);
    text_make_printable(to, start);
}

/* Costs and counts sort from the largest. */

static double by_self(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return -(double)amount_of(listing, row->self, event);
}

static double by_inclusive(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return -(double)amount_of(listing, row->inclusive, event);
}

static double by_ipc(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return -figures_of(row).ipc;
}

static double by_cycles(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return -figures_of(row).mean_cycles;
}

static double by_taken(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return -(double)figures_of(row).taken / (double)MAX(figures_of(row).reached, 1);
}

static double by_mispredicted(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return -(double)figures_of(row).mispredicted / (double)MAX(figures_of(row).taken, 1);
}

static double by_jumps(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return instruction_of(row) ? -(double)row->instruction->jump_sources : 0;
}

static double by_address(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return row->instruction
               ? (double)(int64_t)(row->instruction->code->address - listing->subject->symbol->start)
               : 0;
}

static double by_line(const Listing *listing, const ListingRow *row, uint32_t event)
{
    return place_of(row).line;
}

/* In the order in which they are shown. */
const ListingColumn listing_columns[] = {
    {"self", "Self", format_self, by_self, .per_event = true, .right_aligned = true},
    {"inclusive", "Inclusive", format_inclusive, by_inclusive, .per_event = true, .right_aligned = true},
    {"ipc", "IPC", format_ipc, by_ipc, .right_aligned = true, .of_instructions = true, .need = NEEDS_CYCLES},
    {"cycles", "Cycles (min/max)", format_cycles, by_cycles, .right_aligned = true, .of_instructions = true,
     .need = NEEDS_CYCLES},
    {"taken", "Taken", format_taken, by_taken, .right_aligned = true, .of_instructions = true,
     .need = NEEDS_BRANCHES},
    {"mispredicted", "Mispredicted", format_mispredicted, by_mispredicted, .right_aligned = true,
     .of_instructions = true, .need = NEEDS_BRANCHES},
    {"jumps", "Jumps", format_jumps, by_jumps, .right_aligned = true, .of_instructions = true},
    {"source", "Source", format_reference, .number = by_line},
    {"line", "Line", format_line, by_line, .right_aligned = true},
    {"address", "Address", format_address, by_address, .right_aligned = true, .of_instructions = true},
    {"offset", "Offset", format_offset, by_address, .right_aligned = true, .of_instructions = true},
    {"bytes", "Bytes", format_bytes, .of_instructions = true},
    {"arrows", "", format_arrows, by_address, .of_instructions = true},
    {"code", "Code", .format = format_code},
    {"type", "Data Type", format_type, .of_instructions = true, .need = NEEDS_TYPES},
    {0},
};

int listing_column_compare(const Listing *listing, const ListingColumn *column, uint32_t event,
                           const ListingRow *a, const ListingRow *b)
{
    if (!column->number) {
        g_autoptr(GString) left = g_string_new(NULL), right = g_string_new(NULL);
        column->format(left, listing, a, event);
        column->format(right, listing, b, event);
        return strcmp(left->str, right->str);
    }
    if (column->number == by_line && place_of(a).file != place_of(b).file)
        return g_strcmp0(place_of(a).file, place_of(b).file);
    const double left = column->number(listing, a, event), right = column->number(listing, b, event);
    return (left > right) - (left < right);
}
