#include "cli/listing_options.h"

#include "cli/terminal.h"

static const char *const syntaxes[] = {"att", "intel", NULL};
static const char *const layouts[] = {
    [LAYOUT_MIXED] = "mixed", [LAYOUT_ASSEMBLY] = "assembly", [LAYOUT_SOURCE] = "source", NULL};
static const char *const percent_types[] = {[UNIT_LOCAL_PERIOD] = "local-period",
                                            [UNIT_GLOBAL_PERIOD] = "global-period",
                                            [UNIT_LOCAL_HITS] = "local-hits",
                                            [UNIT_GLOBAL_HITS] = "global-hits",
                                            NULL};

#define AT(member) offsetof(ListingSettings, member)

const Option listing_options[] = {
    {"source", 0, OPTION_SWITCH, AT(source), NULL, "annotate with source lines (default)"},
    {"asm-raw", 0, OPTION_FLAG, AT(raw_bytes), NULL, "annotate with the column of bytes"},
    {"disassembler-style", 'M', OPTION_TEXT, AT(syntax), "STYLE", "for x86: att (the default) or intel"},
    {"objdump", 0, OPTION_TEXT, AT(objdump), "PATH", "the objdump for architectures that are not built in"},
    {"percent-type", 0, OPTION_TEXT, AT(percent_type), "TYPE",
     "annotate in local-period (the default), global-period, local-hits or global-hits"},
    {0},
};

static bool setting_hides_source(const char *text, void *value, GError **error)
{
    bool hides = false;
    const bool is_read = setting_flag(text, &hides, error);
    *(Switch *)value = hides ? SWITCH_OFF : SWITCH_ON;
    return is_read;
}

const Setting listing_settings[] = {
    {"annotate.show-nr-samples", setting_flag, AT(sample_counts)},
    {"annotate.show-total-period", setting_flag, AT(total_period)},
    {"annotate.show-nr-jumps", setting_flag, AT(jump_counts)},
    {"annotate.use-offset", setting_flag, AT(offsets)},
    {"annotate.jump-arrows", setting_switch, AT(arrows)},
    {"annotate.show-linenr", setting_switch, AT(line_numbers)},
    {"annotate.disassembler-style", setting_text, AT(syntax)},
    {"annotate.objdump", setting_text, AT(objdump)},
    {"annotate.hide-src-code", setting_hides_source, AT(source)},
    {0},
};

static bool choose(const char *option, const char *value, const char *const *choices, int *chosen,
                   GError **error)
{
    if (value)
        *chosen = options_choose(option, value, choices, error);
    return *chosen >= 0;
}

bool listing_settings_settle(const ListingSettings *settings, NameStyle names, ListingOptions *listing,
                             DisassemblyOptions *code, GError **error)
{
    int layout = settings->source == SWITCH_OFF ? LAYOUT_ASSEMBLY : LAYOUT_MIXED, unit = UNIT_LOCAL_PERIOD,
        syntax = 0;
    if (!choose("layout", settings->layout, layouts, &layout, error) ||
        !choose("percent-type", settings->percent_type, percent_types, &unit, error) ||
        !choose("disassembler-style", settings->syntax, syntaxes, &syntax, error))
        return false;
    unit = settings->total_period ? UNIT_PERIOD : unit;
    *code = (DisassemblyOptions){names, syntax > 0, .objdump = settings->objdump};
    *listing = (ListingOptions){.layout = layout,
                                .folds = settings->folds != SWITCH_OFF,
                                .unit = settings->sample_counts ? UNIT_SAMPLES : unit,
                                .unit_is_default = !settings->percent_type && !settings->total_period &&
                                                   !settings->sample_counts,
                                .full_paths = settings->full_paths,
                                .unicode = terminal_has_unicode(),
                                .names = names};
    return true;
}

/* --columns overrides the settings, and other options add to it. */
char *listing_settings_columns(const ListingSettings *settings)
{
    const char *typed = settings->columns ? settings->columns : "+";
    GString *names = g_string_new(NULL);
    if (*typed == '+' || *typed == '-')
        g_string_printf(names, "+%s%s%s%s,", settings->jump_counts ? ",jumps" : "",
                        settings->offsets ? ",offset,-address" : "",
                        settings->arrows == SWITCH_OFF ? ",-arrows" : "",
                        settings->line_numbers == SWITCH_OFF ? ",-line" : "");
    g_string_append_printf(names, "%s%s%s", typed, settings->raw_bytes ? ",bytes" : "",
                           settings->references ? ",source" : "");
    return g_string_free(names, FALSE);
}
