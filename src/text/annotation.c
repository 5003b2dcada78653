#include "text/annotation.h"

#include "annotate/columns.h"
#include "base/parallel.h"
#include "base/text.h"
#include "text/annotation_summary.h"
#include "text/colour.h"

enum { GAP = 2, LEAST_COST_WIDTH = 8, LISTINGS_PER_JOB = 16, ROWS_PER_PAGE = 2048 };

/* Some rows of a listing. Their cells are formatted once, to be measured and then written. */
typedef struct {
    GString *text; /* first the cells row by row, each ending with a NUL, and then the lines */
    size_t *widths;
} Page;

typedef struct {
    const Listing *listing;
    const ShownColumn *columns;
    size_t count;
    size_t *widths;
    Page *pages;
    size_t page_count;
    bool colour;
} Sheet;

static const char *event_name(const Sheet *sheet, size_t column, GString *scratch)
{
    text_append_printable(g_string_truncate(scratch, 0),
                          sheet->listing->annotation->profile->events[sheet->columns[column].event].name);
    return scratch->str;
}

/* The column after the last of those that stand under one event's name. */
static size_t end_of_span(const Sheet *sheet, size_t start)
{
    size_t end = start + 1;
    while (end < sheet->count && sheet->columns[start].column->per_event &&
           sheet->columns[end].column->per_event && sheet->columns[end].event == sheet->columns[start].event)
        end++;
    return end;
}

static size_t width_of_span(const Sheet *sheet, size_t start)
{
    size_t width = 0;
    for (size_t i = start; i < end_of_span(sheet, start); i++)
        width += sheet->widths[i] + GAP;
    return width - GAP;
}

static size_t end_of_page(const Sheet *sheet, size_t page)
{
    return MIN((page + 1) * ROWS_PER_PAGE, sheet->listing->count);
}

static void fill_page(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Sheet *sheet = context;
    GString *cells = g_string_new(NULL);
    size_t *widths = g_new0(size_t, sheet->count + 1);
    for (size_t row = index * ROWS_PER_PAGE; row < end_of_page(sheet, index); row++) {
        for (size_t i = 0; i < sheet->count; i++) {
            const size_t start = cells->len;
            sheet->columns[i].column->format(cells, sheet->listing, &sheet->listing->rows[row],
                                             sheet->columns[i].event);
            if (cells->len - start > widths[i]) /* no text takes more cells than bytes */
                widths[i] = MAX(widths[i], text_width(cells->str + start, cells->len - start));
            g_string_append_c(cells, '\0');
        }
    }
    sheet->pages[index] = (Page){cells, widths};
}

static void fill(Sheet *sheet, unsigned jobs)
{
    parallel_for(jobs, sheet->page_count, fill_page, sheet);
    for (size_t i = 0; i < sheet->count; i++) {
        sheet->widths[i] = MAX(strlen(sheet->columns[i].column->title),
                               sheet->columns[i].column->per_event ? LEAST_COST_WIDTH : 0);
        for (size_t page = 0; page < sheet->page_count; page++)
            sheet->widths[i] = MAX(sheet->widths[i], sheet->pages[page].widths[i]);
    }
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < sheet->count; i = end_of_span(sheet, i)) {
        event_name(sheet, i, name);
        const size_t needed = sheet->columns[i].column->per_event ? text_width(name->str, name->len) : 0;
        sheet->widths[i] += needed - MIN(needed, width_of_span(sheet, i));
    }
}

/* Blanks are owed until something follows them, so that no line ends in any. */
static void put_cell(GString *to, size_t *owed, const char *cell, size_t width, bool right_aligned,
                     const char *colour)
{
    const size_t length = strlen(cell),
                 padding = width && length ? width - MIN(width, text_width(cell, length)) : width;
    *owed += right_aligned ? padding : 0;
    if (length) {
        text_append_repeated(to, ' ', *owed);
        if (colour)
            g_string_append(g_string_append(g_string_append(to, colour), cell), COLOUR_END);
        else
            g_string_append_len(to, cell, (gssize)length);
        *owed = 0;
    }
    *owed += GAP + (right_aligned ? 0 : padding);
}

static void append_titles(GString *to, const Sheet *sheet)
{
    g_autoptr(GString) name = g_string_new(NULL);
    size_t owed = 1;
    g_string_append_c(to, '#');
    for (size_t i = 0; i < sheet->count; i = end_of_span(sheet, i))
        put_cell(to, &owed, sheet->columns[i].column->per_event ? event_name(sheet, i, name) : "",
                 width_of_span(sheet, i), true, NULL);
    g_string_append(to, "\n#");
    owed = 1;
    for (size_t i = 0; i < sheet->count; i++)
        put_cell(to, &owed, sheet->columns[i].column->title, sheet->widths[i],
                 sheet->columns[i].column->right_aligned, NULL);
    g_string_append_c(to, '\n');
}

static const char *colour_of(const Listing *listing, const ListingRow *row, const ListingColumn *column)
{
    if (row->kind == ROW_FOLD)
        return COLOUR_FAINT;
    if (!column->per_event && row->kind != ROW_INSTRUCTION)
        return row->kind == ROW_CALLEE ? NULL : COLOUR_BOLD;
    return colour_of_percent(100 * listing_heat(listing, row));
}

static void lay_out_page(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Sheet *sheet = context;
    Page *page = &sheet->pages[index];
    g_autoptr(GString) cells = page->text;
    GString *to = page->text = g_string_sized_new(2 * cells->len);
    g_free(page->widths);
    const char *cell = cells->str;
    for (size_t row = index * ROWS_PER_PAGE; row < end_of_page(sheet, index); row++) {
        size_t owed = GAP;
        for (size_t i = 0; i < sheet->count; i++, cell += strlen(cell) + 1) {
            const ListingColumn *column = sheet->columns[i].column;
            put_cell(to, &owed, cell, i + 1 < sheet->count || column->right_aligned ? sheet->widths[i] : 0,
                     column->right_aligned,
                     sheet->colour && *column->title
                         ? colour_of(sheet->listing, &sheet->listing->rows[row], column)
                         : NULL);
        }
        g_string_append_c(to, '\n');
    }
}

/* A total that is chiefly of calls, most of which may be missing, is no base for percentages. */
static bool has_doubtful_total(const Annotation *annotation, const Subject *subject, const GArray *events)
{
    for (size_t i = 0; i < events->len; i++) {
        const uint32_t event = g_array_index(events, uint32_t, i);
        if (annotation_misses_calls(annotation, subject, event) &&
            subject->costs.inclusive[event].samples > 2 * subject->costs.self[event].samples)
            return true;
    }
    return false;
}

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

/* Returns the text as an array of GStrings. */
static GPtrArray *listing_texts(const Annotation *annotation, const Subject *subject, const GArray *events,
                                const ListingStyle *style, GError **error)
{
    ListingOptions options = style->listing;
    if (options.unit_is_default && has_doubtful_total(annotation, subject, events))
        options.unit = UNIT_GLOBAL_PERIOD;
    options.sort_event = g_array_index(events, uint32_t, 0);
    if (style->sort && !(options.sort = listing_column_find(annotation, style->sort, error)))
        return NULL;
    g_autoptr(Listing) listing = listing_new(annotation, subject, &options);
    g_autoptr(GArray) columns = listing_choose_columns(listing, style->columns, events, error);
    if (!columns)
        return NULL;
    g_autofree size_t *widths = g_new0(size_t, columns->len + 1);
    const size_t page_count = listing->count / ROWS_PER_PAGE + 1;
    g_autofree Page *pages = g_new(Page, page_count);
    Sheet sheet = {
        listing,      (const ShownColumn *)(void *)columns->data, columns->len, widths, pages, page_count,
        style->colour};
    fill(&sheet, style->jobs);
    parallel_for(style->jobs, page_count, lay_out_page, &sheet);
    GString *head = g_string_new(NULL);
    if (!style->quiet) {
        annotation_append_summary(head, listing, events, style->all_hot_lines);
        append_titles(head, &sheet);
    }
    GPtrArray *texts = g_ptr_array_new_with_free_func(free_text);
    g_ptr_array_add(texts, head);
    for (size_t i = 0; i < page_count; i++)
        g_ptr_array_add(texts, pages[i].text);
    g_string_append_c(pages[page_count - 1].text, '\n');
    return texts;
}

/* Some listings, made side by side. They are numbered by subject, and within one by event. */
typedef struct {
    const Annotation *annotation;
    const ListingStyle *style;
    const GArray *events;
    size_t per_subject, first;
    GPtrArray **texts;
    GError **errors;
} Round;

static void make_listing(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Round *round = context;
    const size_t number = round->first + index;
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_vals(events, &g_array_index(round->events, uint32_t, number % round->per_subject),
                        round->events->len / round->per_subject);
    round->texts[index] =
        listing_texts(round->annotation, &round->annotation->subjects[number / round->per_subject], events,
                      round->style, &round->errors[index]);
}

bool annotation_write_text(const Annotation *annotation, const ListingStyle *style, Output *output,
                           GError **error)
{
    g_autoptr(GArray) sampled = annotation_events(annotation);
    const size_t per_subject = style->separate_events ? sampled->len : MIN(sampled->len, 1),
                 total = annotation->subject_count * per_subject,
                 most = (size_t)style->jobs * LISTINGS_PER_JOB;
    g_autofree GPtrArray **texts = g_new(GPtrArray *, most);
    g_autofree GError **errors = g_new0(GError *, most);
    bool is_written = true;
    for (size_t first = 0; is_written && first < total; first += most) {
        const size_t count = MIN(most, total - first);
        parallel_for(style->jobs, count, make_listing,
                     &(Round){annotation, style, sampled, per_subject, first, texts, errors});
        for (size_t i = 0; i < count; i++) {
            g_autoptr(GPtrArray) parts = texts[i];
            g_autoptr(GError) failure = g_steal_pointer(&errors[i]);
            if (is_written && failure) {
                g_propagate_error(error, g_steal_pointer(&failure));
                is_written = false;
            }
            for (size_t part = 0; is_written && part < parts->len; part++) {
                const GString *text = parts->pdata[part];
                output_write(output, text->str, text->len);
            }
        }
    }
    return is_written;
}
