#include "cli/commands.h"

#include "annotate/type_advice.h"
#include "cli/contents.h"
#include "cli/filter_options.h"
#include "cli/interactive.h"
#include "cli/perf_options.h"
#include "cli/query_options.h"
#include "perfdata/combined.h"
#include "query/time_ranges.h"
#include "text/messages.h"
#include "text/report.h"
#include "tui/report_view.h"

typedef struct {
    QueryOptions query;
    ReportStyle style;
    Contents contents;
    GPtrArray *call_graph; /* the words of each -g */
    const char *format, *widths;
    double configured_limit; /* for want of --percent-limit */
    bool inverted;
    Interactive interactive;
} Settings;

enum { WIDEST_COLUMN = 4096, NO_LIMIT = -1 };

static const char *const formats[] = {"text", "json", "csv", NULL};
static void (*const writers[])(Output *, const Report *, const ReportStyle *) = {
    report_write_text, report_write_json, report_write_csv};

static const Option report_options[] = {
    {"call-graph", 'g', OPTION_OPTIONAL_LIST, offsetof(Settings, call_graph), "WORDS",
     "any of graph|fractal|flat|folded|none, THRESHOLD[,LIMIT], caller|callee, function|address|srcline, "
     "branch, percent|period|count"},
    {"inverted", 'G', OPTION_FLAG, offsetof(Settings, inverted), NULL,
     "call graphs start with the outermost caller"},
    {"branch-history", 0, OPTION_FLAG, offsetof(Settings, query.graphs.branch_notes), NULL,
     "call graphs start with the branches that led to each sample"},
    {"total-cycles", 0, OPTION_FLAG, offsetof(Settings, query.total_cycles), NULL,
     "list the blocks between branches by their cycles"},
    {"format", 0, OPTION_TEXT, offsetof(Settings, format), "FORMAT", "text (the default), json or csv"},
    {"field-separator", 't', OPTION_TEXT, offsetof(Settings, style.separator), "SEP",
     "put SEP between cells, and pad none"},
    {"column-widths", 'w', OPTION_TEXT, offsetof(Settings, widths), "N,N",
     "fix the first columns' widths; 0 leaves one free"},

    {0},
};

static const Setting report_settings[] = {
    {"report.percent-limit", setting_percent, offsetof(Settings, configured_limit)},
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
        settings->query.percent_limit = settings->configured_limit;
    else
        graphs->threshold = settings->query.percent_limit;
    if (settings->inverted)
        graphs->callers_first = SWITCH_ON;
    if (graphs->branch_notes) {
        graphs->branches = true;
        graphs->key = GRAPH_BY_ADDRESS;
    }
    if (graphs->mode == GRAPH_NONE && (settings->call_graph->len || graphs->branch_notes))
        graphs->mode = GRAPH_ABSOLUTE;
    for (size_t i = 0; i < settings->call_graph->len; i++)
        if (!graph_options_parse(graphs, g_ptr_array_index(settings->call_graph, i), error))
            return false;
    return true;
}

/* Keys can be checked only against a recording, so a fault in the configured ones shows late. */
static Query *make_query(const Input *input, QueryOptions options, GError **error)
{
    Query *query = query_new(input->recording, &options, error);
    if (query || !options.default_keys)
        return query;
    options.default_keys = NULL;
    g_autoptr(Query) otherwise = query_new(input->recording, &options, NULL);
    if (otherwise)
        config_blame(config_find(&input->config, "report.sort-order"), error);
    return NULL;
}

/* `report` is NULL if there are only contents to show. */
static bool show(Input *input, const Settings *settings, const Report *report, int format, GError **error)
{
    g_autoptr(Output) output = terminal_open(&input->terminal, NULL, error);
    if (!output)
        return false;
    ReportStyle style = settings->style;
    style.quiet = input->quiet;
    style.colour = terminal_has_colour(&input->terminal);
    style.names = input_name_style(input);
    style.jobs = input->jobs;
    contents_write(output, &settings->contents, input);
    if (report)
        writers[format](output, report, &style);
    return terminal_finish(&input->terminal, output, error);
}

static bool show_contents_alone(Input *input, const Settings *settings, GError **error)
{
    for (size_t i = 0; i < recording_part_count(input->recording); i++) {
        const Recording *part = recording_part(input->recording, i);
        g_autoptr(GError) lack = NULL;
        if (!contents_stand_alone(&settings->contents) && !recording_check_samples(part, &lack))
            print_message(lack->message);
        else if (part->early_end)
            print_message(part->early_end);
    }
    return show(input, settings, NULL, 0, error);
}

static bool open_report_view(Tui *tui, Answer *answer, const void *unused, GError **error)
{
    report_view_open(tui, answer);
    return true;
}

static bool is_interactive(const Settings *settings, int format)
{
    return contents_depth(&settings->contents) == DEPTH_SAMPLES &&
           interactive_is_wanted(&settings->interactive, writers[format] == report_write_text);
}

static bool write_report(Input *input, const Settings *settings, int format, GError **error)
{
    input->depth = contents_depth(&settings->contents);
    if (input->depth != DEPTH_SAMPLES && writers[format] != report_write_text)
        return fail_usage(error, "--header, --stats, --tasks and --mmaps are only text; `hotlens info "
                                 "--format json` describes a recording");
    if (!input_open(input, error))
        return false;
    if (contents_stand_alone(&settings->contents) || !input->recording->sample_records)
        return show_contents_alone(input, settings, error);
    g_autoptr(Query) query = make_query(input, settings->query, error);
    if (!query)
        return false;
    if (is_interactive(settings, format))
        return interactive_run(&settings->interactive, input,
                               &(Question){.options = &settings->query, .by_function = true},
                               open_report_view, NULL, error);
    input->ignores_symbols = !query_uses_symbols(query);
    const LoadNeeds needs = time_ranges_prefer_moments(query->needs);
    if (!input_load(input, &needs, error) || !query_fit(query, input->profile, error) ||
        !input_select(input, query->frames, &query->options.filter, error))
        return false;
    g_autoptr(Report) report = report_new(query, input->selection);
    if (keys_need_accesses(layout_keys(&query->layout)) && !input->quiet) {
        g_autoptr(GPtrArray) advice = g_ptr_array_new_with_free_func(g_free);
        advise_on_types(&input->selection->profile, advice);
        print_messages(advice);
    }
    return show(input, settings, report, format, error);
}

bool run_report(char **arguments, GError **error)
{
    g_autoptr(GArray) widths = g_array_new(FALSE, FALSE, sizeof(unsigned));
    g_autoptr(GPtrArray) call_graph = g_ptr_array_new();
    Settings settings = {.query.graphs = DEFAULT_GRAPH_OPTIONS,
                         .query.percent_limit = NO_LIMIT,
                         .style.widths = widths,
                         .call_graph = call_graph,
                         .contents.skips_empty = true,
                         .format = formats[0]};
    g_auto(FilterSettings) filters = {0};
    g_auto(Input) input = {0};
    const CommandSyntax syntax = {
        .usage = "report [OPTIONS]",
        .summary = "Shows where a recording's cost is, as a table with call graphs.",
        .tables = (const OptionTable[]){{query_options, &settings.query},
                                        {key_options, &settings.query.keys},
                                        {filter_options, &filters},
                                        {report_options, &settings},
                                        {interactive_options, &settings.interactive},
                                        {listing_options, &settings.interactive.listing},
                                        {colour_options, &input.terminal},
                                        {contents_options, &settings.contents},
                                        {input_options, &input},
                                        {other_report_options, NULL},
                                        {0}},
        .settings = (const SettingTable[]){{query_settings, &settings.query},
                                           {filter_settings, &filters},
                                           {report_settings, &settings},
                                           {interactive_settings, &settings.interactive},
                                           {listing_settings, &settings.interactive.listing},
                                           {contents_settings, &settings.contents},
                                           {0}},
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (settings.style.separator &&
        (!*settings.style.separator || g_str_equal(settings.style.separator, ".")))
        return fail_usage(error, "--field-separator can be neither empty nor '.'");
    if (!settle_graphs(&settings, error))
        return false;
    settings.query.inlines = input.inlines;
    settings.query.keeps_empty_events = !settings.contents.skips_empty;
    const int format = options_choose("format", settings.format, formats, error);
    if (format < 0 || !parse_widths(settings.widths, widths, error))
        return false;
    if (!filter_settings_finish(&filters, input_name_style(&input), error))
        return false;
    settings.query.filter = filters.filter;
    settings.query.splits_by_callee = filters.callees;
    settings.query.omits_fixed_keys =
        writers[format] == report_write_text && !is_interactive(&settings, format);
    /* A program that reads the data should not have to work counts out from percentages. */
    settings.query.sample_counts |= writers[format] != report_write_text;
    settings.query.total_period |= writers[format] != report_write_text;
    return write_report(&input, &settings, format, error);
}
