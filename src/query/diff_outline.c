#include "query/diff_outline.h"

#include "base/text.h"

#include <math.h>

static size_t figure_count(const Diff *diff)
{
    return (size_t)FIGURES * (diff->has_inclusive ? MEASURES : 1);
}

size_t diff_column_count(const Diff *diff)
{
    return figure_count(diff) + diff->keys.count;
}

DiffColumn diff_column(const Diff *diff, size_t index)
{
    static const char *const figures[FIGURES][2] = {{"before", "Before"},         {"after", "After"},
                                                    {"delta", "Change"},          {"growth", "Growth"},
                                                    {"share-before", "Before %"}, {"share-after", "After %"}};
    if (index < figure_count(diff))
        return (DiffColumn){figures[index % FIGURES][0], figures[index % FIGURES][1],
                            .measure = index < FIGURES ? diff_measure(diff) : DIFF_SELF,
                            .figure = index % FIGURES};
    const Key *key = diff->keys.keys[index - figure_count(diff)];
    return (DiffColumn){key->name, key->title, key, .key_index = index - figure_count(diff)};
}

const char *diff_measure_title(Measure measure)
{
    return measure == DIFF_SELF ? "Self" : "Inclusive";
}

static double figure_value(const Diff *diff, const Cost costs[SIDES], Figure figure)
{
    if (figure == FIGURE_DELTA || figure == FIGURE_GROWTH)
        return (figure == FIGURE_DELTA ? diff_delta : diff_growth)(diff, costs);
    const Side side = figure == FIGURE_BEFORE || figure == FIGURE_SHARE_BEFORE ? BEFORE : AFTER;
    return (figure < FIGURE_DELTA ? diff_amount : diff_share)(diff, side, costs[side]);
}

void diff_append_figure(GString *to, const Diff *diff, const Cost costs[SIDES], Figure figure)
{
    const double value = figure_value(diff, costs, figure);
    if (figure == FIGURE_GROWTH) {
        diff_append_growth(to, diff, costs);
    } else if (figure > FIGURE_GROWTH) {
        text_append_fixed(to, value, 2);
        g_string_append_c(to, '%');
    } else if (figure == FIGURE_DELTA && diff->options.by_share) {
        text_append_fixed(g_string_append(to, value > 0 ? "+" : ""), value, 2);
        g_string_append(to, " pt");
    } else {
        diff_append_amount(to, diff, value, figure == FIGURE_DELTA);
    }
}

void diff_append_sides(GString *to, const Diff *diff, const Cost costs[SIDES])
{
    diff_append_figure(to, diff, costs, FIGURE_BEFORE);
    diff_append_figure(g_string_append(to, " -> "), diff, costs, FIGURE_AFTER);
}

int diff_trend(const Diff *diff, const Change *change)
{
    if (!change->is_significant)
        return 0;
    return diff_delta(diff, change->costs) > 0 ? 1 : -1;
}

const char *diff_short_name(Explorer *const explorers[SIDES], Side side)
{
    const char *before = explorers[BEFORE]->recording->name, *after = explorers[AFTER]->recording->name;
    size_t shared = 0;
    for (size_t i = 0; before[i] && before[i] == after[i]; i++)
        shared = before[i] == '/' && before[i + 1] && after[i + 1] ? i + 1 : shared;
    return explorers[side]->recording->name + shared;
}

typedef struct {
    const Diff *diff;
    DiffColumn column;
    int direction;
} Sorting;

static int compare_rows(const void *left, const void *right, void *context)
{
    const Sorting *sorting = context;
    const DiffColumn *column = &sorting->column;
    const DiffRow *a = *(const DiffRow *const *)left, *b = *(const DiffRow *const *)right;
    if (column->key)
        return sorting->direction * strverscmp(a->texts[column->key_index], b->texts[column->key_index]);
    const double first = figure_value(sorting->diff, a->changes[column->measure].costs, column->figure),
                 second = figure_value(sorting->diff, b->changes[column->measure].costs, column->figure);
    return sorting->direction * ((first < second) - (first > second));
}

static bool has_text(const Diff *diff, const DiffRow *row, const char *text)
{
    for (size_t i = 0; i < diff->keys.count; i++)
        if (strcasestr(row->texts[i], text))
            return true;
    return false;
}

bool diff_order_keeps(const DiffOrder *order, const Diff *diff, const DiffRow *row)
{
    const Cost *costs = row->changes[diff_measure(diff)].costs;
    return (!order->only_significant || diff_row_is_significant(row)) &&
           fmax(diff_share(diff, BEFORE, costs[BEFORE]), diff_share(diff, AFTER, costs[AFTER])) >=
               order->percent_limit &&
           (!order->search || has_text(diff, row, order->search));
}

GPtrArray *diff_outline(const Diff *diff, const DiffOrder *order)
{
    GPtrArray *rows = g_ptr_array_new();
    for (uint32_t i = 0; i < diff->row_count; i++) {
        DiffRow *row = &diff->rows[i];
        if (diff_order_keeps(order, diff, row))
            g_ptr_array_add(rows, row);
    }
    if (order->column != BY_LARGEST_CHANGE)
        g_ptr_array_sort_with_data(
            rows, compare_rows,
            &(Sorting){diff, diff_column(diff, order->column), order->is_reversed ? -1 : 1});
    return rows;
}

const char *diff_row_text(const Diff *diff, const DiffRow *row, const Key *key)
{
    for (size_t i = 0; i < diff->keys.count; i++)
        if (g_str_equal(diff->keys.keys[i]->name, key->name))
            return row->texts[i];
    return NULL;
}

char *diff_row_function(const Diff *diff, const DiffRow *row)
{
    const char *text = diff_row_text(diff, row, symbol_key), *mark = INLINED_MARK;
    if (!text || *text == '[' || g_str_has_prefix(text, "0x"))
        return NULL;
    return g_strndup(text, strlen(text) - (g_str_has_suffix(text, mark) ? strlen(mark) : 0));
}

Diff *diff_ask_lines(Explorer *const explorers[SIDES], const Question *question, const DiffOptions *options,
                     const char *function, GError **error)
{
    QueryOptions asked = *question->options;
    asked.sort = "dso,srcline";
    g_autoptr(GArray) zooms = zooms_copy(question->zooms);
    zooms_push(zooms, ZOOM_ROWS, function, 0);
    return diff_ask(explorers, &(Question){.options = &asked, .zooms = zooms}, options, error);
}
