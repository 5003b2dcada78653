#include "cli/commands.h"

#include "annotate/columns.h"
#include "annotate/question.h"
#include "cli/data_types.h"
#include "cli/filter_options.h"
#include "cli/interactive.h"
#include "cli/perf_options.h"
#include "text/annotation.h"
#include "text/messages.h"
#include "tui/annotate_open.h"
#include "tui/type_view.h"

/* Text is for people, and a big recording has thousands of functions with a sample or two. */
enum { USUAL_FUNCTIONS = 20, NO_LIMIT_GIVEN = -1 };

typedef struct {
    AnnotationQuery query;
    ListingStyle style;
    FilterSettings filters;
    TypeSettings types;
    Interactive interactive;
    const char *format;
    Switch group;
    bool with_types;
} Settings;

static const char *const formats[] = {"text", "json", "csv", NULL};
static bool (*const writers[])(const Annotation *, const ListingStyle *, Output *, GError **) = {
    annotation_write_text, annotation_write_json, annotation_write_csv};

#define AT(member) offsetof(Settings, member)
#define LISTING(member) AT(interactive.listing.member)

static const Option annotate_options[] = {
    {"symbol", 's', OPTION_TEXT, AT(query.name), "NAME", "the function or source file, as in the operand"},
    {"max-functions", 0, OPTION_COUNT, AT(query.max_functions), "N",
     "show only the N hottest functions; 0 for all (default: 20, for text without a NAME)"},
    {"percent-limit", 0, OPTION_NUMBER, AT(query.percent_limit), "PERCENT",
     "without a NAME, leave out functions below this"},
    {"layout", 0, OPTION_TEXT, LISTING(layout), "LAYOUT", "mixed (the default), assembly or source"},
    {"columns", 0, OPTION_TEXT, LISTING(columns), "COLUMNS",
     "the columns, in order; +NAME,-NAME changes the default"},
    {"sort", 0, OPTION_TEXT, AT(style.sort), "COLUMN", "sort by this column"},
    {"fold", 0, OPTION_SWITCH, LISTING(folds), NULL, "leave out long stretches without cost (default)"},
    {"code-with-type", 0, OPTION_FLAG, AT(with_types), NULL, "add the column of data types and fields"},
    {"print-line", 'l', OPTION_FLAG, LISTING(references), NULL,
     "list every hot line, and add the column of source references"},
    {"full-paths", 'P', OPTION_FLAG, LISTING(full_paths), NULL, "show source files with their folders"},
    {"show-nr-samples", 'n', OPTION_FLAG, LISTING(sample_counts), NULL,
     "show sample counts in place of percentages"},
    {"show-total-period", 0, OPTION_FLAG, LISTING(total_period), NULL,
     "show periods in place of percentages"},
    {"group", 0, OPTION_SWITCH, AT(group), NULL, "events side by side (default, except for --data-type)"},
    {"format", 0, OPTION_TEXT, AT(format), "FORMAT", "text (the default), json or csv"},
    {"stdio2", 0, OPTION_FLAG, AT(interactive.stdio), NULL, "the same as --stdio"},
    {"skip-missing", 0, OPTION_IGNORED, 0, NULL, "functions that cannot be annotated are always skipped"},
    {"skip-empty", 0, OPTION_FLAG, AT(types.query.skips_empty), NULL,
     "with --data-type, leave out events without samples"},
    {0},
};

static const Setting name_settings[] = {
    {"annotate.demangle", setting_switch, offsetof(Input, demangle)},
    {0},
};

static bool settle_style(const Input *input, Settings *settings, GError **error)
{
    const ListingSettings *listing = &settings->interactive.listing;
    settings->style.separate_events = settings->group == SWITCH_OFF;
    settings->style.all_hot_lines = listing->references;
    settings->style.columns = listing->columns;
    settings->interactive.options.sort = settings->style.sort;
    settings->interactive.options.with_types = settings->with_types;
    settings->types.query.function = settings->query.name;
    settings->types.query.percent_limit = settings->query.percent_limit;
    settings->query.jobs = input->jobs;
    return listing_settings_settle(listing, input_name_style(input), &settings->style.listing,
                                   &settings->query.code, error);
}

/* Returns whether it chose the limit itself. */
static bool settle_limits(AnnotationQuery *query, bool is_text)
{
    const bool is_given = query->max_functions != G_MAXUINT;
    const bool chooses = is_text && !query->name && !is_given && query->percent_limit == NO_LIMIT_GIVEN;
    if (!is_given)
        query->max_functions = chooses ? USUAL_FUNCTIONS : 0;
    return chooses;
}

static bool show(Input *input, const Annotation *annotation, const Settings *settings, int format,
                 GError **error)
{
    ListingStyle style = settings->style;
    g_autofree char *columns = listing_settings_columns(&settings->interactive.listing);
    style.columns = columns;
    style.quiet = input->quiet;
    style.jobs = input->jobs;
    style.colour = terminal_has_colour(&input->terminal);
    g_autoptr(Output) output = terminal_open(&input->terminal, NULL, error);
    if (!output)
        return false;
    const bool is_written = writers[format](annotation, &style, output, error);
    return terminal_finish(&input->terminal, output, is_written ? error : NULL) && is_written;
}

static bool write_data_types(Input *input, Settings *settings, int format, GError **error)
{
    const ListingOptions *listing = &settings->style.listing;
    const ListingSettings *given = &settings->interactive.listing;
    TypeSettings *types = &settings->types;
    types->style.unit = given->percent_type || given->total_period ? listing->unit : UNIT_SAMPLES;
    types->style.groups = settings->group == SWITCH_ON;
    types->style.folds = listing->folds;
    types->style.full_paths = listing->full_paths;
    return run_data_types(input, types, settings->filters.filter, format, error);
}

static bool show_on_screen(Input *input, Settings *settings, GError **error)
{
    if (!input_open(input, error))
        return false;
    settle_limits(&settings->query, false);
    QueryOptions options;
    const QueryOptions asked = {.filter = settings->filters.filter};
    TypeQuery *types = &settings->types.query;
    if (types->type) {
        types->type = *types->type ? types->type : NULL;
        const Question question = type_question(input->recording, &asked, NULL, &options);
        return interactive_run(&settings->interactive, input, &question, type_view_open_query, types, error);
    }
    const Question question = annotate_question(input->recording, &asked, NULL, &options);
    return interactive_run(&settings->interactive, input, &question, annotate_open_query, &settings->query,
                           error);
}

static bool write_annotation(Input *input, Settings *settings, GError **error)
{
    const int format = options_choose("format", settings->format, formats, error);

    if (format < 0 || !settle_style(input, settings, error) ||
        !filter_settings_finish(&settings->filters, input_name_style(input), error))
        return false;
    const bool is_only_text = settings->types.style.field || settings->types.style.statistics;
    if (!is_only_text &&
        interactive_is_wanted(&settings->interactive, writers[format] == annotation_write_text))
        return show_on_screen(input, settings, error);
    if (data_types_are_wanted(&settings->types))
        return write_data_types(input, settings, format, error);
    input->function = settings->query.name;
    if (!input_select_stacks(input, (LoadNeeds){.blocks = true}, false, settings->filters.filter, error))
        return false;
    settings->query.progress = input->progress;
    const bool is_cut_unasked = settle_limits(&settings->query, writers[format] == annotation_write_text);
    g_autoptr(Annotation) annotation = annotate(input->selection, &settings->query, error);
    if (annotation && settings->with_types)
        annotation_add_types(annotation, &settings->query);
    progress_bar_stop(&input->bar);
    if (!annotation) {
        print_messages(input->profile->warnings); /* they may be why */
        return false;
    }
    if (!listing_check_columns(annotation, settings->style.columns, error) ||
        (settings->style.sort && !listing_column_find(annotation, settings->style.sort, error)))
        return false;
    if (is_cut_unasked && annotation->left_out)
        g_ptr_array_add(
            annotation->warnings,
            g_strdup_printf("these are the %d hottest functions; --max-functions 0 shows the other %u too",
                            USUAL_FUNCTIONS, annotation->left_out));
    input_warn(input);
    print_messages(annotation->warnings);
    return show(input, annotation, settings, format, error);
}

static void settings_clear(Settings *settings)
{
    filter_settings_clear(&settings->filters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

bool run_annotate(char **arguments, GError **error)
{
    g_auto(Settings) settings = {.query = {.max_functions = G_MAXUINT, .percent_limit = NO_LIMIT_GIVEN},
                                 .format = formats[0]};
    g_auto(Input) input = {.omits_warnings = true};
    const CommandSyntax syntax = {
        .usage = "annotate [OPTIONS] [FUNCTION or FILE]",
        .summary = "Shows what each line, instruction and call costs; without a name, in the hottest "
                   "functions in turn.",
        .tables = (const OptionTable[]){{annotate_options, &settings},
                                        {listing_options, &settings.interactive.listing},
                                        {interactive_options, &settings.interactive},
                                        {data_type_options, &settings.types},
                                        {filter_options, &settings.filters},
                                        {colour_options, &input.terminal},
                                        {input_options, &input},
                                        {other_annotate_options, NULL},
                                        {0}},
        .settings = (const SettingTable[]){{listing_settings, &settings.interactive.listing},
                                           {interactive_settings, &settings.interactive},
                                           {filter_settings, &settings.filters},
                                           {name_settings, &input},
                                           {0}},
        .max_operands = 1,
    };
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    const ParseResult parsed = input_parse(&input, &syntax, arguments, operands, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (operands->len)
        settings.query.name = operands->pdata[0];
    return write_annotation(&input, &settings, error);
}
