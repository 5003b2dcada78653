#include "cli/interactive.h"

#include "query/trust.h"
#include "text/info.h"
#include "text/messages.h"

const Option interactive_options[] = {
    {"stdio", 0, OPTION_FLAG, offsetof(Interactive, stdio), NULL, "print text, even on a terminal"},
    {"tui", 0, OPTION_FLAG, offsetof(Interactive, tui), NULL, "show a screen (default on a terminal)"},
    {0},
};

#define AT(member) offsetof(Interactive, options.member)

const Setting interactive_settings[] = {
    {"colors.top", setting_text, AT(palette.hot)},
    {"colors.medium", setting_text, AT(palette.warm)},
    {"colors.normal", setting_text, AT(palette.plain)},
    {"colors.selected", setting_text, AT(palette.selected)},
    {"colors.addr", setting_text, AT(palette.source)},
    {"colors.root", setting_text, AT(palette.bar)},
    {"ui.show-headers", setting_switch, AT(shows_titles)},
    {0},
};

bool interactive_is_wanted(const Interactive *interactive, bool is_text)
{
    return is_text && (!interactive->stdio || interactive->tui) && screen_is_possible();
}

static void *copy_text(const void *text, void *unused)
{
    return g_strdup(text);
}

bool interactive_settle(const Interactive *interactive, const Input *input, const char *columns,
                        TuiOptions *options, GError **error)
{
    *options = interactive->options;
    options->names = input_name_style(input);
    options->names |= options->names == NAMES_DEMANGLED ? NAMES_COLLAPSED : 0;
    options->columns = columns;
    options->write_info = info_append_page;
    return listing_settings_settle(&interactive->listing, options->names, &options->listing, &options->code,
                                   error);
}

Tui *interactive_open(Explorer *explorer, const TuiOptions *options, GPtrArray *warnings, GError **error)
{
    Tui *tui = tui_open(explorer, options, error);
    if (!tui)
        return NULL;
    tui->warnings = warnings;
    if (warnings->len)
        tui_notice(tui, "h help  W warnings: %s", (const char *)g_ptr_array_index(warnings, 0));
    return tui;
}

bool interactive_run(const Interactive *interactive, Input *input, const Question *question, FirstView *open,
                     const void *context, GError **error)
{
    g_autofree char *columns = listing_settings_columns(&interactive->listing);
    TuiOptions options;
    if (!interactive_settle(interactive, input, columns, &options, error))
        return false;
    input_open_binaries(input);
    g_auto(Explorer) explorer = {input->recording, input->binaries, input->jobs, .progress = input->progress};
    g_autoptr(Answer) answer = explorer_ask(&explorer, question, error);
    progress_bar_stop(&input->bar);
    if (!answer)
        return false;
    /* These stay on the terminal, behind the screen. */
    input_reword(input, answer->selection->whole->profile->warnings);
    g_auto(Trust) trust = trust_assess(answer->selection->whole->profile, TRUST_BRIEF);
    g_autoptr(GPtrArray) warnings = trust_warnings(&trust);
    g_ptr_array_extend(warnings, answer->selection->whole->warnings, copy_text, NULL);
    g_ptr_array_extend(warnings, answer->selection->warnings, copy_text, NULL);
    print_messages(warnings);

    g_autoptr(Tui) tui = interactive_open(&explorer, &options, warnings, error);
    if (!tui || !open(tui, g_steal_pointer(&answer), context, error))
        return false;
    tui_run(tui);
    return true;
}
