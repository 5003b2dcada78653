#include "cli/commands.h"

#include "cli/filter_options.h"
#include "cli/input.h"
#include "profile/table_profile.h"
#include "text/contents.h"
#include "text/messages.h"
#include "text/script.h"
#include "text/script_fields.h"

#include <errno.h>

typedef struct {
    GPtrArray *fields;
    bool nanoseconds, since_first, since_last, hides_stacks, full_paths, header, header_only, is_extended;
} Settings;

#define AT(member) offsetof(Settings, member)
#define USE_PERF "use `perf script` for that"

static const Option script_options[] = {
    {"fields", 'F', OPTION_TEXT_LIST, AT(fields), "FIELDS",
     "those above, or +FIELD and -FIELD; TYPE: before them for hw, sw, trace or raw events"},
    {"ns", 0, OPTION_FLAG, AT(nanoseconds), NULL, "show times to the nanosecond"},
    {"reltime", 0, OPTION_FLAG, AT(since_first), NULL, "show times since the first sample"},
    {"deltatime", 0, OPTION_FLAG, AT(since_last), NULL, "show times since the sample before"},
    {"hide-call-graph", 'G', OPTION_FLAG, AT(hides_stacks), NULL, "one line for each sample, without stacks"},
    {"full-source-path", 0, OPTION_FLAG, AT(full_paths), NULL, "show whole paths in srcline"},
    {"header", 0, OPTION_FLAG, AT(header), NULL, "start with the recording's header"},
    {"header-only", 0, OPTION_FLAG, AT(header_only), NULL, "show only the header"},
    {"show-info", 'I', OPTION_FLAG, AT(is_extended), NULL, "add topology and caches to the header"},
    {"script", 's', OPTION_ABSENT, 0, "FILE", USE_PERF},
    {"gen-script", 'g', OPTION_ABSENT, 0, "LANGUAGE", USE_PERF},
    {"dump-raw-trace", 'D', OPTION_ABSENT, 0, NULL, USE_PERF},
    {"itrace", 0, OPTION_ABSENT, 0, NULL, "turn the trace into samples with `perf inject --itrace`"},
    {"show-task-events", 0, OPTION_ABSENT, 0, NULL, "`hotlens report --tasks` lists the threads"},
    {"show-mmap-events", 0, OPTION_ABSENT, 0, NULL, "`hotlens report --mmaps` lists the mappings"},
    {"show-switch-events", 0, OPTION_ABSENT, 0, NULL, USE_PERF},
    {"show-lost-events", 0, OPTION_ABSENT, 0, NULL, "`hotlens info` counts what was lost"},
    {0},
};

static void settings_clear(Settings *settings)
{
    g_clear_pointer(&settings->fields, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

/* A reader that has gone has had all it wants. */
static bool finish(Input *input, Output *output, GError **error)
{
    return (output->failure == EPIPE && !input->terminal.process) ||
           terminal_finish(&input->terminal, output, error);
}

static Output *start(const Settings *settings, Input *input, GError **error)
{
    Output *output = terminal_open(&input->terminal, NULL, error);
    const GPtrArray *parts = input->recording->parts;
    for (size_t i = 0; output && (settings->header || settings->header_only) && i < (parts ? parts->len : 1);
         i++)
        contents_write_header(output, parts ? parts->pdata[i] : input->recording, settings->is_extended);
    return output;
}

static bool select_records(Input *input, LoadNeeds *needs, FrameOptions frames, const Filter *filter,
                           Sieve *sieve, GError **error)
{
    if (!sieve_add_needs(filter, input->recording, needs, error) || !input_load(input, needs, error))
        return false;
    frames.inlines = needs->stacks;
    if (!input_select(input, frames, &(Filter){0}, error) || !sieve_init(sieve, input->frames, filter, error))
        return false;
    print_messages(sieve->warnings);
    g_clear_pointer(&input->selection, selection_free);
    guide_drop_stacks(input->profile);
    return true;
}

static bool select_moments(Input *input, FrameOptions frames, Filter filter, GError **error)
{
    LoadNeeds needs = {.stacks = frames.inlines, .columns = SCRIPT_COLUMNS, .moments = true};
    filter.is_relative = true;
    frames.inlines |= filter_needs_inlines(&filter);
    return table_check_moments(input->recording, error) &&
           filter_add_needs(&filter, input->recording, &needs, error) && input_load(input, &needs, error) &&
           input_select(input, frames, &filter, error);
}

static bool write_samples(const Settings *settings, Input *input, const Filter *filter, GError **error)
{
    g_autofree uint32_t *fields =
        script_fields_choose(input->recording, settings->fields, !settings->hides_stacks, error);
    if (!fields)
        return false;
    uint32_t shown = 0;
    for (uint32_t i = 0; i < input->recording->header.events.events->len; i++)
        shown |= fields[i];
    g_auto(StackGuide) guide = {0};
    g_auto(Sieve) sieve = {0};
    LoadNeeds needs = {.stacks = shown & SHOW_STACK, .guide = &guide};
    const FrameOptions frames = {
        .inlines = needs.stacks, .lines = shown & SHOW_LINE, .full_paths = settings->full_paths};
    const bool reads_records = script_reads_records(input->recording);
    input->ignores_symbols = !(shown & (SHOW_IP | SHOW_BRANCH_SYMBOLS));
    if (!(reads_records ? select_records(input, &needs, frames, filter, &sieve, error)
                        : select_moments(input, frames, *filter, error)))
        return false;

    const ScriptTimes times = settings->since_first  ? TIMES_SINCE_FIRST
                              : settings->since_last ? TIMES_SINCE_LAST
                                                     : TIMES_RECORDED;
    const ScriptOptions options = {
        fields, needs.stacks, settings->nanoseconds, times, input_name_style(input), input->jobs};
    g_autoptr(Output) output = start(settings, input, error);
    if (!output)
        return false;
    const uint64_t count = reads_records ? script_write(output, &guide, &sieve, &options)
                                         : script_write_moments(output, input->selection, &options);
    return finish(input, output, error) &&
           (count || output->failure || fail(error, "no sample is left; widen the filters"));
}

bool run_script(char **arguments, GError **error)
{
    g_auto(Settings) settings = {0};
    g_auto(FilterSettings) filters = {0};
    g_auto(Input) input = {0};
    g_autofree char *names = script_field_names();
    g_autofree char *summary =
        g_strdup_printf("Prints every sample in time order, as `perf script` does.\n\nFields: %s.", names);
    const CommandSyntax syntax = {
        .usage = "script [OPTIONS]",
        .summary = summary,
        .tables =
            (const OptionTable[]){
                {script_options, &settings}, {filter_options, &filters}, {input_options, &input}, {0}},
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (settings.since_first && settings.since_last)
        return fail_usage(error, "--reltime and --deltatime count from different samples; give one of them");
    input.depth = settings.header_only ? DEPTH_HEADER : DEPTH_SAMPLES;
    if (!filter_settings_finish(&filters, input_name_style(&input), error) || !input_open(&input, error))
        return false;
    if (!settings.header_only)
        return write_samples(&settings, &input, &filters.filter, error);
    g_autoptr(Output) output = start(&settings, &input, error);
    return output && finish(&input, output, error);
}
