#include "query/query.h"

#include "profile/blocks.h"

FixedKey query_fixed_key(const Query *query, size_t index)
{
    const Filter *filter = &query->options.filter;
    return (FixedKey[FIXABLE_KEYS]){{comm_key, filter_only_comm(filter)},
                                    {object_key, filter_only_name(filter, TEST_OBJECT_NAMES)},
                                    {symbol_key, filter_only_name(filter, TEST_FUNCTION_NAMES)}}[index];
}

bool query_uses_symbols(const Query *query)
{
    const Filter *filter = &query->options.filter;
    bool uses = query->has_graphs || filter->hides_unnamed || filter->parent;
    for (size_t i = 0; i < filter_rule_count(filter); i++)
        uses |= filter_rule_at(filter, i)->test.kind != TEST_OBJECT_NAMES;
    for (size_t i = 0; i < query->layout.keys->len; i++)
        uses |= key_uses_symbols(g_ptr_array_index(query->layout.keys, i));
    return uses;
}

/* As in perf, they all stay if no other key would. */
static void omit_fixed_keys(Query *query)
{
    Layout *layout = &query->layout;
    size_t count = 0;
    for (size_t i = 0; i < FIXABLE_KEYS; i++)
        count += query_fixed_key(query, i).value &&
                 columns_find(layout->shown, query_fixed_key(query, i).key, NULL);
    const bool leaves_some = count < layout->keys->len;
    for (size_t i = 0; leaves_some && i < FIXABLE_KEYS; i++)
        if (query_fixed_key(query, i).value)
            layout_remove_key(layout, query_fixed_key(query, i).key);
}

static bool settle_filter(Query *query, const Recording *recording, GError **error)
{
    Filter *filter = &query->options.filter;
    if (!filter->parent && columns_find(query->layout.shown, parent_keys, NULL))
        filter->parent = DEFAULT_PARENT;
    filter->charges_callees = query->options.splits_by_callee;
    if (filter->charges_callees)
        query->callers_first = switch_or(query->options.graphs.callers_first, true);
    filter->callers_first = query->callers_first;
    if (query->options.omits_fixed_keys && !query->options.hierarchy)
        omit_fixed_keys(query);
    return filter_add_needs(filter, recording, &query->needs, error);
}

static void gather_needs(Query *query)
{
    const Layout *layout = &query->layout;
    query->needs.stacks |= layout->has_children || query->has_graphs;
    for (size_t i = 0; i < layout->shown->len; i++) {
        const ReportColumn *column = &g_array_index(layout->shown, ReportColumn, i);
        const Key *key = column->key;
        query->needs.columns |= key ? key->columns : column->field->columns;
        query->needs.stacks |= key && key->needs_stacks;
        query->frames.lines |= key && key->needs_lines;
        if (key && key->add_needs)
            key->add_needs(key, &query->needs);
    }
    query->frames.lines |= query->has_graphs && query->options.graphs.key != GRAPH_BY_FUNCTION;
    query->frames.inlines = query->needs.stacks && query->options.inlines != SWITCH_OFF;
    query->frames.full_paths = query->options.full_paths;
}

/* Configured keys take the place of the usual ones only, not of those that a mode has for itself. */
static const char *default_keys(const Query *query)
{
    const char *configured = query->options.default_keys;
    const char *keys =
        query->options.graphs.branch_notes ? HISTORY_KEYS : catalog_default_keys(query->catalog);
    return configured && *configured && g_str_equal(keys, DEFAULT_KEYS) ? configured : keys;
}

static bool has_branch_records(const EventList *list)
{
    for (uint32_t i = 0; i < list->events->len; i++)
        if (event_has_branch_records(event_at(list, i)))
            return true;
    return false;
}

static bool choose_counting(const Recording *recording, const QueryOptions *options, Counting *counting,
                            GError **error)
{
    const uint64_t fields = event_list_fields(&recording->header.events);
    if (options->memory && options->branch_stack == SWITCH_ON)
        return fail_usage(error,
                          "--mem-mode and --branch-stack count different things; leave out one of them");
    if (options->memory && !(fields & PERF_SAMPLE_DATA_SRC))
        return fail(error,
                    "%s has no memory accesses; --mem-mode needs `perf record -d` or `perf mem record`",
                    recording->name);
    if (options->branch_stack == SWITCH_ON && !(fields & PERF_SAMPLE_BRANCH_STACK))
        return fail(error, "%s has no branch records; --branch-stack needs `perf record -b`",
                    recording->name);
    if (options->total_cycles) {
        *counting = COUNT_BLOCKS;
        if (options->memory || options->graphs.branches)
            return fail_usage(error,
                              "--total-cycles counts blocks; leave out --mem-mode and the branch history");
        return has_branch_records(&recording->header.events) ||
               fail(error, "%s has no branch records; --total-cycles needs `perf record -b`",
                    recording->name);
    }
    const bool branches = !options->graphs.branches &&
                          switch_or(options->branch_stack, has_branch_records(&recording->header.events));
    *counting = options->memory ? COUNT_WEIGHTS : branches ? COUNT_BRANCHES : COUNT_SAMPLES;
    return true;
}

/* Then each row's own cost is the answer, and Children would add the indirect callers or callees. */
static bool splits_one_function(const QueryOptions *options)
{
    return filter_rule(&options->filter, RULE_CALLERS) || options->splits_by_callee;
}

static bool shows_ipc(const Layout *layout)
{
    return columns_find(layout->shown, ipc_key, NULL) || columns_find(layout->shown, coverage_key, NULL);
}

static void offer_ipc(Query *query)
{
    Layout *layout = &query->layout;
    query->offers_ipc = columns_find(layout->shown, symbol_key, NULL) && !shows_ipc(layout) &&
                        !query->options.hierarchy && !query->options.fields;
    if (!query->offers_ipc)
        return;
    layout_add_key(layout, ipc_key, symbol_key);
    layout_add_key(layout, coverage_key, ipc_key);
}

bool query_fit(Query *query, const Profile *profile, GError **error)
{
    if (profile->has_block_cycles || !shows_ipc(&query->layout))
        return true;
    if (!query->offers_ipc)
        return fail(error,
                    "%s has no cycle counts; IPC needs `perf record -b` on a processor that counts them",
                    profile->recording->name);
    layout_remove_key(&query->layout, ipc_key);
    layout_remove_key(&query->layout, coverage_key);
    return true;
}

Query *query_new(const Recording *recording, const QueryOptions *options, GError **error)
{
    g_autoptr(Query) query = g_new0(Query, 1);
    query->options = *options;
    if (!choose_counting(recording, options, &query->needs.counting, error))
        return NULL;
    const Counting counting = query->needs.counting;
    query->catalog = catalog_new(recording, &options->keys, counting, error);
    if (!query->catalog)
        return NULL;
    /* The default keys of --mem-mode are the same whatever was recorded. */
    if (counting == COUNT_WEIGHTS && (!options->sort || strchr(options->sort, '+')))
        catalog_assume_fields(query->catalog, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_ADDR);

    const bool has_stacks = counting != COUNT_BRANCHES && counting != COUNT_BLOCKS &&
                            event_list_fields(&recording->header.events) & STACK_FIELDS;
    const bool children = has_stacks && counting == COUNT_SAMPLES &&
                          switch_or(options->children, !splits_one_function(options)) && !options->hierarchy;
    g_autofree char *fields = g_strconcat(
        children ? "overhead_children," : "",
        options->total_cycles ? "cycles_share,total_cycles,mean_cycles_share,mean_cycles" : "overhead",
        options->cpu_utilization ? ",overhead_sys,overhead_us" : "", options->sample_counts ? ",sample" : "",
        options->total_period ? ",period" : "", NULL);
    const LayoutRequest request = {
        options->sort, options->fields,    default_keys(query),
        fields,        options->hierarchy, .last_keys = options->filter.parent ? parent_keys->name : NULL};
    if (!layout_parse(&query->layout, query->catalog, &request, error))
        return NULL;
    if (options->hierarchy && query->layout.has_children) {
        fail_usage(error, "a hierarchy cannot show Children; leave out --hierarchy or overhead_children");
        return NULL;
    }
    const bool has_history = options->graphs.branches && has_branch_records(&recording->header.events);
    if (options->graphs.branch_notes && !has_history) {
        fail(error, "%s has no branch records; --branch-history needs `perf record -b`", recording->name);
        return NULL;
    }
    query->has_graphs = (has_stacks || has_history) && options->graphs.mode != GRAPH_NONE;
    query->needs.branch_history = has_history && query->has_graphs;
    /* A hierarchy or -F may leave Children out, but as in perf only --no-children turns graphs round. */
    query->callers_first = switch_or(options->graphs.callers_first,
                                     options->hierarchy ? has_stacks && options->children != SWITCH_OFF
                                                        : children || query->layout.has_children);
    if (!settle_filter(query, recording, error))
        return NULL;
    if (has_branch_records(&recording->header.events))
        offer_ipc(query);
    gather_needs(query);
    return g_steal_pointer(&query);
}

void query_free(Query *query)
{
    if (!query)
        return;
    layout_clear(&query->layout);
    catalog_free(query->catalog);
    g_free(query);
}
