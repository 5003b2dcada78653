#include "query/diff_rows.h"

#include "query/children.h"
#include "query/matching.h"
#include "query/moments.h"

#include <math.h>

/* What one run has for one row. */
typedef struct {
    uint64_t classes; /* of its contexts and of its frames */
    Cost costs[MEASURES];
    uint64_t squares[MEASURES]; /* of the periods, in the tally's unit */
} Cell;

/* One side, added up. */
typedef struct {
    const DiffSide *side;
    Grouping *grouping; /* by the matched keys, and then by the run if there are several */
    Interner cells;
    double square_unit; /* 0 if the periods are taken to be equal within a row */
} Tally;

typedef struct {
    Cost costs[MEASURES][SIDES];
    Evidence evidence[MEASURES][SIDES];
} RowSums;

static bool is_of_event(const Profile *profile, const ProfileRow *row, uint32_t event)
{
    return profile_column(profile, row->context, COLUMN_EVENT) == event;
}

bool periods_look_equal(const Profile *profile, uint32_t event)
{
    const Cost total = profile->events[event].total;
    const uint64_t period = total.samples ? total.period / total.samples : 0;
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        if (row->cost.period != row->cost.samples * period && is_of_event(profile, row, event))
            return false;
    return true;
}

static KeyValue run_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = profile_text(scope->profile, context, COLUMN_FILE)};
}

static const Key run_key = {"run", "Run", .of_context = run_of};

static Cell *cell_at(Tally *tally, uint32_t context_class, uint32_t frame_class)
{
    return intern_record(&tally->cells, &(uint64_t){pack_pair(context_class, frame_class)}, 1);
}

typedef struct {
    Tally *tally;
    Measure measure;
    bool are_squares;
} Pass;

static void add_to_cell(void *context, uint32_t context_class, uint32_t frame_class, Cost cost,
                        uint32_t depth)
{
    const Pass *pass = context;
    Cell *cell = cell_at(pass->tally, context_class, frame_class);
    if (pass->are_squares)
        cell->squares[pass->measure] += cost.period;
    else
        cost_add(&cell->costs[pass->measure], cost);
}

static void add_rows(Tally *tally, const Grouping *grouping, bool has_inclusive, bool are_squares)
{
    const Profile *profile = grouping->profile;
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++) {
        const uint32_t location = profile->nodes[row->stack].location;
        if (is_of_event(profile, row, tally->side->event) &&
            !selection_has_no_row(grouping->selection, location))
            add_to_cell(&(Pass){tally, DIFF_SELF, are_squares}, grouping->class_of_context[row->context],
                        grouping->class_of_frame[location], row->cost, 0);
    }
    if (!has_inclusive || !profile->row_count)
        return;
    g_autoptr(Chains) chains = chains_trace(grouping, NULL, tally->side->event);
    children_add_up(chains, grouping->frame_classes.count, true, add_to_cell,
                    &(Pass){tally, DIFF_INCLUSIVE, are_squares});
}

/* The squares of the periods are added up over the stacks just as costs are, in rows that have them in place
 * of their periods. Returns their sum. */
static double add_squares(Tally *tally, bool has_inclusive)
{
    const Moments moments = moments_of(tally->side->answer);
    Profile profile = *tally->grouping->profile;
    double total = 0;
    for (size_t i = 0; i < moments.count; i++) {
        const uint32_t row = moments_row(&moments, i);
        if (row != NO_ROW && is_of_event(&profile, &profile.rows[row], tally->side->event))
            total += (double)moments.items[i].period * (double)moments.items[i].period;
    }
    tally->square_unit = fmax(1, ldexp(total, -62));
    g_autofree ProfileRow *rows = g_memdup2(profile.rows, profile.row_count * sizeof(ProfileRow));
    for (uint32_t row = 0; row < profile.row_count; row++)
        rows[row].cost.period = 0;
    for (size_t i = 0; i < moments.count; i++) {
        const uint32_t row = moments_row(&moments, i);
        const double period = (double)moments.items[i].period;
        if (row != NO_ROW && is_of_event(&profile, &rows[row], tally->side->event))
            rows[row].cost.period += (uint64_t)ceil(period * period / tally->square_unit);
    }
    profile.rows = rows;
    Grouping grouping = *tally->grouping;
    grouping.profile = &profile;
    add_rows(tally, &grouping, has_inclusive, true);
    return total;
}

/* A run counts if it has the event, even where the filters leave none of it. */
static GHashTable *total_runs(const Profile *profile, uint32_t event)
{
    GHashTable *totals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (const ProfileRow *row = profile->rows;
         profile->recording->parts && row < profile->rows + profile->row_count; row++) {
        if (!is_of_event(profile, row, event))
            continue;
        const char *name = profile_text(profile, row->context, COLUMN_FILE);
        if (!g_hash_table_contains(totals, name))
            g_hash_table_insert(totals, (char *)name, g_new0(Cost, 1));
        cost_add(g_hash_table_lookup(totals, name), row->cost);
    }
    return totals;
}

static Tally tally_new(Diff *diff, Side which)
{
    DiffSide *side = &diff->sides[which];
    const Selection *selection = side->answer->selection;
    const Profile *whole = selection->whole->profile;
    Tally tally = {side, .cells = interner_new(1, sizeof(Cell) - sizeof(uint64_t))};
    side->run_totals = total_runs(whole, side->event);
    side->runs = MAX(g_hash_table_size(side->run_totals), 1);

    KeyList keys = layout_keys(&side->answer->query->layout);
    g_autofree const Key **matched = g_new(const Key *, keys.count + 1);
    for (size_t i = 0; i < keys.count; i++)
        matched[i] = matching_key(diff->matching, which, keys.keys[i]);
    matched[keys.count] = &run_key;
    tally.grouping = grouping_new(selection, (KeyList){matched, keys.count + (side->runs > 1)});
    add_rows(&tally, tally.grouping, diff->has_inclusive, false);

    const Cost all = whole->events[side->event].total, kept = selection->profile.events[side->event].total;
    side->sampling =
        (Sampling){all.period ? (double)all.period / (double)all.samples : 1, 1,
                   diff->options.by_share ? (double)MAX(side->base.period, 1) : side->runs, side->runs};
    if (whole->moment_count && kept.period)
        side->sampling.dispersion = fmax(1, add_squares(&tally, diff->has_inclusive) /
                                                ((double)kept.period * side->sampling.mean_period));
    return tally;
}

static void tally_clear(Tally *tally)
{
    grouping_free(tally->grouping);
    interner_clear(&tally->cells);
}

static KeyValue cell_value(const Tally *tally, const Cell *cell, size_t key)
{
    const Grouping *grouping = tally->grouping;
    return value_set_get(&grouping->values[key],
                         grouping_value(grouping, key, cell->classes >> 32, (uint32_t)cell->classes));
}

/* What a run's cost is divided by, to be as it is or to be its share. */
static double run_exposure(const Diff *diff, const DiffSide *side, const char *run)
{
    if (!diff->options.by_share || side->runs == 1)
        return side->sampling.exposure / side->runs;
    const Cost *total = g_hash_table_lookup(side->run_totals, run);
    const Cost all = side->answer->selection->whole->profile->events[side->event].total;
    return side->sampling.exposure * (double)MAX(total->period, 1) / (double)MAX(all.period, 1);
}

double diff_run_unit(const Diff *diff, Side side, const char *run)
{
    double one_sample = 0;
    for (const DiffSide *each = diff->sides; each < diff->sides + SIDES; each++)
        one_sample = fmax(one_sample, each->sampling.mean_period * each->runs / each->sampling.exposure);
    return run_exposure(diff, &diff->sides[side], run) * one_sample;
}

static RowSums *sums_at(const Diff *diff, const Interner *rows, uint32_t id)
{
    return (RowSums *)((uint64_t *)interner_record(rows, id) + diff->keys.count);
}

static void merge_tally(const Diff *diff, const Tally *tally, Side side, Interner *rows)
{
    g_autofree uint64_t *numbers = g_new(uint64_t, diff->keys.count + 1);
    for (uint32_t id = 0; id < tally->cells.count; id++) {
        const Cell *cell = interner_record(&tally->cells, id);
        for (size_t key = 0; key < diff->keys.count; key++)
            numbers[key] = cell_value(tally, cell, key).number;
        RowSums *sums = sums_at(diff, rows, intern(rows, numbers, diff->keys.count));
        const char *run = tally->side->runs > 1 ? cell_value(tally, cell, diff->keys.count).text : NULL;
        for (Measure measure = DIFF_SELF; measure <= diff_measure(diff); measure++) {
            const Cost cost = cell->costs[measure];
            const double period = (double)cost.period;
            Evidence *evidence = &sums->evidence[measure][side];
            cost_add(&sums->costs[measure][side], cost);
            evidence->cost += period;
            evidence->squares += fmax(period * period / (double)MAX(cost.samples, 1),
                                      (double)cell->squares[measure] * tally->square_unit);
            evidence_add_run(evidence, period / diff_run_unit(diff, side, run));
        }
    }
}

/* Floating-point sums depend on their order, which must not depend on the number of threads. */
static int compare_runs(const void *left, const void *right, void *tally)
{
    const size_t key = ((const Tally *)tally)->grouping->key_count - 1;
    return value_compare(cell_value(tally, left, key), cell_value(tally, right, key));
}

/* Where a row calls nothing, its two measures are one test. */
static size_t count_tests(const Diff *diff, const Interner *rows, const Sampling sampling[SIDES])
{
    size_t tests = 0;
    for (uint32_t id = 0; id < rows->count; id++) {
        const RowSums *sums = sums_at(diff, rows, id);
        tests += significance_is_in_reach(sampling, sums->evidence[DIFF_SELF]);
        if (diff->has_inclusive &&
            memcmp(sums->costs[DIFF_SELF], sums->costs[DIFF_INCLUSIVE], sizeof sums->costs[0]) != 0)
            tests += significance_is_in_reach(sampling, sums->evidence[DIFF_INCLUSIVE]);
    }
    return tests;
}

static void judge_rows(Diff *diff, const Interner *rows)
{
    const Sampling sampling[SIDES] = {diff->sides[BEFORE].sampling, diff->sides[AFTER].sampling};
    const size_t tests = count_tests(diff, rows, sampling), width = diff->keys.count;
    diff->row_count = rows->count;
    diff->rows = g_malloc0(rows->count * (sizeof(DiffRow) + width * sizeof(char *)));
    for (uint32_t id = 0; id < rows->count; id++) {
        DiffRow *row = &diff->rows[id];
        const RowSums *sums = sums_at(diff, rows, id);
        row->texts = (const char **)(diff->rows + rows->count) + id * width;
        for (size_t key = 0; key < width; key++)
            row->texts[key] = matching_text(diff->matching, ((uint64_t *)interner_record(rows, id))[key]);
        for (Measure measure = DIFF_SELF; measure <= diff_measure(diff); measure++) {
            const PValues values = significance_test(sampling, sums->evidence[measure]);
            row->changes[measure] = (Change){{sums->costs[measure][BEFORE], sums->costs[measure][AFTER]},
                                             fmax(values.sampling, values.spread),
                                             significance_holds(values, tests)};
        }
        if (!diff->has_inclusive)
            row->changes[DIFF_INCLUSIVE] = row->changes[DIFF_SELF];
    }
}

void diff_rows_make(Diff *diff)
{
    Tally tallies[SIDES];
    for (Side side = BEFORE; side < SIDES; side++)
        tallies[side] = tally_new(diff, side);
    g_auto(Interner) rows = interner_new(diff->keys.count, sizeof(RowSums));
    for (Side side = BEFORE; side < SIDES; side++) {
        Tally *tally = &tallies[side];
        if (tally->side->runs > 1)
            g_qsort_with_data(tally->cells.records, (int)tally->cells.count, sizeof(Cell), compare_runs,
                              tally);
        merge_tally(diff, tally, side, &rows);
        tally_clear(tally);
    }
    judge_rows(diff, &rows);
}
