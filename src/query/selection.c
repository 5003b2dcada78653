#include "query/selection.h"

#include "query/frame_test.h"
#include "query/recursion.h"
#include "query/sample_filters.h"
#include "query/selection_edit.h"
#include "query/stack_filters.h"

/* Matching nothing is an error where that leaves nothing to show, and else worth a warning. */
static bool accept(Selection *selection, FrameMatches *matches, bool must_match, GError **error)
{
    if (matches->is_empty && must_match)
        return fail(error, "%s", matches->complaint);
    if (matches->complaint)
        g_ptr_array_add(selection->warnings, g_steal_pointer(&matches->complaint));
    return true;
}

static void deny_rows(Selection *selection, const bool *passes)
{
    if (!selection->has_no_row)
        selection->has_no_row = g_new0(bool, selection->frames->count);
    for (uint32_t i = 0; i < selection->frames->count; i++)
        selection->has_no_row[i] |= !passes[i];
}

static const struct {
    void (*apply)(Selection *selection, const bool *passes);
    bool must_match;
} actions[] = {
    [RULE_FOCUS] = {stacks_focus, true},
    [RULE_IGNORE] = {stacks_ignore, false},
    [RULE_IGNORE_CALLEES] = {stacks_ignore_callees, false},
    [RULE_HIDE] = {stacks_hide, false},
    [RULE_COLLAPSE_RECURSION] = {stacks_collapse_recursion, false},
    [RULE_ROOT] = {stacks_to_root, true},
    [RULE_CALLERS] = {stacks_to_callers, true},
    [RULE_ROWS] = {deny_rows, true},
};

static bool is_last_root(const Filter *filter, size_t index)
{
    for (size_t i = index + 1; i < filter_rule_count(filter); i++)
        if (filter_rule_at(filter, i)->action == RULE_ROOT)
            return false;
    return filter_rule_at(filter, index)->action == RULE_ROOT;
}

static bool apply_rules(Selection *selection, const Filter *filter, FrameAction action, GError **error)
{
    for (size_t i = 0; i < filter_rule_count(filter); i++) {
        const FilterRule *rule = filter_rule_at(filter, i);
        if (rule->action != action)
            continue;
        g_auto(FrameMatches) matches = frame_test_run(&rule->test, selection->frames, filter->names);
        if (!accept(selection, &matches, actions[action].must_match, error))
            return false;
        if (filter->charges_callees && is_last_root(filter, i))
            stacks_to_callees(selection, matches.passes);
        else
            actions[action].apply(selection, matches.passes);
        if (!selection_check_left(selection, rule->test.label, error))
            return false;
    }
    return true;
}

static bool hide_unnamed(Selection *selection, GError **error)
{
    const FrameSet *frames = selection->frames;
    g_autofree bool *is_named = g_new(bool, frames->count), *is_unnamed = g_new(bool, frames->count);
    for (uint32_t i = 0; i < frames->count; i++) {
        is_named[i] = frame_function(&frames->frames[i]);
        is_unnamed[i] = !is_named[i];
    }
    stacks_keep_sampled(selection, is_named);
    stacks_hide(selection, is_unnamed);
    return selection->profile.row_count ||
           fail(error, "--hide-unresolved leaves nothing, as no sample has a name; `hotlens info` says why");
}

static bool find_parents(Selection *selection, const Filter *filter, GError **error)
{
    const FrameTest test = {TEST_FUNCTION_REGEX, (char *[]){(char *)filter->parent, NULL}, "--parent"};
    g_auto(FrameMatches) matches = frame_test_run(&test, selection->frames, filter->names);
    if (!accept(selection, &matches, filter->excludes_other, error))
        return false;
    if (filter->excludes_other)
        stacks_focus(selection, matches.passes);
    stacks_find_parents(selection, matches.passes, filter->callers_first);
    return selection_check_left(selection, "--exclude-other", error);
}

/* A sample without a row in its stack adds to nothing. If percentages are relative, only those count that
 * were taken in a row: Self then adds up to 100%, and Children cannot exceed that. */
static bool keep_rows_samples(Selection *selection, const Filter *filter, GError **error)
{
    g_autofree bool *has_row = g_new(bool, selection->frames->count);
    for (uint32_t i = 0; i < selection->frames->count; i++)
        has_row[i] = !selection->has_no_row[i];
    stacks_focus(selection, has_row);
    const char *label = filter_rule(filter, RULE_ROWS)->test.label;
    if (!selection_check_left(selection, label, error))
        return false;
    if (filter->is_relative)
        stacks_keep_sampled(selection, has_row);
    return selection->profile.row_count ||
           fail(error, "what %s names has no samples of its own; --focus keeps those of all that it calls",
                label);
}

static void add_up(const Profile *profile, Cost *totals)
{
    memset(totals, 0, profile->event_count * sizeof(Cost));
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->row_count; row++)
        cost_add(&totals[profile_column(profile, row->context, COLUMN_EVENT)], row->cost);
}

static void settle(Selection *selection, bool is_relative)
{
    Profile *profile = &selection->profile;
    selection_prune(selection);
    g_autofree Cost *totals = g_new(Cost, profile->event_count);
    add_up(profile, totals);
    profile->events = g_memdup2(profile->events, profile->event_count * sizeof(ProfileEvent));
    for (uint32_t event = 0; event < profile->event_count; event++)
        profile->events[event].total = totals[event];
    if (is_relative)
        memcpy(selection->bases, totals, profile->event_count * sizeof(Cost));
}

static bool is_changed(const Selection *selection)
{
    return selection->profile.rows != selection->whole->profile->rows;
}

static void limit_stacks(Selection *selection, const Filter *filter)
{
    /* A mark is a node that is no frame. */
    const bool ends_in_mark = filter->charges_callees;
    if (filter->max_stack && filter->callers_first)
        stacks_keep_outermost(selection, filter->max_stack);
    else if (filter->max_stack)
        stacks_keep_innermost(selection, filter->max_stack + ends_in_mark);
}

static bool apply_filter(Selection *selection, const Filter *filter, GError **error)
{
    if (!select_cpus_and_times(selection, filter, error) ||
        (filter->hides_unnamed && !hide_unnamed(selection, error)))
        return false;
    if (is_changed(selection))
        add_up(&selection->profile, selection->bases);
    if (!select_threads_and_sockets(selection, filter, error) ||
        (filter->parent && !find_parents(selection, filter, error)))
        return false;
    if (filter->trims_starts)
        stacks_trim_starts(selection);
    for (FrameAction action = RULE_FOCUS; action < RULE_ROWS; action++)
        if (!apply_rules(selection, filter, action, error))
            return false;
    limit_stacks(selection, filter);
    return apply_rules(selection, filter, RULE_ROWS, error) &&
           (!selection->has_no_row || keep_rows_samples(selection, filter, error));
}

Selection *selection_new(const FrameSet *frames, const Filter *filter, GError **error)
{
    const Profile *profile = frames->profile;
    g_autoptr(Selection) selection = g_new(Selection, 1);
    *selection = (Selection){*profile, frames,
                             frames,   g_new(Cost, profile->event_count),
                             NULL,     .warnings = g_ptr_array_new_with_free_func(g_free)};
    for (uint32_t event = 0; event < profile->event_count; event++)
        selection->bases[event] = profile->events[event].total;
    if (!apply_filter(selection, filter, error))
        return NULL;
    if (is_changed(selection))
        settle(selection, filter->is_relative);
    return g_steal_pointer(&selection);
}

Selection *selection_new_empty(const FrameSet *frames)
{
    Selection *selection = selection_new(frames, &(Filter){0}, NULL);
    Profile *profile = &selection->profile;
    profile->row_count = profile->context_count = 0;
    profile->events = g_memdup2(profile->events, profile->event_count * sizeof(ProfileEvent));
    for (uint32_t event = 0; event < profile->event_count; event++)
        profile->events[event].total = (Cost){0};
    return selection;
}

void selection_free(Selection *selection)
{
    if (!selection)
        return;
    selection_release(selection);
    g_ptr_array_unref(selection->warnings);
    g_clear_pointer(&selection->spans, g_array_unref);
    g_free(selection->has_no_row);
    g_free(selection->bases);
    g_free(selection);
}
