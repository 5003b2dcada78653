#include "text/annotation.h"

#include "base/text.h"

#include <inttypes.h>

enum { COST_WIDTH = 11, MNEMONIC_WIDTH = 6 };

/* One function being written. An event with samples has a Self column, and Inclusive too if it has stacks. */
typedef struct {
    const Profile *profile;
    const AnnotatedFunction *function;
    const ListingStyle *style;
    const size_t *column_widths; /* by event */
    size_t address_width;
    GString *text;
} Listing;

static unsigned column_count(const ProfileEvent *event)
{
    return event->total.samples ? 1 + event->has_stacks : 0;
}

static unsigned shown_events(const Profile *profile)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < profile->event_count; i++)
        count += column_count(&profile->events[i]) > 0;
    return count;
}

static size_t name_width(const ProfileEvent *event)
{
    g_autoptr(GString) name = g_string_new(NULL);
    text_append_printable(name, event->name);
    return text_width(name->str, name->len);
}

/* Where there are several events, each one's columns are wide enough for its name to stand over them. */
static size_t *measure_columns(const Profile *profile)
{
    const bool has_names = shown_events(profile) > 1;
    size_t *widths = g_new0(size_t, profile->event_count);
    for (uint32_t i = 0; i < profile->event_count; i++) {
        const unsigned columns = column_count(&profile->events[i]);
        const size_t needed = has_names && columns ? name_width(&profile->events[i]) / columns + 2 : 0;
        widths[i] = MAX(needed, COST_WIDTH);
    }
    return widths;
}

/* Pads what was appended since `start` on the left. */
static void align_right(GString *text, size_t start, size_t width)
{
    const size_t length = text->len - start, padding = length < width ? width - length : 1;
    text_append_repeated(text, ' ', padding);
    memmove(text->str + start + padding, text->str + start, length);
    memset(text->str + start, ' ', padding);
}

static void append_title(GString *text, const char *title, size_t width)
{
    const size_t start = text->len;
    align_right(g_string_append(text, title), start, width);
}

static void append_share(GString *text, const char *title, Cost cost, const ProfileEvent *event)
{
    g_string_append_printf(text, "%s ", title);
    text_append_percent(text, cost.period, event->total.period);
    g_string_append_printf(text, "%% (%" PRIu64 " sample%s)", cost.samples, cost.samples == 1 ? "" : "s");
}

static void append_summary(const Listing *listing)
{
    const AnnotatedFunction *function = listing->function;
    GString *text = listing->text;
    text_append_printable(g_string_append(text, "# "), function->name);
    text_append_printable(g_string_append(text, " in "), function->object->path);
    for (uint32_t i = 0; i < listing->profile->event_count; i++) {
        const ProfileEvent *event = &listing->profile->events[i];
        if (!column_count(event))
            continue;
        text_append_printable(g_string_append(text, "\n# "), event->name);
        append_share(text, ": self", function->self[i], event);
        if (event->has_stacks)
            append_share(text, ", inclusive", function->inclusive[i], event);
        else
            g_string_append(text, "; no stacks, so the cost of calls is unknown (use perf record -g)");
    }
    g_string_append(text, listing->style->sample_counts
                              ? "\n# Costs below are sample counts.\n#\n"
                              : "\n# Costs below are percentages of this function's total.\n#\n");
}

static void append_event_names(const Listing *listing)
{
    for (uint32_t i = 0; i < listing->profile->event_count; i++) {
        const size_t width = column_count(&listing->profile->events[i]) * listing->column_widths[i];
        if (!width)
            continue;
        text_append_repeated(listing->text, ' ', width - name_width(&listing->profile->events[i]));
        text_append_printable(listing->text, listing->profile->events[i].name);
    }
}

static void append_titles(const Listing *listing)
{
    GString *text = listing->text;
    size_t start = text->len;
    if (shown_events(listing->profile) > 1) {
        append_event_names(listing);
        text->str[start] = '#';
        start = g_string_append_c(text, '\n')->len;
    }
    for (uint32_t i = 0; i < listing->profile->event_count; i++)
        for (unsigned column = 0; column < column_count(&listing->profile->events[i]); column++)
            append_title(text, column ? "Inclusive" : "Self", listing->column_widths[i]);
    append_title(text, "Address", listing->address_width);
    g_string_append(text, "  Instruction\n");
    text->str[start] = '#';
}

/* No cost is a blank, so that the eye finds the others. `self` may be NULL. */
static void append_costs(const Listing *listing, const Cost *self, const Cost *inclusive)
{
    for (uint32_t i = 0; i < listing->profile->event_count; i++) {
        for (unsigned column = 0; column < column_count(&listing->profile->events[i]); column++) {
            const Cost *costs = column ? inclusive : self;
            const size_t start = listing->text->len;
            if (costs && costs[i].samples && listing->style->sample_counts)
                text_append_decimal(listing->text, costs[i].samples);
            else if (costs && costs[i].samples)
                text_append_percent(listing->text, costs[i].period, listing->function->inclusive[i].period);
            align_right(listing->text, start, listing->column_widths[i]);
        }
    }
}

static void append_instruction(const Listing *listing, const Instruction *instruction,
                               const InstructionCosts *costs)
{
    GString *text = listing->text;
    append_costs(listing, costs->self, costs->inclusive);
    const size_t start = text->len, length = instruction->decoded.mnemonic_length;
    text_append_hex(text, instruction->address, 1);
    align_right(text, start, listing->address_width);
    g_string_append_len(g_string_append(text, "  "), instruction->text, (gssize)length);
    if (instruction->text[length] && length < MNEMONIC_WIDTH)
        text_append_repeated(text, ' ', MNEMONIC_WIDTH - length);
    text_append_printable(text, instruction->text + length);
    g_string_append_c(text, '\n');
}

static void append_callees(const Listing *listing, const Instruction *instruction,
                           const InstructionCosts *costs)
{
    /* A direct call already names its only callee. */
    if (costs->callee_count == 1 && instruction->decoded.target_kind == TARGET_CODE &&
        instruction->target_symbol && costs->callees[0].symbol == instruction->target_symbol)
        return;
    for (const Callee *callee = costs->callees; callee < costs->callees + costs->callee_count; callee++) {
        append_costs(listing, NULL, callee->inclusive);
        text_append_repeated(listing->text, ' ', listing->address_width);
        text_append_printable(g_string_append(listing->text, "    -> "), callee->name);
        if (callee->dso != listing->function->object->name)
            text_append_printable(g_string_append(listing->text, " in "), callee->dso);
        g_string_append_c(listing->text, '\n');
    }
}

void annotation_write_text(const Annotation *annotation, const ListingStyle *style, Output *output)
{
    g_autofree size_t *widths = measure_columns(annotation->profile);
    for (uint32_t i = 0; i < annotation->function_count; i++) {
        const AnnotatedFunction *function = &annotation->functions[i];
        const size_t digits = (g_bit_storage(function->symbol->start + function->symbol->size) + 3) / 4;
        const Listing listing = {
            annotation->profile, function, style, widths, 2 + MAX(digits, strlen("Address")), output->text};
        if (i)
            g_string_append_c(output->text, '\n');
        append_summary(&listing);
        append_titles(&listing);
        for (uint32_t j = 0; j < function->code->count; j++) {
            append_instruction(&listing, &function->code->instructions[j], &function->costs[j]);
            append_callees(&listing, &function->code->instructions[j], &function->costs[j]);
            output_drain(output);
        }
    }
}
