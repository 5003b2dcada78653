#include "text/diff.h"

#include "base/interner.h"
#include "base/pages.h"
#include "base/text.h"
#include "query/diff_outline.h"
#include "query/matching.h"
#include "text/colour.h"

enum { AMOUNT_WIDTH = 9, SHARE_WIDTH = 7, GROWTH_WIDTH = 9 };

bool diff_style_shows(const DiffStyle *style, const Diff *diff, const DiffRow *row)
{
    const DiffOrder order = {.only_significant = style->only_significant,
                             .percent_limit = style->percent_limit};
    return diff_order_keeps(&order, diff, row);
}

GList *diff_renamed(const Diff *diff)
{
    return g_list_sort(g_hash_table_get_keys(matching_renames(diff->matching)), (GCompareFunc)strcmp);
}

static void append_side(GString *to, const Diff *diff, Side which)
{
    const DiffSide *side = &diff->sides[which];
    g_string_append(to, which == BEFORE ? "# Before: " : "# After:  ");
    text_append_printable(to, diff_side_name(diff, which));
    g_string_append_printf(to, ", %" G_GUINT64_FORMAT " samples, ", side->base.samples);
    diff_append_amount(to, diff, diff_amount(diff, which, side->base), false);
    if (side->runs > 1)
        g_string_append_printf(to, " a run in %u runs", side->runs);
    if (which == AFTER && !diff->options.by_share) {
        diff_append_growth(g_string_append(to, " ("), diff, (Cost[]){diff->sides[BEFORE].base, side->base});
        g_string_append_c(to, ')');
    }
    g_string_append_c(to, '\n');
}

static void append_summary(GString *to, const Diff *diff)
{
    text_append_printable(g_string_append(to, "# Event:  "), diff->event_name);
    g_string_append_c(to, '\n');
    append_side(to, diff, BEFORE);
    append_side(to, diff, AFTER);
    g_autoptr(GList) renamed = diff_renamed(diff);
    for (const GList *name = renamed; name; name = name->next) {
        text_append_printable(g_string_append(to, "# "), name->data);
        text_append_printable(g_string_append(to, " is compared with "),
                              g_hash_table_lookup(matching_renames(diff->matching), name->data));
        g_string_append_c(to, '\n');
    }
    uint32_t marked = 0;
    for (uint32_t i = 0; i < diff->row_count; i++)
        marked += diff_row_is_significant(&diff->rows[i]);
    g_string_append_printf(to, "# * marks a change in %s beyond %s: %u of %u rows\n#\n",
                           diff->options.by_share ? "share" : "cost",
                           diff->sides[BEFORE].runs + diff->sides[AFTER].runs > SIDES
                               ? "the spread between runs"
                               : "sampling noise",
                           marked, diff->row_count);
}

/* With at least one blank before it. */
static void align_right(GString *text, size_t start, size_t width)
{
    text_align(text, start, MAX(width, text->len - start) + 1);
}

static void append_sides(GString *to, const Diff *diff, const Change *change)
{
    for (Side side = BEFORE; side < SIDES; side++) {
        const size_t start = to->len;
        diff_append_amount(to, diff, diff_amount(diff, side, change->costs[side]), false);
        align_right(to, start, AMOUNT_WIDTH - 1);
        const size_t share = to->len;
        text_append_fixed(to, diff_share(diff, side, change->costs[side]), 2);
        align_right(g_string_append_c(to, '%'), share, SHARE_WIDTH);
    }
}

static void append_change(GString *to, const Diff *diff, const Change *change, bool colour)
{
    const double delta = diff_delta(diff, change->costs);
    colour &= change->is_significant;
    if (colour)
        g_string_append(to, delta > 0 ? "\033[31m" : "\033[32m");
    size_t start = to->len;
    if (diff->options.by_share)
        g_string_append_printf(to, "%+.2f", delta);
    else
        diff_append_amount(to, diff, delta, true);
    align_right(to, start, AMOUNT_WIDTH);
    start = to->len;
    diff_append_growth(to, diff, change->costs);
    align_right(to, start, GROWTH_WIDTH);
    g_string_append(to, change->is_significant ? " *" : "  ");
    if (colour)
        g_string_append(to, COLOUR_END);
}

/* Returns the cells that the text took. */
static size_t append_key(GString *to, const char *text, size_t width)
{
    const size_t start = g_string_append(to, "  ")->len;
    text_append_printable(to, text);
    const size_t used = text_width(to->str + start, to->len - start);
    text_append_repeated(to, ' ', width - MIN(width, used));
    return used;
}

static const char *title_of(const Key *key)
{
    return key->title + strspn(key->title, " ");
}

/* The last key is not padded. */
static size_t *measure_keys(const Diff *diff, const DiffStyle *style)
{
    size_t *widths = g_new0(size_t, diff->keys.count + 1);
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t key = 0; key + 1 < diff->keys.count; key++) {
        widths[key] = append_key(scratch, title_of(diff->keys.keys[key]), 0);
        g_auto(Interner) measured = interner_new(1, 0);
        for (const DiffRow *row = diff->rows; row < diff->rows + diff->row_count; row++) {
            const uint32_t known = measured.count;
            if (!diff_style_shows(style, diff, row) ||
                intern(&measured, &(uint64_t){(uintptr_t)row->texts[key]}, 1) < known)
                continue;
            const size_t used = append_key(g_string_truncate(scratch, 0), row->texts[key], 0);
            widths[key] = MAX(widths[key], used);
        }
    }
    return widths;
}

static void append_titles(GString *to, const Diff *diff, const size_t *widths)
{
    const int side = AMOUNT_WIDTH + SHARE_WIDTH + 1, change = AMOUNT_WIDTH + GROWTH_WIDTH + 2;
    const size_t start = to->len;
    for (Measure measure = diff_measure(diff) + 1; measure-- > 0;)
        g_string_append_printf(to, "%*s%*s%*s  ", side,
                               measure == DIFF_SELF ? "Self before" : "Children before", side, "after",
                               change, "change");
    to->str[start] = '#';
    for (size_t key = 0; key < diff->keys.count; key++)
        append_key(to, title_of(diff->keys.keys[key]), widths[key]);
    g_string_append_c(to, '\n');
}

typedef struct {
    const Diff *diff;
    const DiffStyle *style;
    const size_t *widths;
} Rows;

static void append_rows(void *context, GString *to, size_t first, size_t end, unsigned worker G_GNUC_UNUSED)
{
    const Rows *rows = context;
    const Diff *diff = rows->diff;
    for (const DiffRow *row = diff->rows + first; row < diff->rows + end; row++) {
        if (!diff_style_shows(rows->style, diff, row))
            continue;
        for (Measure measure = diff_measure(diff) + 1; measure-- > 0;) {
            append_sides(to, diff, &row->changes[measure]);
            append_change(to, diff, &row->changes[measure], rows->style->colour);
        }
        for (size_t key = 0; key < diff->keys.count; key++)
            append_key(to, row->texts[key], rows->widths[key]);
        g_string_append_c(to, '\n');
    }
}

void diff_write_text(Output *output, const Diff *diff, const DiffStyle *style)
{
    g_autofree size_t *widths = measure_keys(diff, style);
    if (!style->quiet) {
        append_summary(output->text, diff);
        append_titles(output->text, diff, widths);
    }
    pages_write(output, diff->sides[AFTER].answer->selection->whole->jobs, diff->row_count, append_rows,
                &(Rows){diff, style, widths});
}
