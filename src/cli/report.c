#include "cli/commands.h"

#include "cli/input.h"
#include "cli/query_options.h"
#include "text/report.h"

typedef struct {
    QueryOptions query;
    ReportStyle style;
    const char *call_graph, *format, *widths;
    Switch branch_stack;
    bool inverted, stdio;
} Settings;

enum { WIDEST_COLUMN = 4096, NO_LIMIT = -1 };

static const char *const formats[] = {"text", "json", "csv", NULL};
static void (*const writers[])(Output *, const Report *, const ReportStyle *) = {
    report_write_text, report_write_json, report_write_csv};

static const Option report_options[] = {
    {"call-graph", 'g', OPTION_OPTIONAL_TEXT, offsetof(Settings, call_graph), "WORDS",
     "any of graph|fractal|flat|folded|none, THRESHOLD[,LIMIT], caller|callee, function|address|srcline, "
     "branch, percent|period|count"},
    {"inverted", 'G', OPTION_FLAG, offsetof(Settings, inverted), NULL,
     "call graphs start with the outermost caller"},
    {"branch-history", 0, OPTION_FLAG, offsetof(Settings, query.graphs.branch_notes), NULL,
     "call graphs start with the branches that led to each sample"},
    {"branch-stack", 'b', OPTION_SWITCH, offsetof(Settings, branch_stack), NULL, "report branch records"},
    {"format", 0, OPTION_TEXT, offsetof(Settings, format), "FORMAT", "text (the default), json or csv"},
    {"field-separator", 't', OPTION_TEXT, offsetof(Settings, style.separator), "SEP",
     "put SEP between cells, and pad none"},
    {"column-widths", 'w', OPTION_TEXT, offsetof(Settings, widths), "N,N",
     "fix the first columns' widths; 0 leaves one free"},
    {"stdio", 0, OPTION_FLAG, offsetof(Settings, stdio), NULL, "print text"},
    {0},
};

static bool parse_widths(const char *text, GArray *widths, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ",", -1);
    for (char **part = parts; *part; part++) {
        guint64 width;
        if (!g_ascii_string_to_unsigned(g_strstrip(*part), 10, 0, WIDEST_COLUMN, &width, NULL))
            return fail_usage(error, "--column-widths needs numbers from 0 to %d, not '%s'", WIDEST_COLUMN,
                              *part);
        g_array_append_vals(widths, &(unsigned){width}, 1);
    }
    return true;
}

/* The words of -g come last, so they win over the options that imply some. */
static bool settle_graphs(Settings *settings, GError **error)
{
    GraphOptions *graphs = &settings->query.graphs;
    if (settings->query.percent_limit == NO_LIMIT)
        settings->query.percent_limit = 0;
    else
        graphs->threshold = settings->query.percent_limit;
    if (settings->inverted)
        graphs->callers_first = SWITCH_ON;
    if (graphs->branch_notes) {
        graphs->branches = true;
        graphs->key = GRAPH_BY_ADDRESS;
    }
    if (graphs->mode == GRAPH_NONE && (settings->call_graph || graphs->branch_notes))
        graphs->mode = GRAPH_ABSOLUTE;
    return !settings->call_graph || graph_options_parse(graphs, settings->call_graph, error);
}

static bool write_report(Input *input, const Settings *settings, int format, GError **error)
{
    if (!input_open(input, error))
        return false;
    g_autoptr(Query) query = query_new(input->recording, &settings->query, error);
    if (!query || !input_load(input, &query->needs, error) ||
        !input_select(input, query->frames, &query->options.filter, error))
        return false;
    g_autoptr(Report) report = report_new(query, input->selection);
    g_autoptr(Output) output = output_open(NULL, error);
    ReportStyle style = settings->style;
    style.quiet = input->quiet;
    style.names = input_name_style(input);
    style.jobs = input->jobs;
    writers[format](output, report, &style);
    return output_finish(output, error);
}

bool run_report(char **arguments, GError **error)
{
    g_autoptr(GArray) widths = g_array_new(FALSE, FALSE, sizeof(unsigned));
    Settings settings = {.query.graphs = DEFAULT_GRAPH_OPTIONS,
                         .query.percent_limit = NO_LIMIT,
                         .style.widths = widths,
                         .format = formats[0]};
    g_auto(Input) input = {0};
    const CommandSyntax syntax = {
        .usage = "report [OPTIONS]",
        .summary = "Shows where a recording's cost is, as a table with call graphs.",
        .tables = (const OptionTable[]){{query_options, &settings.query},
                                        {key_options, &settings.query.keys},
                                        {report_options, &settings},
                                        {input_options, &input},
                                        {0}},
    };
    const ParseResult parsed = options_parse(&syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (settings.style.separator &&
        (!*settings.style.separator || g_str_equal(settings.style.separator, ".")))
        return fail_usage(error, "--field-separator can be neither empty nor '.'");
    if (!settle_graphs(&settings, error))
        return false;
    settings.query.inlines = input.inlines;
    const int format = options_choose("format", settings.format, formats, error);
    if (format < 0 || !parse_widths(settings.widths, widths, error))
        return false;
    /* A program that reads the data should not have to work counts out from percentages. */
    settings.query.sample_counts |= writers[format] != report_write_text;
    settings.query.total_period |= writers[format] != report_write_text;
    return write_report(&input, &settings, format, error);
}
