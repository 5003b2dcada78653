#include "cli/commands.h"

#include "cli/data_types.h"
#include "cli/filter_options.h"
#include "cli/input.h"
#include "cli/perf_options.h"

#include "text/annotation.h"
#include "text/messages.h"

/* Text is for people, and a big recording has thousands of functions with a sample or two. */
enum { USUAL_FUNCTIONS = 20, NO_LIMIT_GIVEN = -1 };

typedef struct {
    AnnotationQuery query;
    ListingStyle style;
    FilterSettings filters;
    TypeSettings types;
    const char *format, *layout, *percent_type, *syntax;
    Switch source, folds, group, arrows, line_numbers;
    bool sample_counts, total_period, raw_bytes, jump_counts, offsets, with_types, stdio;
} Settings;

static const char *const formats[] = {"text", "json", "csv", NULL};
static bool (*const writers[])(const Annotation *, const ListingStyle *, Output *, GError **) = {
    annotation_write_text, annotation_write_json, annotation_write_csv};

static const char *const syntaxes[] = {"att", "intel", NULL};
static const char *const layouts[] = {
    [LAYOUT_MIXED] = "mixed", [LAYOUT_ASSEMBLY] = "assembly", [LAYOUT_SOURCE] = "source", NULL};
static const char *const percent_types[] = {[UNIT_LOCAL_PERIOD] = "local-period",
                                            [UNIT_GLOBAL_PERIOD] = "global-period",
                                            [UNIT_LOCAL_HITS] = "local-hits",
                                            [UNIT_GLOBAL_HITS] = "global-hits",
                                            NULL};

#define AT(member) offsetof(Settings, member)

static const Option annotate_options[] = {
    {"symbol", 's', OPTION_TEXT, AT(query.name), "NAME", "the function or source file, as in the operand"},
    {"max-functions", 0, OPTION_COUNT, AT(query.max_functions), "N",
     "show only the N hottest functions; 0 for all (default: 20, for text without a NAME)"},
    {"percent-limit", 0, OPTION_NUMBER, AT(query.percent_limit), "PERCENT",
     "without a NAME, leave out functions below this"},
    {"layout", 0, OPTION_TEXT, AT(layout), "LAYOUT", "mixed (the default), assembly or source"},
    {"source", 0, OPTION_SWITCH, AT(source), NULL, "--no-source is --layout assembly"},
    {"columns", 0, OPTION_TEXT, AT(style.columns), "NAMES",
     "the columns, in order; +NAME,-NAME changes the default"},
    {"sort", 0, OPTION_TEXT, AT(style.sort), "COLUMN", "sort by this column"},
    {"fold", 0, OPTION_SWITCH, AT(folds), NULL, "leave out long stretches without cost (default)"},
    {"asm-raw", 0, OPTION_FLAG, AT(raw_bytes), NULL, "add the column of bytes"},
    {"code-with-type", 0, OPTION_FLAG, AT(with_types), NULL, "add the column of data types and fields"},
    {"disassembler-style", 'M', OPTION_TEXT, AT(syntax), "STYLE", "for x86: att (the default) or intel"},
    {"objdump", 0, OPTION_TEXT, AT(query.code.objdump), "PATH",
     "the objdump for architectures that are not built in"},
    {"print-line", 'l', OPTION_FLAG, AT(style.all_hot_lines), NULL,
     "list every hot line, and add the column of source references"},
    {"full-paths", 'P', OPTION_FLAG, AT(style.listing.full_paths), NULL,
     "show source files with their folders"},
    {"percent-type", 0, OPTION_TEXT, AT(percent_type), "TYPE",
     "local-period (the default), global-period, local-hits or global-hits"},
    {"show-nr-samples", 'n', OPTION_FLAG, AT(sample_counts), NULL,
     "show sample counts in place of percentages"},
    {"show-total-period", 0, OPTION_FLAG, AT(total_period), NULL, "show periods in place of percentages"},
    {"group", 0, OPTION_SWITCH, AT(group), NULL, "events side by side (default, except for --data-type)"},
    {"format", 0, OPTION_TEXT, AT(format), "FORMAT", "text (the default), json or csv"},
    {"stdio", 0, OPTION_FLAG, AT(stdio), NULL, "print text"},
    {"stdio2", 0, OPTION_FLAG, AT(stdio), NULL, "the same"},
    {"skip-missing", 0, OPTION_IGNORED, 0, NULL, "functions that cannot be annotated are always skipped"},
    {"skip-empty", 0, OPTION_FLAG, AT(types.query.skips_empty), NULL,
     "with --data-type, leave out events without samples"},
    {0},
};

static bool setting_hides_source(const char *text, void *value, GError **error)
{
    bool hides = false;
    const bool is_read = setting_flag(text, &hides, error);
    *(Switch *)value = hides ? SWITCH_OFF : SWITCH_ON;
    return is_read;
}

static const Setting annotate_settings[] = {
    {"annotate.show-nr-samples", setting_flag, AT(sample_counts)},
    {"annotate.show-total-period", setting_flag, AT(total_period)},
    {"annotate.show-nr-jumps", setting_flag, AT(jump_counts)},
    {"annotate.use-offset", setting_flag, AT(offsets)},
    {"annotate.jump-arrows", setting_switch, AT(arrows)},
    {"annotate.show-linenr", setting_switch, AT(line_numbers)},
    {"annotate.disassembler-style", setting_text, AT(syntax)},
    {"annotate.objdump", setting_text, AT(query.code.objdump)},
    {"annotate.hide-src-code", setting_hides_source, AT(source)},
    {0},
};

static const Setting name_settings[] = {
    {"annotate.demangle", setting_switch, offsetof(Input, demangle)},
    {0},
};

static bool settle_style(Settings *settings, GError **error)
{
    const char *implied_layout = layouts[settings->source == SWITCH_OFF ? LAYOUT_ASSEMBLY : LAYOUT_MIXED];
    const int layout =
        options_choose("layout", settings->layout ? settings->layout : implied_layout, layouts, error);
    const char *percent_type = settings->percent_type ? settings->percent_type : percent_types[0];
    const int unit = layout < 0 ? -1 : options_choose("percent-type", percent_type, percent_types, error);
    if (unit < 0)
        return false;
    const int syntax = options_choose("disassembler-style", settings->syntax ? settings->syntax : syntaxes[0],
                                      syntaxes, error);
    if (syntax < 0)
        return false;
    settings->query.code.intel_syntax = syntax > 0;
    ListingOptions *listing = &settings->style.listing;
    listing->layout = layout;
    listing->unit = settings->total_period ? UNIT_PERIOD : (CostUnit)unit;
    listing->unit = settings->sample_counts ? UNIT_SAMPLES : listing->unit;
    listing->folds = settings->folds != SWITCH_OFF;
    listing->unicode = terminal_has_unicode();
    settings->style.separate_events = settings->group == SWITCH_OFF;
    return true;
}

/* --columns overrides the settings, and other options add to it. */
static char *column_names(const Settings *settings)
{
    const char *typed = settings->style.columns ? settings->style.columns : "+";
    GString *names = g_string_new(NULL);
    if (*typed == '+' || *typed == '-')
        g_string_printf(names, "+%s%s%s%s,", settings->jump_counts ? ",jumps" : "",
                        settings->offsets ? ",offset,-address" : "",
                        settings->arrows == SWITCH_OFF ? ",-arrows" : "",
                        settings->line_numbers == SWITCH_OFF ? ",-line" : "");
    g_string_append_printf(names, "%s%s%s", typed, settings->raw_bytes ? ",bytes" : "",
                           settings->style.all_hot_lines ? ",source" : "");
    return g_string_free(names, FALSE);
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
    g_autofree char *columns = column_names(settings);
    style.columns = columns;
    style.listing.names = input_name_style(input);
    style.quiet = input->quiet;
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
    TypeSettings *types = &settings->types;
    types->query.function = settings->query.name;
    types->query.percent_limit = settings->query.percent_limit;
    types->style.unit = settings->percent_type || settings->total_period ? listing->unit : UNIT_SAMPLES;
    types->style.groups = settings->group == SWITCH_ON;
    types->style.folds = listing->folds;
    types->style.full_paths = listing->full_paths;
    return run_data_types(input, types, settings->filters.filter, format, error);
}

static bool write_annotation(Input *input, Settings *settings, GError **error)
{
    const int format = options_choose("format", settings->format, formats, error);

    if (format < 0 || !settle_style(settings, error) ||
        !filter_settings_finish(&settings->filters, input_name_style(input), error))
        return false;
    if (data_types_are_wanted(&settings->types))
        return write_data_types(input, settings, format, error);
    if (!input_select_stacks(input, (LoadNeeds){.blocks = true}, false, settings->filters.filter, error))
        return false;
    settings->query.code.names = input_name_style(input);
    settings->query.jobs = input->jobs;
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
                                        {data_type_options, &settings.types},
                                        {filter_options, &settings.filters},
                                        {colour_options, &input.terminal},
                                        {input_options, &input},
                                        {other_annotate_options, NULL},
                                        {0}},
        .settings = (const SettingTable[]){{annotate_settings, &settings},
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
