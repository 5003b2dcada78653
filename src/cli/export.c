#include "cli/commands.h"

#include "base/error.h"
#include "cli/filter_options.h"
#include "cli/web_session.h"
#include "export/export.h"
#include "perfdata/recording.h"
#include "profile/table_profile.h"
#include "record/sweeper.h"
#include "text/info.h"
#include "text/messages.h"
#include "web/html_export.h"

#include <unistd.h>

typedef struct {
    const char *format, *path, *event;
    bool by_period, with_source;
    Filter filter;
    Sweeper *sweeper; /* of the unfinished file */
} Settings;

typedef struct Format Format;

struct Format {
    const char *name, *help;
    bool (*run)(const Format *format, const Settings *settings, Input *input, GError **error);

    /* For `export_selection`. */
    LoadNeeds needs;
    bool has_every_event, needs_lines;
    bool lists_samples; /* as they were recorded: without inlined frames, and of all events unless one is
                           named */
    bool is_binary;     /* or else of no use on a terminal */
    void (*write)(Output *output, const Selection *selection, const ExportOptions *options);
};

static const Option export_options[] = {
    {"format", 0, OPTION_TEXT, offsetof(Settings, format), "FORMAT", "one of the formats above"},
    {"output", 'o', OPTION_TEXT, offsetof(Settings, path), "FILE",
     "where to write (default: standard output)"},
    {"event", 'e', OPTION_TEXT, offsetof(Settings, event), "NAME",
     "the event (default: the first with samples)"},
    {"period", 0, OPTION_FLAG, offsetof(Settings, by_period), NULL,
     "weigh samples by their period, as report does"},
    {"with-source", 0, OPTION_FLAG, offsetof(Settings, with_source), NULL,
     "put the source text of the hottest functions into the html"},
    {0},
};

/* Costs of different events are never added together, so one has to be chosen. */
static bool choose_event(const Input *input, const char *name, uint32_t *chosen, GError **error)
{
    const Profile *profile = &input->selection->profile;
    g_autoptr(GString) names = g_string_new(NULL);
    uint32_t count = 0;
    *chosen = profile->event_count;
    for (uint32_t i = 0; i < profile->event_count; i++) {
        if (!profile->events[i].total.samples)
            continue;
        g_string_append_printf(names, "%s%s", count++ ? ", " : "", profile->events[i].name);
        if (*chosen == profile->event_count && (!name || g_str_equal(name, profile->events[i].name)))
            *chosen = i;
    }
    if (*chosen == profile->event_count && input->recording->wait_advice && g_str_has_prefix(name, "off-cpu"))
        return fail(error, "waiting time is unknown: %s", input->recording->wait_advice);
    if (*chosen == profile->event_count)
        return fail(error, "no event with samples is named '%s'; choose from: %s", name, names->str);
    if (!name && count > 1 && !input->quiet) {
        g_autofree char *note = g_strdup_printf("exporting %s alone; --event chooses from: %s",
                                                profile->events[*chosen].name, names->str);
        print_message(note);
    }
    return true;
}

static Output *open_output(const Settings *settings, Input *input, GError **error)
{
    if (settings->path && recording_has_file(input->recording, settings->path)) {
        set_error(error, ERROR_NO_RESULT, "%s is the recording itself; give --output another name",
                  settings->path);
        return NULL;
    }
    g_autoptr(Output) output = terminal_open(&input->terminal, settings->path, error);
    if (output && output->temporary && !sweeper_start(settings->sweeper, output->temporary, error))
        return NULL;
    return g_steal_pointer(&output);
}

static bool check_settings(const Format *format, const Settings *settings, GError **error)
{
    if (format->has_every_event && settings->event)
        return fail_usage(error, "--format %s has every event; leave --event out", format->name);
    if (format->is_binary && (!settings->path || g_str_equal(settings->path, "-")) && isatty(STDOUT_FILENO))
        return fail_usage(error, "--format %s is not for a terminal; name a file with --output",
                          format->name);
    return true;
}

/* A table has addresses, at which its reader finds all the inlined frames again. */
static bool check_whole_locations(const Selection *selection, GError **error)
{
    const Profile *profile = &selection->profile;
    for (const StackNode *node = profile->nodes; node < profile->nodes + profile->node_count; node++)
        if (node->location >= selection->whole->profile->location_count &&
            !location_is_unknown_caller(&profile->locations[node->location]))
            return fail(error,
                        "a filter cuts between inlined frames, which a samples table cannot hold; give "
                        "--no-inline, or use the filter when you read the table");
    return true;
}

/* One table can be written from its summed lines. */
static bool check_samples(const Format *format, const Input *input, GError **error)
{
    const bool needs_each = format->needs.moments && (!format->lists_samples || input->recording->parts);
    return (!needs_each || table_check_moments(input->recording, error)) &&
           (!format->lists_samples || check_whole_locations(input->selection, error));
}

/* For a format that is written from the samples that the filters leave. */
static bool export_selection(const Format *format, const Settings *settings, Input *input, GError **error)
{
    if (settings->with_source)
        return fail_usage(error, "--format %s has no source text; --with-source is for html", format->name);
    ExportOptions options = {EVERY_EVENT, .names = input_name_style(input), .by_period = settings->by_period};
    input->keeps_lines = format->needs_lines;
    const bool has_one_event = format->lists_samples ? settings->event != NULL : !format->has_every_event;
    if (!input_select_samples(input, format->needs, !format->lists_samples, settings->filter, error) ||
        !check_samples(format, input, error) ||
        (has_one_event && !choose_event(input, settings->event, &options.event, error)))
        return false;
    options.by_period |=
        has_one_event && event_is_waiting(event_at(&input->recording->header.events, options.event));
    g_autoptr(Output) output = open_output(settings, input, error);
    if (!output)
        return false;
    format->write(output, input->selection, &options);
    return terminal_finish(&input->terminal, output, error);
}

static bool export_page(const Format *format, const Settings *settings, Input *input, GError **error)
{
    const QueryOptions options = {.graphs = DEFAULT_GRAPH_OPTIONS, .filter = settings->filter};
    g_auto(Session) session = {0};
    if (!web_session_open(&session, input, &options, &(ListingSettings){0}, error))
        return false;
    g_autoptr(Output) output = open_output(settings, input, error);
    if (!output)
        return false;
    session.describe = info_append_shared_json;
    export_html(output, &session, settings->with_source);
    return terminal_finish(&input->terminal, output, error);
}

static const Format formats[] = {
    {"folded", "a line for each stack, for flame graphs", export_selection,
     .needs.columns = COLUMN_BIT(COLUMN_COMM), .write = export_folded},
    {"samples", "a table with a line for each sample, for databases and as an input", export_selection,
     .needs = {.columns = SAMPLES_COLUMNS, .moments = true}, .lists_samples = true, .write = export_samples},
    {"firefox", "every sample in time order, for the Firefox Profiler", export_selection,
     .needs = {.columns = FIREFOX_COLUMNS, .moments = true}, .needs_lines = true, .write = export_firefox},
    {"svg", "an interactive flame graph", export_selection, .write = export_svg},
    {"pprof", "for pprof, with addresses, lines and threads", export_selection,
     .needs.columns = PPROF_COLUMNS, .has_every_event = true, .needs_lines = true, .is_binary = true,
     .write = export_pprof},
    {"callgrind", "for KCachegrind, with the cost of each instruction and call", export_selection,
     .has_every_event = true, .needs_lines = true, .write = export_callgrind},
    {"html", "one page with flame graphs, trees and the hottest code", export_page, .has_every_event = true,
     .is_binary = true},
};

static char *describe_formats(void)
{
    GString *text = g_string_new("Writes a recording in another tool's format, or as a page to share.\n");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(text, "\n  %-12s%s", formats[i].name, formats[i].help);
    return g_string_free(text, FALSE);
}

static const Format *choose_format(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        names[i] = formats[i].name;
    const int chosen = options_choose("format", name, names, error);
    return chosen < 0 ? NULL : &formats[chosen];
}

bool run_export(char **arguments, GError **error)
{
    g_auto(Sweeper) sweeper = {0};
    Settings settings = {.sweeper = &sweeper};
    g_auto(FilterSettings) filters = {0};
    g_auto(Input) input = {0};
    g_autofree char *summary = describe_formats();
    const CommandSyntax syntax = {
        .usage = "export --format FORMAT [OPTIONS]",
        .summary = summary,
        .tables =
            (const OptionTable[]){
                {export_options, &settings}, {filter_options, &filters}, {input_options, &input}, {0}},
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    const Format *format = choose_format(settings.format, error);
    if (!format || !check_settings(format, &settings, error) ||
        !filter_settings_finish(&filters, input_name_style(&input), error))
        return false;
    settings.filter = filters.filter;
    return format->run(format, &settings, &input, error);
}
