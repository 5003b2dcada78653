#include "cli/terminal.h"

#include "base/ending.h"
#include "base/error.h"
#include "base/file_watch.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_CANNOT_RUN = 126, SHELL_CANNOT_FIND = 127 };

/* In the order of Switch. */
static const char *const colour_modes[] = {"auto", "never", "always", NULL};

const Option colour_options[] = {
    {"stdio-color", 0, OPTION_OPTIONAL_TEXT, offsetof(Terminal, colour), "WHEN",
     "colour costs: always, never or auto (the default)"},
    {0},
};

/* As in git, "true" is "auto". */
static bool read_colours(const char *text, void *value, GError **error)
{
    const int mode = options_choose("", text, colour_modes, NULL);
    if (mode >= 0)
        *(Switch *)value = mode;
    return mode >= 0 || setting_veto(text, value, NULL) ||
           fail_usage(error, "'%s' is not always, never or auto", text);
}

const Setting terminal_settings[] = {
    {"core.pager", setting_text, offsetof(Terminal, pager)},
    {"color.ui", read_colours, offsetof(Terminal, colours)},
    {0},
};

bool terminal_check(Terminal *terminal, GError **error)
{
    const char *word = terminal->colour;
    if (!word)
        return true;
    if (!*word || g_str_equal(word, "none"))
        word = *word ? "never" : "always";
    return read_colours(word, &terminal->colours, NULL) ||
           fail_usage(error, "--stdio-color cannot be '%s'; choose from: always, never, auto", word);
}

bool terminal_has_colour(const Terminal *terminal)
{
    const char *refusal = g_getenv("NO_COLOR"), *kind = g_getenv("TERM");
    return switch_or(terminal->colours,
                     isatty(STDOUT_FILENO) && !(refusal && *refusal) && kind && !g_str_equal(kind, "dumb"));
}

/* Returns "" for none. */
static const char *pager_command(const Terminal *terminal)
{
    const char *const choices[] = {g_getenv("PERF_PAGER"), terminal->pager, g_getenv("PAGER")};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i])
            return g_str_equal(choices[i], "cat") ? "" : choices[i];
    g_autofree char *less = g_find_program_in_path("less");
    return less ? "less" : "";
}

/* Returns its status. */
static int await_pager(const Terminal *terminal)
{
    close(terminal->pipe);
    int status = 0;
    while (waitpid(terminal->process, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static void hand_over(void *terminal)
{
    await_pager(terminal);
}

/* The shell gets the user's own command and nothing else; the text goes through the pipe. */
static bool start_pager(Terminal *terminal, const char *command, GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LESS", "FRSX", FALSE);
    const char *words[] = {"/bin/sh", "-c", command, NULL};
    if (!g_spawn_async_with_pipes(NULL, (char **)words, environment, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                  &terminal->process, &terminal->pipe, NULL, NULL, error))
        return false;
    ending_set_handover(hand_over, terminal);
    /* Ctrl-C is the pager's now. If it ended us, the shell and the pager would both read the keyboard. */
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    sigaction(SIGINT, &ignore, &terminal->on_interrupt);
    sigaction(SIGPIPE, &ignore, &terminal->on_broken_pipe);
    return true;
}

Output *terminal_open(Terminal *terminal, const char *path, GError **error)
{
    file_watch_check(); /* a long result is passed on before it is finished */
    g_autoptr(Output) output = output_open(path, error);
    if (!output || output->path || terminal->pages == SWITCH_OFF || !isatty(STDOUT_FILENO))
        return g_steal_pointer(&output);
    const char *command = pager_command(terminal);
    if (*command) {
        if (!start_pager(terminal, command, error))
            return NULL;
        output->descriptor = terminal->pipe;
    }
    return g_steal_pointer(&output);
}

bool terminal_finish(Terminal *terminal, Output *output, GError **error)
{
    if (!terminal->process)
        return output_finish(output, error);
    file_watch_check();
    output_write(output, NULL, 0);
    ending_set_handover(NULL, NULL);
    const int status = await_pager(terminal);
    terminal->process = 0;
    sigaction(SIGINT, &terminal->on_interrupt, NULL);
    sigaction(SIGPIPE, &terminal->on_broken_pipe, NULL);
    if (WIFEXITED(status) &&
        (WEXITSTATUS(status) == SHELL_CANNOT_RUN || WEXITSTATUS(status) == SHELL_CANNOT_FIND))
        return fail(error, "cannot run the pager '%s'; name another in PERF_PAGER, or use --no-pager",
                    pager_command(terminal));
    return !output->failure || output->failure == EPIPE || output_finish(output, error);
}

bool terminal_has_unicode(void)
{
    const locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    const bool is_unicode = locale && g_str_equal(nl_langinfo_l(CODESET, locale), "UTF-8");
    if (locale)
        freelocale(locale);
    return is_unicode;
}
