#include "cli/filter_options.h"
#include "query/time_ranges.h"

#define AT(member) offsetof(FilterSettings, member)

const Option filter_options[] = {
    {"comms", 'c', OPTION_TEXT, AT(comms), "NAMES",
     "only these commands; file://FILE has a name on each line"},
    {"hosts", 0, OPTION_TEXT, AT(hosts), "NAMES", "only these hosts, of several recordings"},
    {"pid", 0, OPTION_TEXT, AT(pids), "IDS", "only these processes"},
    {"tid", 0, OPTION_TEXT, AT(tids), "IDS", "only these threads"},
    {"cpu", 'C', OPTION_TEXT, AT(cpus), "CPUS", "only these processors, such as 0,4-7"},
    {"socket-filter", 0, OPTION_TEXT, AT(sockets), "N", "only this socket"},
    {"time", 0, OPTION_TEXT, AT(times), "RANGES",
     "only these times: 1234.5,1236 or 2s,3.5s or 10%-30% or 10%/2"},
    {"dsos", 'd', OPTION_TEXT, AT(objects), "NAMES", "only these shared objects"},
    {"symbols", 'S', OPTION_TEXT, AT(symbols), "NAMES", "only these functions"},
    {"symbol-filter", 0, OPTION_TEXT, AT(symbol_part), "TEXT", "only functions with TEXT in their name"},
    {"hide-unresolved", 'U', OPTION_FLAG, AT(filter.hides_unnamed), NULL, "leave out code without a name"},
    {"focus", 0, OPTION_TEXT_LIST, AT(focused), "REGEX", "only samples with such a function in their stack"},
    {"ignore", 0, OPTION_TEXT_LIST, AT(ignored), "REGEX",
     "only samples without such a function in their stack"},
    {"hide-frames", 0, OPTION_TEXT_LIST, AT(hidden), "REGEX", "charge such functions to their callers"},
    {"collapse-recursion", 0, OPTION_FLAG, AT(collapses_recursion), NULL,
     "make a function that calls itself one frame"},
    {"ignore-callees", 0, OPTION_TEXT, AT(ignored_callees), "REGEX",
     "charge such functions with all they call"},
    {"callers", 0, OPTION_TEXT, AT(callers), "SYMBOL", "split this function's cost by who called it"},
    {"callees", 0, OPTION_TEXT, AT(callees), "SYMBOL", "split this function's cost by what it called"},
    {"parent", 'p', OPTION_TEXT, AT(filter.parent), "REGEX",
     "group samples by such a function in their stack"},
    {"exclude-other", 'x', OPTION_FLAG, AT(filter.excludes_other), NULL, "only samples that have a parent"},
    {"max-stack", 0, OPTION_TEXT, AT(max_stack), "N",
     "keep N frames of each stack, in the order of its graph"},
    {"percentage", 0, OPTION_TEXT, AT(percentage), "KIND",
     "absolute (the default), or relative to what the filters keep"},
    {0},
};

static bool read_percentage(const char *text, void *is_relative, GError **error)
{
    const int choice =
        options_choose("percentage", text, (const char *[]){"absolute", "relative", NULL}, error);
    *(bool *)is_relative = choice > 0;
    return choice >= 0;
}

const Setting filter_settings[] = {
    {"hist.percentage", read_percentage, AT(filter.is_relative)},
    {0},
};

static void rule_clear(void *rule)
{
    g_strfreev(((FilterRule *)rule)->test.texts);
}

static bool add_rule(Filter *filter, FrameAction action, FrameTestKind kind, const char *text,
                     const char *label, GError **error)
{
    if (!text)
        return true;
    char **texts = kind == TEST_FUNCTION_NAMES || kind == TEST_OBJECT_NAMES
                       ? name_list_parse(text, label, error)
                       : g_strdupv((char *[]){(char *)text, NULL});
    if (texts)
        g_array_append_vals(filter->rules, &(FilterRule){action, .test = {kind, texts, label}}, 1);
    return texts;
}

static void add_regexes(Filter *filter, FrameAction action, const GPtrArray *regexes, const char *label)
{
    for (size_t i = 0; regexes && i < regexes->len; i++)
        add_rule(filter, action, TEST_FUNCTION_REGEX, regexes->pdata[i], label, NULL);
}

static bool add_rules(FilterSettings *settings, GError **error)
{
    Filter *filter = &settings->filter;
    if (settings->callers && settings->callees)
        return fail_usage(error, "--callers and --callees answer different questions; give one of them");
    filter->rules = g_array_new(FALSE, FALSE, sizeof(FilterRule));
    g_array_set_clear_func(filter->rules, rule_clear);
    add_regexes(filter, RULE_FOCUS, settings->focused, "--focus");
    add_regexes(filter, RULE_IGNORE, settings->ignored, "--ignore");
    add_regexes(filter, RULE_HIDE, settings->hidden, "--hide-frames");
    const FilterRule collapse = {RULE_COLLAPSE_RECURSION,
                                 .test = {TEST_IS_NAMED, NULL, "--collapse-recursion"}};
    g_array_append_vals(filter->rules, &collapse, settings->collapses_recursion);
    return add_rule(filter, RULE_IGNORE_CALLEES, TEST_FUNCTION_REGEX, settings->ignored_callees,
                    "--ignore-callees", error) &&
           add_rule(filter, RULE_CALLERS, TEST_FUNCTION_NAMES, settings->callers, "--callers", error) &&
           add_rule(filter, RULE_ROOT, TEST_FUNCTION_NAMES, settings->callees, "--callees", error) &&
           add_rule(filter, RULE_ROWS, TEST_FUNCTION_NAMES, settings->symbols, "--symbols", error) &&
           add_rule(filter, RULE_ROWS, TEST_FUNCTION_PART, settings->symbol_part, "--symbol-filter", error) &&
           add_rule(filter, RULE_ROWS, TEST_OBJECT_NAMES, settings->objects, "--dsos", error);
}

static bool parse_numbers(const char *text, const char *label, GArray **ranges, GError **error)
{
    return !text || (*ranges = number_list_parse(text, label, error));
}

/* As in perf, a limit of 0 leaves the sampled frame. */
static bool parse_max_stack(const char *text, unsigned *max_stack, GError **error)
{
    guint64 depth = 0;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &depth, NULL))
        return fail_usage(error, "--max-stack needs a whole number from 0 up, not '%s'", text);
    *max_stack = text ? MAX(depth, 1) : 0;
    return true;
}

bool filter_settings_finish(FilterSettings *settings, NameStyle names, GError **error)
{
    Filter *filter = &settings->filter;
    filter->names = names & ~NAMES_COLLAPSED; /* shortening names must not change what is counted */
    if (filter->excludes_other && !filter->parent)
        filter->parent = DEFAULT_PARENT;
    return (!settings->percentage || read_percentage(settings->percentage, &filter->is_relative, error)) &&
           (!settings->hosts || (filter->hosts = name_list_parse(settings->hosts, "--hosts", error))) &&
           (!settings->comms || (filter->comms = name_list_parse(settings->comms, "--comms", error))) &&
           (!settings->times || (filter->times = time_ranges_parse(settings->times, error))) &&
           parse_numbers(settings->pids, "--pid", &filter->pids, error) &&
           parse_numbers(settings->tids, "--tid", &filter->tids, error) &&
           parse_numbers(settings->cpus, "--cpu", &filter->cpus, error) &&
           parse_numbers(settings->sockets, "--socket-filter", &filter->sockets, error) &&
           parse_max_stack(settings->max_stack, &filter->max_stack, error) && add_rules(settings, error);
}

void filter_settings_clear(FilterSettings *settings)
{
    Filter *filter = &settings->filter;
    GArray **arrays[] = {&filter->cpus, &filter->times,   &filter->pids,
                         &filter->tids, &filter->sockets, &filter->rules};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_clear_pointer(arrays[i], g_array_unref);
    g_clear_pointer(&filter->comms, g_strfreev);
    g_clear_pointer(&filter->hosts, g_strfreev);
    g_clear_pointer(&settings->focused, g_ptr_array_unref);
    g_clear_pointer(&settings->ignored, g_ptr_array_unref);
    g_clear_pointer(&settings->hidden, g_ptr_array_unref);
}
