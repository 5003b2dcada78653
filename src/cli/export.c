#include "cli/commands.h"

#include "base/error.h"
#include "cli/filter_options.h"
#include "cli/input.h"
#include "export/export.h"
#include "perfdata/recording.h"
#include "text/messages.h"

typedef struct {
    const char *format, *path, *event;
    bool by_period;
} Settings;

static const Option export_options[] = {
    {"format", 0, OPTION_TEXT, offsetof(Settings, format), "FORMAT",
     "folded: a line for each stack, for flame graphs"},
    {"output", 'o', OPTION_TEXT, offsetof(Settings, path), "FILE",
     "where to write (default: standard output)"},
    {"event", 'e', OPTION_TEXT, offsetof(Settings, event), "NAME",
     "the event (default: the first with samples)"},
    {"period", 0, OPTION_FLAG, offsetof(Settings, by_period), NULL,
     "weigh samples by their period, as report does"},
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
    if (*chosen == profile->event_count)
        return fail(error, "no event with samples is named '%s'; choose from: %s", name, names->str);
    if (!name && count > 1 && !input->quiet) {
        g_autofree char *note = g_strdup_printf("exporting %s alone; --event chooses from: %s",
                                                profile->events[*chosen].name, names->str);
        print_message(note);
    }
    return true;
}

bool run_export(char **arguments, GError **error)
{
    Settings settings = {0};
    g_auto(FilterSettings) filters = {0};
    g_auto(Input) input = {0};
    const CommandSyntax syntax = {
        .usage = "export --format FORMAT [OPTIONS]",
        .summary = "Writes a recording in another tool's format.",
        .tables =
            (const OptionTable[]){
                {export_options, &settings}, {filter_options, &filters}, {input_options, &input}, {0}},
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    ExportOptions options = {.names = input_name_style(&input), .by_period = settings.by_period};
    if (options_choose("format", settings.format, (const char *[]){"folded", NULL}, error) < 0 ||
        !filter_settings_finish(&filters, options.names, error) ||
        !input_select_samples(&input, (LoadNeeds){.columns = COLUMN_BIT(COLUMN_COMM)}, true, filters.filter,
                              error) ||
        !choose_event(&input, settings.event, &options.event, error))
        return false;
    if (settings.path && recording_has_file(input.profile->recording, settings.path))
        return fail(error, "%s is the recording itself; give --output another name", settings.path);

    g_autoptr(Output) output = terminal_open(&input.terminal, settings.path, error);
    if (!output)
        return false;
    export_folded(output, input.selection, &options);
    return terminal_finish(&input.terminal, output, error);
}
