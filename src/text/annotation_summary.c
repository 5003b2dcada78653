#include "text/annotation_summary.h"

#include "annotate/choice.h"
#include "annotate/columns.h"
#include "annotate/subject.h"
#include "base/text.h"

#include <inttypes.h>

#define LEAST_HOT_LINE 0.005

enum { FEW_LINES = 5, FEW_PROBLEMS = 3, COST_WIDTH = 9 };

static void append_share(GString *to, const char *title, Cost cost, Cost base)
{
    g_string_append(to, title);
    text_append_percent(to, cost.period, base.period);
    g_string_append_printf(to, "%% (%" PRIu64 " sample%s)", cost.samples, cost.samples == 1 ? "" : "s");
}

static bool may_call(const Subject *subject)
{
    for (uint32_t i = 0; i < subject->instruction_count; i++)
        if (instruction_calls(&subject->instructions[i]))
            return true;
    return !subject->instruction_count;
}

static void append_heading(GString *to, const Listing *listing, const GArray *events)
{
    const Subject *subject = listing->subject;
    text_append_printable(g_string_append(to, "# "), subject->heading);
    text_append_printable(g_string_append(to, " in "), subject->object->path);
    if (subject->symbol && subject->file)
        listing_append_reference(g_string_append(to, ", from "), listing, subject->file, subject->line);
    for (size_t i = 0; i < events->len; i++) {
        const uint32_t index = g_array_index(events, uint32_t, i);
        const ProfileEvent *event = &listing->annotation->profile->events[index];
        const Cost base = listing->annotation->selection->bases[index];
        text_append_printable(g_string_append(to, "\n# "), event->name);
        append_share(to, ": self ", subject->costs.self[index], base);
        if (event->has_stacks)
            append_share(to, ", inclusive ", subject->costs.inclusive[index], base);
        else
            g_string_append(to, "; no stacks, so the cost of calls is unknown (use perf record -g)");
        if (annotation_misses_calls(listing->annotation, subject, index) && may_call(subject))
            g_string_append_printf(
                to,
                "\n# %.1f%% of the stacks are incomplete, so calls cost at least what is shown, "
                "and the hottest may be missing.",
                100 * listing->annotation->incomplete[index]);
    }
    if (subject->branches.ipc > 0)
        g_string_append_printf(to, "\n# IPC %.2f, known for %.1f%% of the instructions",
                               subject->branches.ipc, 100 * subject->branches.coverage);
    g_string_append_c(to, '\n');
}

static void append_problems(GString *to, const Subject *subject)
{
    if (!subject->line_count && subject->symbol)
        g_string_append(to, "# There are no source lines; build with -g, or install the debug symbols.\n");
    unsigned count = 0;
    /* The subject's own file comes first. */
    for (int pass = 0; pass < 2; pass++) {
        for (const AnnotatedFile *file = subject->files; file < subject->files + subject->file_count;
             file++) {
            const char *complaint = subject_complaint(subject, file);
            if ((file->path == subject->file) == pass || !complaint || count++ >= FEW_PROBLEMS)
                continue;
            text_append_printable(g_string_append(to, "# "), complaint);
            g_string_append_c(to, '\n');
        }
    }
    if (count > FEW_PROBLEMS)
        g_string_append_printf(to, "# Of the other source files, %u are missing or changed too.\n",
                               count - FEW_PROBLEMS);
}

/* These stay inclusive without stacks, since a line still has the cost of what is inlined there. */
static void begin_total(GString *to, const Listing *listing, const GArray *events, const Cost *costs,
                        bool has_calls)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    g_string_append_c(to, '#');
    for (size_t i = 0; i < events->len; i++) {
        const uint32_t event = g_array_index(events, uint32_t, i);
        const bool is_least = has_calls && costs[event].samples &&
                              annotation_misses_calls(listing->annotation, listing->subject, event);
        listing_append_cost(g_string_assign(cell, is_least ? ">=" : ""), listing, costs, event);
        g_string_append_printf(to, " %*s", COST_WIDTH, cell->str);
    }
    g_string_append(to, "  ");
}

/* A library's lines that only hand on to further inlined code would fill the summary with one cost. */
static bool only_hands_on(const Listing *listing, const ListingRow *row)
{
    if (row->file->path == listing->subject->file || !row->instruction)
        return false;
    const SourceFrame *innermost = &row->instruction->source.frames[0];
    return (innermost->file != row->file->path || innermost->line != row->number) &&
           !has_samples(listing->annotation->profile, row->self);
}

static void append_hottest_lines(GString *to, const Listing *listing, const GArray *events, bool all)
{
    const bool has_stacks =
        listing->annotation->profile->events[g_array_index(events, uint32_t, 0)].has_stacks;
    g_autoptr(GArray) rows = listing_hottest_lines(listing, LEAST_HOT_LINE);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0, shown = 0; i < rows->len && (all || shown < FEW_LINES); i++) {
        const ListingRow *row = &g_array_index(rows, ListingRow, i);
        if (!all && only_hands_on(listing, row))
            continue;
        if (!shown++)
            g_string_append_printf(to, "#\n# Hottest lines, %s:\n",
                                   has_stacks ? "inclusive" : "with inlined code but without calls");
        begin_total(to, listing, events, row->inclusive, listing_row_calls(listing, row));
        listing_append_reference(to, listing, row->file->path, row->number);
        listing_append_source(g_string_truncate(text, 0), row->file, row->number);
        g_string_append_printf(to, "%s%s\n", text->len ? "  " : "", text->str + strspn(text->str, " "));
    }
}

static void append_regions(GString *to, const Listing *listing, const GArray *events)
{
    const Subject *subject = listing->subject;
    const char *title = "#\n# Sections and paragraphs, inclusive:\n";
    for (const AnnotatedFile *file = subject->files; file < subject->files + subject->file_count; file++) {
        for (uint32_t i = 0; i < file->source->region_count; i++) {
            if (!has_samples(listing->annotation->profile, file->regions[i].inclusive))
                continue;
            begin_total(g_string_append(to, title), listing, events, file->regions[i].inclusive, true);
            text_append_printable(to, file->source->regions[i].name);
            g_string_append_printf(to, " (%s)\n", file->source->regions[i].kind);
            title = "";
        }
    }
}

void annotation_append_summary(GString *to, const Listing *listing, const GArray *events, bool all_hot_lines)
{
    static const char *const units[] = {
        [UNIT_LOCAL_PERIOD] = "percentages of this listing's total",
        [UNIT_GLOBAL_PERIOD] = "percentages of the event's total",
        [UNIT_LOCAL_HITS] = "percentages of this listing's samples",
        [UNIT_GLOBAL_HITS] = "percentages of the event's samples",
        [UNIT_SAMPLES] = "sample counts",
        [UNIT_PERIOD] = "periods",
    };
    append_heading(to, listing, events);
    append_problems(to, listing->subject);
    g_string_append_printf(to, "# Costs below are %s.\n", units[listing->options.unit]);
    append_hottest_lines(to, listing, events, all_hot_lines);
    append_regions(to, listing, events);
    g_string_append(to, "#\n");
}
