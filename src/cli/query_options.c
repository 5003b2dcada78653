#include "cli/query_options.h"

#include "query/query.h"

#define AT(member) offsetof(QueryOptions, member)

const Option query_options[] = {
    {"sort", 's', OPTION_TEXT, AT(sort), "KEYS",
     "group by these (default: " DEFAULT_KEYS "); +KEYS adds to the default"},
    {"fields", 'F', OPTION_TEXT, AT(fields), "KEYS", "the columns, in order; +KEYS adds to the default"},
    {"hierarchy", 'H', OPTION_FLAG, AT(hierarchy), NULL, "a level for each key, or for each {KEY,KEY}"},
    {"children", 0, OPTION_SWITCH, AT(children), NULL,
     "show the cost of all that a row calls (default with stacks)"},
    {"branch-stack", 'b', OPTION_SWITCH, AT(branch_stack), NULL,
     "count branch records, not samples (default if there are any)"},
    {"mem-mode", 0, OPTION_FLAG, AT(memory), NULL, "count memory accesses by their weight"},
    {"show-nr-samples", 'n', OPTION_FLAG, AT(sample_counts), NULL, "add a column of sample counts"},
    {"show-total-period", 0, OPTION_FLAG, AT(total_period), NULL, "add a column of periods"},
    {"showcpuutilization", 0, OPTION_FLAG, AT(cpu_utilization), NULL, "an older name for the next"},
    {"show-cpu-utilization", 0, OPTION_FLAG, AT(cpu_utilization), NULL,
     "add columns for kernel and user mode"},
    {"percent-limit", 0, OPTION_NUMBER, AT(percent_limit), "PERCENT", "leave out rows below this"},
    {"group", 0, OPTION_SWITCH, AT(group), NULL, "events side by side (default for recorded groups)"},
    {"group-sort-idx", 0, OPTION_COUNT, AT(group_sort_index), "N",
     "sort by a group's event N, counted from 0"},
    {"full-source-path", 0, OPTION_FLAG, AT(full_paths), NULL, "show source files with their folders"},
    {0},
};

const Option key_options[] = {
    {"time-quantum", 0, OPTION_TEXT, offsetof(KeyOptions, time_quantum), "TIME",
     "the step of the time key (default: 100ms)"},
    {"ns", 0, OPTION_FLAG, offsetof(KeyOptions, nanoseconds), NULL, "show times in nanoseconds"},
    {"raw-trace", 0, OPTION_FLAG, offsetof(KeyOptions, raw_trace), NULL,
     "show tracepoint fields as plain numbers"},
    {0},
};

static bool read_graph_word(const char *text, void *graphs, GError **error)
{
    if (!g_ascii_isalpha(*text))
        return fail_usage(error, "it needs one of the words of -g, not '%s'", text);
    return graph_options_parse(graphs, text, error);
}

const Setting query_settings[] = {
    {"report.sort-order", setting_text, AT(default_keys)},
    {"report.children", setting_veto, AT(children)},
    {"report.group", setting_veto, AT(group)},
    {"report.percent-limit", setting_percent, AT(graphs.threshold)}, /* unless that has its own, below */
    {"call-graph.print-type", read_graph_word, AT(graphs)},
    {"call-graph.order", read_graph_word, AT(graphs)},
    {"call-graph.sort-key", read_graph_word, AT(graphs)},
    {"call-graph.value", read_graph_word, AT(graphs)},
    {"call-graph.threshold", setting_percent, AT(graphs.threshold)},
    {"call-graph.print-limit", setting_count, AT(graphs.print_limit)},
    {0},
};
