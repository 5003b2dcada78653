#include "text/data_types.h"

#include "annotate/field_uses.h"
#include "annotate/type_outline.h"
#include "base/path.h"
#include "base/text.h"
#include "text/colour.h"

enum { CELL = 10, RULE = 76, INDENT = 4, MAX_INDENTS = 16, MAX_SHARED_LINES = 10 };

typedef struct {
    const TypeProfile *types;
    const TypeStyle *style;
    GString *text;
    const uint32_t *events;
    uint32_t event_count;
    const SampledType *sampled;
    int cost_width;
} Page;

static void write_cell(const Page *page, const char *text)
{
    g_string_append_printf(page->text, " %*s", CELL, text);
}

static void write_number(const Page *page, uint64_t number)
{
    g_string_append_printf(page->text, " %*" G_GUINT64_FORMAT, CELL, number);
}

static void write_cost(const Page *page, Cost cost, uint32_t event)
{
    const CostUnit unit = page->style->unit;
    const double percent = type_percent(page->types, page->sampled, cost, event, unit);
    const char *colour = page->style->colour ? colour_of_percent(percent) : NULL;
    g_string_append(page->text, colour ? colour : "");
    if (unit == UNIT_SAMPLES || unit == UNIT_PERIOD)
        g_string_append_printf(page->text, " %*" G_GUINT64_FORMAT, page->cost_width,
                               unit == UNIT_SAMPLES ? cost.samples : cost.period);
    else
        g_string_append_printf(page->text, " %*.2f", page->cost_width, percent);
    g_string_append(page->text, colour ? COLOUR_END : "");
}

static void write_memory(const Page *page, MemoryFigures memory)
{
    if (page->types->has_memory) {
        write_number(page, memory.loads);
        write_number(page, memory.stores);
    }
    if (page->types->has_latency && memory.weighed)
        g_string_append_printf(page->text, " %*.1f", CELL, (double)memory.latency / (double)memory.weighed);
    else if (page->types->has_latency)
        write_cell(page, "-");
    if (page->types->has_sharing)
        write_number(page, memory.shared);
}

/* Those of the costs and the memory figures. Returns how wide they are. */
static size_t write_titles(const Page *page)
{
    const CostUnit unit = page->style->unit;
    const size_t start = page->text->len;
    g_string_append_printf(page->text, "%*s", (int)page->event_count * (page->cost_width + 1),
                           unit == UNIT_SAMPLES  ? "samples"
                           : unit == UNIT_PERIOD ? "period"
                                                 : "percent");
    if (page->types->has_memory) {
        write_cell(page, "loads");
        write_cell(page, "stores");
    }
    if (page->types->has_latency)
        write_cell(page, "latency");
    if (page->types->has_sharing)
        write_cell(page, "shared");
    return page->text->len - start;
}

static void write_events(const Page *page)
{
    for (uint32_t i = 0; page->style->groups && i < page->event_count; i++) {
        g_string_append_printf(page->text, " event[%u] = ", i);
        text_append_printable(page->text, page->types->profile->events[page->events[i]].name);
        g_string_append_c(page->text, '\n');
    }
    text_append_repeated(page->text, '=', RULE);
    g_string_append_c(page->text, '\n');
}

static void write_fields(const Page *page, const TypeListing *listing)
{
    const size_t width = write_titles(page) + 2 * (size_t)(CELL + 1);
    g_string_append_printf(page->text, " %*s %*s  field\n", CELL, "offset", CELL, "size");
    for (size_t i = 0; i < listing->rows->len; i++) {
        const FieldRow *row = type_listing_row(listing, i);
        if (row->kind == FIELD_CLOSE || row->kind == FIELD_CACHE_LINE) {
            text_append_repeated(page->text, ' ', width);
        } else {
            for (uint32_t event = 0; event < page->event_count; event++)
                write_cost(page, field_cost(row, page->events[event]), page->events[event]);
            write_memory(page, field_memory(row));
            write_number(page, row->offset);
            write_number(page, row->size);
        }
        text_append_repeated(page->text, ' ', 2 + INDENT * MIN(row->depth, MAX_INDENTS));
        field_append_text(page->text, listing, row);
        g_string_append_c(page->text, '\n');
    }
    g_string_append_c(page->text, '\n');
}

static void write_uses(const Page *page, const GArray *uses, const char *what, const char *field)
{
    GString *text = page->text;
    g_string_append_printf(text, "%s that touch ", what);
    text_append_printable(text, field);
    g_string_append(text, uses->len ? ":\n" : ": none were sampled");
    if (uses->len)
        write_titles(page);
    g_string_append_c(text, '\n');
    for (size_t i = 0; i < uses->len; i++) {
        const FieldUse *use = &g_array_index(uses, FieldUse, i);
        for (uint32_t event = 0; event < page->event_count; event++)
            write_cost(page, use->costs[page->events[event]], page->events[event]);
        write_memory(page, use->memory);
        const size_t start = text->len;
        if (use->file)
            g_string_append_printf(
                text, "  %s:%u", page->style->full_paths ? use->file : path_last_part(use->file), use->line);
        g_string_append_printf(text, "  %s", use->function);
        if (use->text)
            g_string_append_printf(text, "  %" G_GINT64_MODIFIER "x: %s", use->code->address, use->text);
        text_make_printable(text, start);
        g_string_append_c(text, '\n');
    }
    g_string_append_c(text, '\n');
}

static void write_named_fields(const Page *page, const TypeListing *listing)
{
    g_autoptr(GHashTable) named = fields_named(listing, page->style->field);
    for (size_t i = 0; i < listing->rows->len; i++) {
        const FieldRow *row = type_listing_row(listing, i);
        const char *path = g_hash_table_lookup(named, row);
        if (!path)
            continue;
        g_auto(FieldUses) uses = field_uses_find(listing, row, page->style->names, page->style->jobs);
        write_uses(page, uses.instructions, "Instructions", path);
        if (uses.lines->len)
            write_uses(page, uses.lines, "Lines", path);
    }
}

static void write_shared_lines(const Page *page, const TypeListing *listing)
{
    g_autoptr(GArray) lines = shared_lines_find(listing);
    if (!lines->len)
        return;
    g_string_append_printf(page->text, "Cache lines that several threads write:\n %*s %*s %*s %18s  fields\n",
                           CELL, "stores", CELL, "threads", CELL, "pid", "address");
    for (size_t i = 0; i < MIN(lines->len, MAX_SHARED_LINES); i++) {
        const SharedLine *shared = &g_array_index(lines, SharedLine, i);
        write_number(page, shared->stores);
        write_number(page, shared->line.writers);
        write_number(page, shared->line.pid);
        g_string_append_printf(page->text, " %#18" G_GINT64_MODIFIER "x", shared->line.address);
        for (size_t field = 0; field < shared->fields->len; field++)
            text_append_printable(g_string_append(page->text, field ? ", " : "  "),
                                  shared->fields->pdata[field]);
        g_string_append_c(page->text, '\n');
    }
    if (lines->len > MAX_SHARED_LINES)
        g_string_append_printf(page->text, "and %u more, which --format json lists\n",
                               lines->len - MAX_SHARED_LINES);
    g_string_append_c(page->text, '\n');
}

static uint64_t samples_in(const Page *page, const Cost *costs)
{
    uint64_t samples = 0;
    for (uint32_t i = 0; i < page->event_count; i++)
        samples += costs[page->events[i]].samples;
    return samples;
}

static void write_type(Page page, const SampledType *sampled)
{
    const TypeStyle *style = page.style;
    page.sampled = sampled;
    g_autoptr(TypeListing) listing =
        type_listing_new(page.types, sampled, page.events, page.event_count, style->folds);
    text_append_printable(g_string_append(page.text, "Annotate type: '"), sampled->type->name);
    text_append_printable(g_string_append(page.text, "' in "), sampled->object->name);
    text_append_decimal(g_string_append(page.text, " ("), samples_in(&page, sampled->costs));
    g_string_append(page.text, " samples):\n");
    write_events(&page);
    write_fields(&page, listing);
    write_shared_lines(&page, listing);
    if (style->field)
        write_named_fields(&page, listing);
}

static void write_statistics(const Page *page)
{
    uint64_t counts[ACCESS_STATUSES], total = 0;
    for (size_t status = 0; status < ACCESS_STATUSES; status++)
        total += counts[status] = samples_in(page, page->types->outcomes[status]);
    g_string_append_printf(page->text, "Data type statistics (%" G_GUINT64_FORMAT " samples):\n", total);
    write_events(page);
    g_string_append_printf(page->text, " %*s %*s  outcome\n", CELL, "samples", CELL, "percent");
    for (size_t status = 0; status < ACCESS_STATUSES; status++) {
        if (!counts[status] && status != ACCESS_RESOLVED)
            continue;
        write_number(page, counts[status]);
        g_string_append_printf(page->text, " %*.2f  %s\n", CELL,
                               total ? 100 * (double)counts[status] / (double)total : 0,
                               access_status_name(status));
    }
    g_string_append_c(page->text, '\n');
}

static void write_page(const Page *page, Output *output)
{
    if (page->style->statistics)
        write_statistics(page);
    g_autoptr(GPtrArray) order = types_by_heat(page->types, page->events, page->event_count);
    for (size_t i = 0; i < order->len; i++) {
        write_type(*page, order->pdata[i]);
        output_drain(output);
    }
}

void data_types_write_text(const TypeProfile *types, const TypeStyle *style, Output *output)
{
    enum { PERIOD_CELL = 15 };
    Page page = {types,
                 style,
                 output->text,
                 (void *)types->events->data,
                 types->events->len,
                 .cost_width = style->unit == UNIT_PERIOD ? PERIOD_CELL : CELL};
    if (style->groups || page.event_count == 1) {
        write_page(&page, output);
        return;
    }
    page.event_count = 1;
    for (size_t i = 0; i < types->events->len; i++, page.events++) {
        const ProfileEvent *event = &types->profile->events[*page.events];
        if (!event->total.samples)
            continue;
        text_append_printable(g_string_append(page.text, "# Event: "), event->name);
        g_string_append(page.text, "\n\n");
        write_page(&page, output);
    }
}
