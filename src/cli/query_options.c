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
    {"show-nr-samples", 'n', OPTION_FLAG, AT(sample_counts), NULL, "add a column of sample counts"},
    {"show-total-period", 0, OPTION_FLAG, AT(total_period), NULL, "add a column of periods"},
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
