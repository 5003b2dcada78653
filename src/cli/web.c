#include "cli/commands.h"

#include "cli/filter_options.h"
#include "cli/query_options.h"
#include "cli/web_session.h"
#include "text/messages.h"
#include "web/server.h"

#include <stdio.h>

typedef struct {
    const char *host;
    unsigned port;
    Switch opens;
} Settings;

static const Option web_options[] = {
    {"port", 0, OPTION_COUNT, offsetof(Settings, port), "N", "listen on this port (default: a free one)"},
    {"host", 0, OPTION_TEXT, offsetof(Settings, host), "ADDRESS",
     "listen here, where other machines may reach it (default: 127.0.0.1)"},
    {"listen", 0, OPTION_TEXT, offsetof(Settings, host), "ADDRESS", "the same as --host"},
    {"open", 0, OPTION_SWITCH, offsetof(Settings, opens), NULL, "open a browser (default on a desktop)"},
    {0},
};

static bool serve(Listener *listener, Session *session, const Settings *settings, GError **error)
{
    /* The server's threads inherit the mask, so these signals come only to sigwait. */
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    g_autoptr(Server) server = server_start(listener, session, error);
    if (!server)
        return false;
    g_autofree char *url = listener_url(listener);
    printf("%s\n", url);
    fflush(stdout);
    sigwait(&endings, &(int){0});
    return true;
}

bool run_web(char **arguments, GError **error)
{
    Settings settings = {.host = "127.0.0.1"};
    QueryOptions query = {.graphs = DEFAULT_GRAPH_OPTIONS};
    ListingSettings listing = {0};
    g_auto(FilterSettings) filters = {0};
    g_auto(Input) input = {0};
    const CommandSyntax syntax = {
        .usage = "web [OPTIONS]",
        .summary = "Shows a recording in a browser: flame graphs, trees, a timeline and annotated code.",
        .tables = (const OptionTable[]){{web_options, &settings},
                                        {query_options, &query},
                                        {key_options, &query.keys},
                                        {filter_options, &filters},
                                        {listing_options, &listing},
                                        {input_options, &input},
                                        {0}},
        .settings =
            (const SettingTable[]){
                {query_settings, &query}, {filter_settings, &filters}, {listing_settings, &listing}, {0}},
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, NULL, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (settings.port > UINT16_MAX)
        return fail_usage(error, "--port needs a number from 0 to %d, not %u", UINT16_MAX, settings.port);
    if (!filter_settings_finish(&filters, input_name_style(&input), error))
        return false;
    query.filter = filters.filter;

    /* First, so that nobody waits for a load only to hear that the port is taken. */
    g_autoptr(Listener) listener = listener_new(settings.host, settings.port, error);
    g_auto(Session) session = {0};
    return listener && web_session_open(&session, &input, &query, &listing, error) &&
           serve(listener, &session, &settings, error);
}
