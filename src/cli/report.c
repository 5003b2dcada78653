#include "cli/commands.h"

#include "base/error.h"
#include "cli/input.h"
#include "text/report.h"

#define GRAPH_THRESHOLD 0.5

typedef struct {
    const char *keys, *call_graph;
    Switch children, group, branch_stack;
    bool stdio, full_paths;
    ReportStyle style;
} Settings;

static const Option report_options[] = {
    {"sort", 's', OPTION_TEXT, offsetof(Settings, keys), "KEYS",
     "group by comm, pid, dso, symbol, cpu, srcline or srcfile (default: " DEFAULT_KEYS ")"},
    {"children", 0, OPTION_SWITCH, offsetof(Settings, children), NULL,
     "show the cost of all that a row calls (default with stacks)"},
    {"call-graph", 'g', OPTION_OPTIONAL_TEXT, offsetof(Settings, call_graph), "MODE",
     "graph (default with stacks) or none"},
    {"show-nr-samples", 'n', OPTION_FLAG, offsetof(Settings, style.sample_counts), NULL,
     "add a column of sample counts"},
    {"field-separator", 't', OPTION_TEXT, offsetof(Settings, style.separator), "SEP",
     "put SEP between cells, and pad none"},
    {"group", 0, OPTION_SWITCH, offsetof(Settings, group), NULL,
     "a group's events side by side (not available yet)"},
    {"branch-stack", 'b', OPTION_SWITCH, offsetof(Settings, branch_stack), NULL,
     "report branch records (not available yet)"},
    {"full-source-path", 0, OPTION_FLAG, offsetof(Settings, full_paths), NULL,
     "show source files with their folders"},
    {"stdio", 0, OPTION_FLAG, offsetof(Settings, stdio), NULL, "print text"},
    {0},
};

static bool has_stacks(const Profile *profile)
{
    for (uint32_t event = 0; event < profile->event_count; event++)
        if (profile->events[event].has_stacks)
            return true;
    return false;
}

static bool write_report(const Input *input, const KeyList *keys, const Settings *settings, bool graphs,
                         GError **error)
{
    const Profile *profile = input->profile;
    const bool children = settings->children != SWITCH_OFF && has_stacks(profile);
    g_autoptr(Output) output = output_open(NULL, error);
    g_autoptr(FrameSet) frames =
        input_frames(input, (FrameOptions){.inlines = children || (graphs && has_stacks(profile)),
                                           .lines = key_list_needs_lines(keys),
                                           .full_paths = settings->full_paths});
    g_autoptr(Grouping) grouping = grouping_new(frames, keys);
    g_autoptr(Grouping) names = graphs && has_stacks(profile)
                                    ? grouping_new(frames, &(KeyList){(const Key *[]){&function_key}, 1})
                                    : NULL;
    report_write_preamble(output, profile, &settings->style);
    for (uint32_t event = 0; event < profile->event_count; event++) {
        if (!profile->events[event].total.samples)
            continue;
        g_autoptr(Table) table = table_new(grouping, profile->events[event].has_stacks ? names : NULL,
                                           &(TableOptions){event, children, children});
        g_auto(CallGraphs) call_graphs =
            table->names ? call_graphs_new(table, GRAPH_THRESHOLD, input->jobs) : (CallGraphs){0};
        report_write_table(output, table, &call_graphs, &settings->style);
    }
    return output_finish(output, error);
}

bool run_report(char **arguments, GError **error)
{
    Settings settings = {0};
    g_auto(Input) input = {0};
    const CommandSyntax syntax = {
        .usage = "report [OPTIONS]",
        .summary = "Shows where a recording's cost is, as a table with call graphs.",
        .tables = (const OptionTable[]){{report_options, &settings}, {input_options, &input}, {0}},
    };
    const ParseResult parsed = options_parse(&syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (settings.group == SWITCH_ON || settings.branch_stack == SWITCH_ON)
        return fail_usage(error, "--%s is not available yet",
                          settings.group == SWITCH_ON ? "group" : "branch-stack");
    if (settings.style.separator &&
        (!*settings.style.separator || g_str_equal(settings.style.separator, ".")))
        return fail_usage(error, "--field-separator can be neither empty nor '.'");
    const char *mode = settings.call_graph && *settings.call_graph ? settings.call_graph : "graph";
    const int graphs = options_choose("call-graph", mode, (const char *[]){"none", "graph", NULL}, error);
    g_auto(KeyList) keys = {0};
    if (graphs < 0 || !key_list_parse(&keys, settings.keys ? settings.keys : DEFAULT_KEYS, error) ||
        !input_load(&input, key_list_columns(&keys), graphs || settings.children != SWITCH_OFF, error) ||
        !key_list_check(&keys, input.profile, error))
        return false;
    settings.style.quiet = input.quiet;
    settings.style.names = input_name_style(&input);
    return write_report(&input, &keys, &settings, graphs, error);
}
