#include "cli/commands.h"

#include "cli/input.h"
#include "text/annotation.h"
#include "text/messages.h"

typedef struct {
    AnnotationQuery query;
    ListingStyle listing;
    const char *format;
    bool stdio;
} Settings;

enum { FORMAT_TEXT, FORMAT_JSON };
static const char *const formats[] = {"text", "json", NULL};

static const Option annotate_options[] = {
    {"symbol", 's', OPTION_TEXT, offsetof(Settings, query.symbol), "SYMBOL",
     "the function, as in the operand"},
    {"max-functions", 0, OPTION_COUNT, offsetof(Settings, query.max_functions), "N",
     "show only the N hottest functions"},
    {"show-nr-samples", 'n', OPTION_FLAG, offsetof(Settings, listing.sample_counts), NULL,
     "show sample counts in place of percentages"},
    {"format", 0, OPTION_TEXT, offsetof(Settings, format), "FORMAT", "text (the default) or json"},
    {"stdio", 0, OPTION_FLAG, offsetof(Settings, stdio), NULL, "print text"},
    {0},
};

static const Setting listing_settings[] = {
    {"annotate.show-nr-samples", setting_flag, offsetof(ListingStyle, sample_counts)},
    {0},
};

static const Setting name_settings[] = {
    {"annotate.demangle", setting_switch, offsetof(Input, demangle)},
    {0},
};

static bool write_annotation(Terminal *terminal, const Annotation *annotation, int format,
                             const ListingStyle *style, GError **error)
{
    g_autoptr(Output) output = terminal_open(terminal, NULL, error);
    if (!output)
        return false;
    if (format == FORMAT_JSON)
        annotation_write_json(annotation, output);
    else
        annotation_write_text(annotation, style, output);
    return terminal_finish(terminal, output, error);
}

bool run_annotate(char **arguments, GError **error)
{
    Settings settings = {.format = formats[FORMAT_TEXT]};
    g_auto(Input) input = {.omits_warnings = true};
    const CommandSyntax syntax = {
        .usage = "annotate [OPTIONS] [SYMBOL]",
        .summary =
            "Shows what each instruction of a function costs; without SYMBOL, the hottest functions in turn.",
        .tables = (const OptionTable[]){{annotate_options, &settings}, {input_options, &input}, {0}},
        .settings =
            (const SettingTable[]){{listing_settings, &settings.listing}, {name_settings, &input}, {0}},
        .max_operands = 1,
    };
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    const ParseResult parsed = input_parse(&input, &syntax, arguments, operands, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (operands->len)
        settings.query.symbol = operands->pdata[0];
    const int format = options_choose("format", settings.format, formats, error);
    if (format < 0 || !input_load(&input, &(LoadNeeds){.stacks = true}, error))
        return false;

    settings.query.names = input_name_style(&input);
    g_autoptr(Annotation) annotation = annotate(input.profile, &settings.query, error);
    if (!annotation) {
        print_messages(input.profile->warnings); /* they may be why */
        return false;
    }
    input_warn(&input);
    print_messages(annotation->warnings);
    return write_annotation(&input.terminal, annotation, format, &settings.listing, error);
}
