#include "cli/commands.h"

#include "base/ending.h"
#include "cli/browser.h"
#include "cli/filter_options.h"
#include "cli/process.h"
#include "cli/query_options.h"
#include "cli/web.h"
#include "cli/web_session.h"
#include "text/messages.h"
#include "web/server.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

const Option web_options[] = {
    {"port", 0, OPTION_COUNT, offsetof(WebSettings, port), "N", "listen on this port (default: a free one)"},
    {"host", 0, OPTION_TEXT, offsetof(WebSettings, host), "ADDRESS",
     "listen here, where other machines may reach it (default: 127.0.0.1)"},
    {"listen", 0, OPTION_TEXT, offsetof(WebSettings, host), "ADDRESS", "the same as --host"},
    {"open", 0, OPTION_SWITCH, offsetof(WebSettings, opens), NULL, "open a browser (default on a desktop)"},
    {0},
};

static void advise(const Listener *listener, bool opens)
{
    if (!listener->is_loopback) {
        print_message("other machines can reach this port, and nothing on the way is encrypted, not even the "
                      "token; an ssh tunnel is safer");
    } else if (!opens) {
        g_autofree char *tunnel =
            g_strdup_printf("to look from another machine, run `ssh -N -L %u:%s:%u %s` there first",
                            listener->port, listener->host, listener->port, g_get_host_name());
        print_message(tunnel);
    }
    print_message("serving until Ctrl-C");
}

/* The server is of use without a browser of its own, so a failure to start one ends nothing. */
static bool announce(const Listener *listener, const WebSettings *settings, bool quiet, Sweeper *sweeper,
                     GError **error)
{
    g_autofree char *url = listener_url(listener);
    printf("%s\n", url);
    if (!process_flush_output(error))
        return false;
    const bool opens =
        settings->opens == SWITCH_ON || (settings->opens != SWITCH_OFF && browser_is_at_hand());
    g_autoptr(GError) failure = NULL;
    if (opens && !browser_open(url, sweeper, &failure)) {
        g_prefix_error(&failure, "open that address yourself, since no browser could be started: ");
        print_message(failure->message);
    }
    if (!quiet || !listener->is_loopback)
        advise(listener, opens);
    return true;
}

Listener *web_listen(const WebSettings *settings, GError **error)
{
    if (settings->port <= UINT16_MAX)
        return listener_new(settings->host ? settings->host : "127.0.0.1", settings->port, error);
    fail_usage(error, "--port needs a number from 0 to %d, not %u", UINT16_MAX, settings->port);
    return NULL;
}

/* Without a descriptor to spare, the server would leave every browser waiting. */
static void check_room_for_connection(void)
{
    const int spare = dup(STDOUT_FILENO);
    if (spare < 0)
        end_if_out_of_files(errno, "a connection");
    else
        close(spare);
}

bool web_serve(Listener *listener, Session *session, const WebSettings *settings, bool quiet, GError **error)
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
    check_room_for_connection();
    g_auto(Sweeper) sweeper = {0};
    if (!announce(listener, settings, quiet, &sweeper, error))
        return false;
    sigwait(&endings, &(int){0});
    /* A second signal does not wait for the query that is running. */
    pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
    return true;
}

bool run_web(char **arguments, GError **error)
{
    WebSettings settings = {0};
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
    if (!filter_settings_finish(&filters, input_name_style(&input), error))
        return false;
    if (filters.percentage && !filters.filter.is_relative)
        return fail_usage(error, "the page's percentages are of what the filters leave; drop --percentage");
    query.filter = filters.filter;

    g_autoptr(Listener) listener = web_listen(&settings, error);
    g_auto(Session) session = {0};
    return listener && web_session_open(&session, &input, &query, &listing, error) &&
           web_serve(listener, &session, &settings, input.quiet, error);
}
