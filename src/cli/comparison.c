#include "cli/comparison.h"

#include "query/trust.h"

#define AT(member) offsetof(Comparison, member)

const Option comparison_options[] = {
    {"before", 0, OPTION_TEXT_LIST, AT(paths[BEFORE]), "FILE",
     "in place of BEFORE; repeat it, or quote a pattern, for several runs"},
    {"after", 0, OPTION_TEXT_LIST, AT(paths[AFTER]), "FILE", "the same for AFTER"},
    {"event", 'e', OPTION_TEXT, AT(options.event), "NAME",
     "the event to compare (default: the first that both sides have)"},
    {"shares", 0, OPTION_FLAG, AT(options.by_share), NULL,
     "compare shares of the total, for recordings of unequal work"},
    {0},
};

static bool settle_paths(Comparison *comparison, const GPtrArray *operands, GError **error)
{
    const unsigned given = operands ? operands->len : 0,
                   missing = !comparison->paths[BEFORE] + !comparison->paths[AFTER];
    if (given > missing)
        return fail_usage(error, "a diff has two sides; for several recordings a side, quote a pattern such "
                                 "as 'old-*.data', or repeat --before and --after");
    /* As in perf, what is not named is the latest recording, and then the one before it. */
    const char *const defaults[SIDES] = {"perf.data.old", "perf.data"};
    for (unsigned side = BEFORE, used = 0; side < SIDES; side++) {
        if (comparison->paths[side])
            continue;
        comparison->paths[side] = g_ptr_array_new();
        g_ptr_array_add(comparison->paths[side],
                        used < given ? operands->pdata[used++] : (void *)defaults[side]);
    }
    return true;
}

static bool open_side(Input *input, const Input *common, GPtrArray *paths, GError **error)
{
    *input = (Input){.paths = g_ptr_array_ref(paths),
                     .search = common->search,
                     .jobs = common->jobs,
                     .force = common->force,
                     .how_to_name = "as in `hotlens diff BEFORE AFTER`"};
    if (input->search.folders)
        g_ptr_array_ref(input->search.folders);
    return input_open(input, error);
}

bool comparison_open(Comparison *comparison, const Input *common, const GPtrArray *operands, GError **error)
{
    if (!settle_paths(comparison, operands, error))
        return false;
    comparison->options.names = input_name_style(common);
    for (Side side = BEFORE; side < SIDES; side++) {
        Input *input = &comparison->inputs[side], *first = &comparison->inputs[BEFORE];
        if (!open_side(input, common, comparison->paths[side], error))
            return false;
        /* What both sides ran is then read once. An archive has its own binaries. */
        Input *owner = input->search.symfs == first->search.symfs ? first : input;
        input_open_binaries(owner);
        comparison->explorers[side] =
            (Explorer){input->recording, owner->binaries, input->jobs, .progress = owner->progress};
    }
    return true;
}

Diff *comparison_ask(Comparison *comparison, const Question *question, GError **error)
{
    Explorer *const explorers[SIDES] = {&comparison->explorers[BEFORE], &comparison->explorers[AFTER]};
    Diff *diff = diff_ask(explorers, question, &comparison->options, error);
    for (Side side = BEFORE; side < SIDES; side++)
        progress_bar_stop(&comparison->inputs[side].bar);
    return diff;
}

static void add_warnings(GPtrArray *to, const char *name, const GPtrArray *warnings)
{
    for (size_t i = 0; i < warnings->len; i++) {
        const char *text = warnings->pdata[i];
        g_autofree char *line =
            g_str_has_prefix(text, name) ? g_strdup(text) : g_strdup_printf("%s: %s", name, text);
        if (!g_ptr_array_find_with_equal_func(to, line, g_str_equal, NULL))
            g_ptr_array_add(to, g_steal_pointer(&line));
    }
}

static void warn_of_idle_runs(GPtrArray *to, const Diff *diff, Side side, const GPtrArray *parts)
{
    g_autoptr(GHashTable) runs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree void **names = g_hash_table_get_keys_as_array(diff->sides[side].run_totals, NULL);
    for (void **name = names; *name; name++)
        g_hash_table_add(runs, *name);
    for (size_t i = 0; parts && i < parts->len; i++) {
        const Recording *part = parts->pdata[i];
        if (part->sample_records && !g_hash_table_contains(runs, part->name))
            g_ptr_array_add(
                to, g_strdup_printf(
                        "%s is left out, as it has no samples of %s; record all runs with the same `perf "
                        "record -e`",
                        part->name,
                        diff->sides[side].answer->selection->profile.events[diff->sides[side].event].name));
    }
}

GPtrArray *comparison_warnings(const Comparison *comparison, const Diff *diff)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (Side side = BEFORE; side < SIDES; side++) {
        const Answer *answer = diff->sides[side].answer;
        const Input *input = &comparison->inputs[side];
        const char *name = input->recording->name;
        g_auto(Trust) trust = trust_assess(answer->selection->whole->profile, TRUST_BRIEF);
        if (!query_uses_symbols(answer->query))
            g_array_set_size(trust.shortfalls[SHORTFALL_UNNAMED].causes, 0);
        g_autoptr(GPtrArray) warnings = trust_warnings(&trust);
        input_reword(input, warnings);
        add_warnings(all, name, warnings);
        add_warnings(all, name, answer->selection->whole->warnings);
        add_warnings(all, name, answer->selection->warnings);
        warn_of_idle_runs(all, diff, side, input->recording->parts);
        if (answer->lack)
            g_ptr_array_add(all, g_strdup_printf("%s counts as empty: %s", name, answer->lack->message));
    }
    return all;
}

void comparison_clear(Comparison *comparison)
{
    /* AFTER may use the binaries of BEFORE. */
    for (Side side = SIDES; side-- > 0;) {
        explorer_clear(&comparison->explorers[side]);
        input_clear(&comparison->inputs[side]);
        g_clear_pointer(&comparison->paths[side], g_ptr_array_unref);
    }
}
