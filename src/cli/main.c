#include "base/error.h"
#include "base/file_watch.h"
#include "base/suggest.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/process.h"
#include "text/messages.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    bool (*run)(char **arguments, GError **error);
} commands[] = {
    {"report", "where the cost is, as a table with call graphs (the default)", run_report},
    {"annotate", "a function's instructions, and what each one and each call costs", run_annotate},
    {"diff", "what changed between two recordings, and whether that is more than noise", run_diff},
    {"web", "flame graphs, trees, a timeline and annotated code, in a browser", run_web},
    {"script", "every sample as text, as `perf script` prints it", run_script},
    {"export", "the recording in another tool's format", run_export},
    {"info", "what was recorded, how far to trust it, and how to record better", run_info},
    {"record", "run `perf record` with options that give whole stacks", run_record},
    {"top", "where the cost is right now, in a running program or the whole machine", run_top},
    {"archive", "one file with the recording and its binaries, for another machine", run_archive},
};

static void print_help(void)
{
    printf("usage: hotlens [COMMAND] [OPTIONS]\n\nShows where the cost is in what `perf record` wrote.\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  %-10s %s\n", commands[i].name, commands[i].summary);
    printf("\n`hotlens COMMAND --help` lists a command's options, and `hotlens --help-all` those of all.\n");
}

static bool print_all_help(GError **error)
{
    print_help();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        printf("\n");
        if (!commands[i].run((char *[]){"--help", NULL}, error))
            return false;
    }
    return true;
}

/* perf takes a few options before the command. Here they are the command's own, so they move behind it. */
static void bring_command_forward(char **arguments)
{
    size_t count = 0;
    for (; arguments[count]; count++) {
        const char *word = arguments[count];
        if (g_str_equal(word, "--buildid-dir") && arguments[count + 1])
            count++;
        else if (g_str_equal(word, "--paginate"))
            arguments[count] = "--pager";
        else if (!g_str_equal(word, "--no-pager") && !g_str_has_prefix(word, "--buildid-dir="))
            break;
    }
    char *command = arguments[count];
    if (command && command[0] != '-') {
        memmove((void *)(arguments + 1), (void *)arguments, count * sizeof *arguments);
        arguments[0] = command;
    }
}

static bool run(char **arguments, GError **error)
{
    bring_command_forward(arguments);
    const char *word = *arguments ? *arguments : "-";
    if (g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help")) {
        print_help();
        return true;
    }
    if (g_str_equal(word, "--help-all"))
        return print_all_help(error);
    if (g_str_equal(word, "--version")) {
        help_print_version();
        return true;
    }
    if (word[0] == '-')
        return run_report(arguments, error);

    g_auto(Suggestions) near = {.wanted = word};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(word, commands[i].name))
            return commands[i].run(arguments + 1, error);
        suggestions_offer(&near, commands[i].name);
    }
    if (g_file_test(word, G_FILE_TEST_EXISTS))
        return fail_usage(error, "there is no command '%s'; to read that file, run `hotlens report -i %s`",
                          word, word);
    g_autofree char *hint = suggestions_text(&near, "");
    return fail_usage(error, "there is no command '%s'%s", word,
                      *hint ? hint : "; --help lists the commands");
}

int main(int count, char **arguments)
{
    g_autoptr(GError) error = NULL;
    process_prepare();
    if (run(arguments + (count > 0), &error) && process_flush_output(&error))
        return 0;
    file_watch_check(); /* that would be the error's true cause */
    print_message(error->message);
    if (error->domain == EXIT_STATUS_ERROR)
        return error->code;
    return g_error_matches(error, HOTLENS_ERROR, ERROR_USAGE) ? ERROR_USAGE : ERROR_NO_RESULT;
}
