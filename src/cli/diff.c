#include "cli/commands.h"

#include "cli/diff_views.h"
#include "cli/filter_options.h"
#include "cli/query_options.h"
#include "text/diff.h"
#include "text/messages.h"

typedef struct {
    QueryOptions query;
    DiffStyle style;
    const char *format, *function;
    double fail_above;
    bool in_browser;
    Interactive interactive;
    WebSettings web;
} Settings;

enum { NO_LIMIT = -1, MOST_NAMED = 8 };

static const char *const formats[] = {"text", "json", "csv", NULL};
static DiffWriter *const writers[] = {diff_write_text, diff_write_json, diff_write_csv};

#define AT(member) offsetof(Settings, member)

static const Option diff_options[] = {
    {"sort", 's', OPTION_TEXT, AT(query.sort), "KEYS",
     "match rows by these (default: " DIFF_KEYS "); +KEYS adds to the default"},
    {"lines", 0, OPTION_TEXT, AT(function), "SYMBOL", "compare this function's source lines"},
    {"children", 0, OPTION_SWITCH, AT(query.children), NULL,
     "compare inclusive costs too (default with stacks)"},
    {"significant", 0, OPTION_FLAG, AT(style.only_significant), NULL, "show only the significant changes"},
    {"percent-limit", 0, OPTION_NUMBER, AT(style.percent_limit), "PERCENT",
     "leave out rows below this share on both sides"},
    {"fail-above", 0, OPTION_NUMBER, AT(fail_above), "PERCENT",
     "exit with 1 if a row grew significantly, and by more than this"},
    {"branch-stack", 'b', OPTION_SWITCH, AT(query.branch_stack), NULL, "count branch records, not samples"},
    {"mem-mode", 0, OPTION_FLAG, AT(query.memory), NULL, "count memory accesses by their weight"},
    {"full-source-path", 0, OPTION_FLAG, AT(query.full_paths), NULL, "match source files with their folders"},
    {"format", 0, OPTION_TEXT, AT(format), "FORMAT", "text (the default), json or csv"},
    {"web", 0, OPTION_FLAG, AT(in_browser), NULL, "show it in a browser, with a differential flame graph"},
    {0},
};

/* The measure by which the row grew too much, the inclusive one first; NULL if there is none. */
static const Change *regression_of(const Diff *diff, const DiffRow *row, double limit)
{
    for (Measure measure = MEASURES; measure-- > 0;)
        if (row->changes[measure].is_significant && diff_growth(diff, row->changes[measure].costs) > limit)
            return &row->changes[measure];
    return NULL;
}

static void append_regression(GString *to, const Diff *diff, const DiffRow *row, const Change *change)
{
    for (size_t key = 0; key < diff->keys.count; key++)
        g_string_append_printf(to, "%s ", row->texts[key]);
    g_string_append(to, diff->has_inclusive && change == &row->changes[DIFF_SELF] ? "(self " : "(");
    diff_append_growth(to, diff, change->costs);
    g_string_append_c(to, ')');
}

static bool check_regressions(const Diff *diff, const Settings *settings, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    unsigned count = 0;
    for (const DiffRow *row = diff->rows; row < diff->rows + diff->row_count; row++) {
        const Change *change = regression_of(diff, row, settings->fail_above);
        if (change && diff_style_shows(&settings->style, diff, row) && count++ < MOST_NAMED)
            append_regression(g_string_append(names, names->len ? ", " : ""), diff, row, change);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(names, " and %u more; --significant lists them", count - MOST_NAMED);
    return !count || fail(error, "%u %s by more than %g%%: %s", count, count == 1 ? "row grew" : "rows grew",
                          settings->fail_above, names->str);
}

static bool write_diff(Input *input, const Settings *settings, const Diff *diff, int format, GError **error)
{
    g_autoptr(Output) output = terminal_open(&input->terminal, NULL, error);
    if (!output)
        return false;
    DiffStyle style = settings->style;
    style.quiet = input->quiet;
    style.colour = terminal_has_colour(&input->terminal);
    writers[format](output, diff, &style);
    return terminal_finish(&input->terminal, output, error);
}

static bool settle_query(Settings *settings, FilterSettings *filters, const Input *input, GError **error)
{
    if (settings->function && filters->symbols)
        return fail_usage(error, "--lines and --symbols both name functions; give one of them");
    if (settings->function) {
        filters->symbols = settings->function;
        settings->query.sort = settings->query.sort ? settings->query.sort : "srcline,dso,symbol";
    }
    if (!filter_settings_finish(filters, input_name_style(input), error))
        return false;
    settings->query.filter = filters->filter;
    settings->query.splits_by_callee = filters->callees;
    settings->query.inlines = input->inlines;
    return true;
}

static bool compare(Comparison *comparison, Input *input, const GPtrArray *operands, const Settings *settings,
                    int format, GError **error)
{
    const bool is_for_people = writers[format] == diff_write_text && settings->fail_above == NO_LIMIT;
    if (settings->in_browser && !is_for_people)
        return fail_usage(error, "--web gives a page, and no result for --format or --fail-above; drop one");
    if (!settings->in_browser && (settings->web.port || settings->web.host))
        return fail_usage(error, "--port and --host are for the browser; add --web");
    g_autoptr(Listener) listener = settings->in_browser ? web_listen(&settings->web, error) : NULL;
    if ((settings->in_browser && !listener) || !comparison_open(comparison, input, operands, error))
        return false;
    const Question question = {.options = &settings->query};
    g_autoptr(Diff) diff = comparison_ask(comparison, &question, error);
    if (!diff)
        return false;
    g_autoptr(GPtrArray) warnings = comparison_warnings(comparison, diff);
    print_messages(warnings);
    const DiffOrder order = {.only_significant = settings->style.only_significant,
                             .percent_limit = settings->style.percent_limit};
    const DiffShow show = {input, comparison, question, order, warnings};
    if (listener)
        return diff_show_in_browser(&show, g_steal_pointer(&diff), listener, &settings->web,
                                    &settings->interactive.listing, error);
    if (interactive_is_wanted(&settings->interactive, is_for_people))
        return diff_show_on_screen(&show, g_steal_pointer(&diff), &settings->interactive, error);
    return write_diff(input, settings, diff, format, error) &&
           (settings->fail_above == NO_LIMIT || check_regressions(diff, settings, error));
}

bool run_diff(char **arguments, GError **error)
{
    Settings settings = {.query.graphs = DEFAULT_GRAPH_OPTIONS, .format = formats[0], .fail_above = NO_LIMIT};
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_auto(FilterSettings) filters = {0};
    g_auto(Input) input = {0};
    g_auto(Comparison) comparison = {0};
    const CommandSyntax syntax = {
        .usage = "diff [OPTIONS] [BEFORE [AFTER]]",
        .summary = "Compares two recordings (default: perf.data.old and perf.data), and marks the changes "
                   "beyond noise.",
        .tables = (const OptionTable[]){{comparison_options, &comparison},
                                        {diff_options, &settings},
                                        {interactive_options, &settings.interactive},
                                        {web_options, &settings.web},
                                        {key_options, &settings.query.keys},
                                        {filter_options, &filters},
                                        {colour_options, &input.terminal},
                                        {input_options + 1, &input}, /* all but -i */
                                        {0}},
        .settings = (const SettingTable[]){{filter_settings, &filters},
                                           {interactive_settings, &settings.interactive},
                                           {listing_settings, &settings.interactive.listing},
                                           {0}},
        .max_operands = G_MAXUINT,
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, operands, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    const int format = options_choose("format", settings.format, formats, error);
    return format >= 0 && settle_query(&settings, &filters, &input, error) &&
           compare(&comparison, &input, operands, &settings, format, error);
}
