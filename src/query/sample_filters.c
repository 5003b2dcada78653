#include "query/sample_filters.h"

#include "base/interner.h"
#include "perfdata/topology.h"
#include "query/name_set.h"
#include "query/selection_edit.h"
#include "query/time_ranges.h"
#include "query/wait_times.h"

enum { MOST_NUMBERS_LISTED = 8 };

typedef struct {
    uint64_t value;
    bool passes;
} Verdict;

/* One column's distinct values, each to be judged once. */
typedef struct {
    Interner verdicts;
    uint32_t *of_context;
} Values;

static Values values_new(const Profile *profile, Column column)
{
    Values values = {interner_new(1, sizeof(Verdict) - sizeof(uint64_t)),
                     g_new(uint32_t, profile->context_count)};
    for (uint32_t i = 0; i < profile->context_count; i++)
        values.of_context[i] = intern(&values.verdicts, &(uint64_t){profile_column(profile, i, column)}, 1);
    return values;
}

static void values_clear(Values *values)
{
    interner_clear(&values->verdicts);
    g_free(values->of_context);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Values, values_clear)

bool selection_check_left(const Selection *selection, const char *label, GError **error)
{
    return selection->profile.row_count ||
           fail(error, "no sample is left after %s; widen the filters", label);
}

static bool keep_passing(Selection *selection, const Values *values, const char *label, GError **error)
{
    g_autofree bool *keeps = g_new(bool, selection->profile.context_count);
    for (uint32_t i = 0; i < selection->profile.context_count; i++)
        keeps[i] = ((const Verdict *)interner_record(&values->verdicts, values->of_context[i]))->passes;
    selection_keep_rows(selection, keeps, NULL);
    return selection_check_left(selection, label, error);
}

static int compare_numbers(const void *left, const void *right)
{
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

static bool explain_numbers(GArray *present, const char *label, GError **error)
{
    g_array_sort(present, compare_numbers);
    g_autoptr(GString) list = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < present->len; i++) {
        const int32_t *number = &g_array_index(present, int32_t, i);
        if ((!i || number[-1] != *number) && count++ < MOST_NUMBERS_LISTED)
            g_string_append_printf(list, "%s%d", i ? ", " : "", *number);
    }
    if (count > MOST_NUMBERS_LISTED)
        g_string_append_printf(list, " and %zu more", count - MOST_NUMBERS_LISTED);
    return fail(error, "%s matches no sample; the recording has %s", label, list->str);
}

typedef struct {
    const GArray *wanted;
    Column column;
    const char *label;
    bool by_socket;
} NumberTest;

static bool select_numbers(Selection *selection, NumberTest test, GError **error)
{
    if (!test.wanted)
        return true;
    g_auto(Values) values = values_new(&selection->profile, test.column);
    g_autoptr(GArray) present = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool any = false;
    for (uint32_t id = 0; id < values.verdicts.count; id++) {
        Verdict *verdict = interner_record(&values.verdicts, id);
        const uint32_t number =
            test.by_socket ? topology_socket_of(&selection->profile.recording->header, verdict->value)
                           : verdict->value;
        verdict->passes = id_list_has(test.wanted, test.by_socket ? number : verdict->value);
        any |= verdict->passes;
        g_array_append_val(present, number);
    }
    return any ? keep_passing(selection, &values, test.label, error)
               : explain_numbers(present, test.label, error);
}

typedef struct {
    char **wanted;
    Column column;
    const char *label, *noun;
} NameTest;

static const char *name_in(const Verdict *verdict)
{
    return verdict->value ? GSIZE_TO_POINTER(verdict->value) : "unknown";
}

static bool select_names(Selection *selection, NameTest test, GError **error)
{
    if (!test.wanted)
        return true;
    g_auto(Values) values = values_new(&selection->profile, test.column);
    g_auto(NameSet) wanted = name_set_new(test.wanted);
    bool any = false;
    for (uint32_t id = 0; id < values.verdicts.count; id++) {
        Verdict *verdict = interner_record(&values.verdicts, id);
        verdict->passes = name_set_meet(&wanted, name_in(verdict));
        any |= verdict->passes;
    }
    g_auto(Suggestions) near = {.wanted = name_set_first_unmet(&wanted)};
    for (uint32_t id = 0; near.wanted && id < values.verdicts.count; id++)
        suggestions_offer(&near, name_in(interner_record(&values.verdicts, id)));
    g_autofree char *complaint =
        near.wanted ? name_set_complaint(&wanted, test.label, test.noun, &near) : NULL;
    if (!any && complaint)
        return fail(error, "%s", complaint);
    if (complaint)
        g_ptr_array_add(selection->warnings, g_steal_pointer(&complaint));
    return keep_passing(selection, &values, test.label, error);
}

static int compare_starts(const void *left, const void *right)
{
    const uint64_t a = ((const NumberRange *)left)->first, b = ((const NumberRange *)right)->first;
    return (a > b) - (a < b);
}

/* Puts the spans in order, and joins those that overlap. */
static void join_spans(GArray *spans)
{
    g_array_sort(spans, compare_starts);
    NumberRange *all = (void *)spans->data;
    size_t count = 0;
    for (size_t i = 0; i < spans->len; i++) {
        if (count && all[i].first <= all[count - 1].last)
            all[count - 1].last = MAX(all[count - 1].last, all[i].last);
        else if (all[i].first <= all[i].last)
            all[count++] = all[i];
    }
    g_array_set_size(spans, count);
}

static void keep_timed_rows(Selection *selection)
{
    const Profile *profile = &selection->profile;
    g_autofree bool *keeps = g_new(bool, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++)
        keeps[i] = number_list_has(selection->spans, profile_column(profile, i, COLUMN_TIME));
    selection_keep_rows(selection, keeps, NULL);
}

static bool select_times(Selection *selection, const GArray *times, GError **error)
{
    if (!times)
        return true;
    const Profile *profile = &selection->profile;
    selection->spans = time_ranges_resolve(times, profile->first_time, profile->last_time);
    join_spans(selection->spans);
    if (profile_has_column(profile, COLUMN_TIME) && (profile->block_count || !profile_has_waits(profile)))
        keep_timed_rows(selection);
    else
        selection_keep_moments(selection);
    return profile->row_count ||
           fail(error,
                "--time matches no sample; they run from %.6f to %.6f, which from the start is 0s,%.6fs",
                (double)profile->first_time / 1e9, (double)profile->last_time / 1e9,
                profile_seconds(profile));
}

bool select_cpus_and_times(Selection *selection, const Filter *filter, GError **error)
{
    return select_times(selection, filter->times, error) &&
           select_numbers(selection, (NumberTest){filter->cpus, COLUMN_CPU, "--cpu", false}, error);
}

bool select_threads_and_sockets(Selection *selection, const Filter *filter, GError **error)
{
    return select_names(selection, (NameTest){filter->hosts, COLUMN_HOST, "--hosts", "host"}, error) &&
           select_names(selection, (NameTest){filter->comms, COLUMN_COMM, "--comms", "command"}, error) &&
           select_numbers(selection, (NumberTest){filter->pids, COLUMN_PID, "--pid", false}, error) &&
           select_numbers(selection, (NumberTest){filter->tids, COLUMN_TID, "--tid", false}, error) &&
           select_numbers(selection, (NumberTest){filter->sockets, COLUMN_CPU, "--socket-filter", true},
                          error);
}
