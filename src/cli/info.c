#include "cli/commands.h"

#include "cli/input.h"
#include "text/info.h"

static const Option info_options[] = {
    {"format", 0, OPTION_TEXT, 0, "FORMAT", "text (default), json or csv"},
    {0},
};

bool run_info(char **arguments, GError **error)
{
    const char *format = "text";
    g_auto(Input) input = {.omits_warnings = true};
    const CommandSyntax syntax = {
        .usage = "info [OPTIONS]",
        .summary = "Shows what was recorded, how far it can be trusted, and how to record better.",
        .tables = (const OptionTable[]){{info_options, (void *)&format}, {input_options, &input}, {0}},
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    const int chosen = options_choose("format", format, (const char *[]){"text", "json", "csv", NULL}, error);
    if (chosen < 0 || !input_load(&input, &(LoadNeeds){.stacks = true}, error))
        return false;

    g_auto(Trust) trust = trust_assess(input.profile, TRUST_FULL);
    g_autoptr(Output) output = terminal_open(&input.terminal, NULL, error);
    if (!output)
        return false;
    void (*const writers[])(Output *, const Trust *) = {info_write_text, info_write_json, info_write_csv};
    writers[chosen](output, &trust);
    return terminal_finish(&input.terminal, output, error);
}
