#include "cli/commands.h"

#include "base/text.h"
#include "cli/interactive.h"
#include "cli/process.h"
#include "query/trust.h"
#include "record/live.h"
#include "record/plan.h"
#include "text/messages.h"
#include "text/report.h"
#include "tui/live.h"
#include "tui/report_view.h"

#include <stdio.h>

#define TOP_KEYS "dso,symbol"
#define FIRST_LOOK_SECONDS 0.5

enum { LONGEST_DELAY = 86400, LAST_MESSAGES = 10 };

typedef struct {
    const char *pids, *tids, *cpus, *rate, *period, *call_graph, *buffer;
    GPtrArray *events;
    bool all_cpus, stacks, dry_run;
    double delay, half_life;
    unsigned iterations;
    QueryOptions query;
    Interactive interactive;
} Settings;

#define AT(member) offsetof(Settings, member)

static const Option top_options[] = {
    {"pid", 'p', OPTION_TEXT, AT(pids), "PID,PID", "watch running processes"},
    {"tid", 't', OPTION_TEXT, AT(tids), "TID,TID", "watch running threads"},
    {"all-cpus", 'a', OPTION_FLAG, AT(all_cpus), NULL, "watch the whole machine"},
    {"cpu", 'C', OPTION_TEXT, AT(cpus), "LIST", "watch these processors"},
    {"event", 'e', OPTION_TEXT_LIST, AT(events), "EVENT",
     "default: cycles, or cpu-clock without hardware counters"},
    {"freq", 'F', OPTION_TEXT, AT(rate), "N", "samples a second (default: 999; 199 with -a)"},
    {"count", 'c', OPTION_TEXT, AT(period), "N", "a sample for every N events"},
    {"stacks", 'g', OPTION_FLAG, AT(stacks), NULL, "record stacks by frame pointers"},
    {"call-graph", 0, OPTION_TEXT, AT(call_graph), "MODE", "record stacks by fp, lbr or dwarf[,BYTES]"},
    {"mmap-pages", 'm', OPTION_TEXT, AT(buffer), "SIZE", "the size of perf's buffers"},
    {"dry-run", 0, OPTION_FLAG, AT(dry_run), NULL, "print the perf command, and record nothing"},
    {"delay", 'd', OPTION_NUMBER, AT(delay), "SECONDS", "between updates (default: 1)"},
    {"half-life", 0, OPTION_NUMBER, AT(half_life), "SECONDS",
     "in which half of the samples fade (default: 5)"},
    {"iterations", 0, OPTION_COUNT, AT(iterations), "N", "as text, end after N reports"},
    {"sort", 's', OPTION_TEXT, AT(query.sort), "KEYS", "group by these (default: " TOP_KEYS ")"},
    {"fields", 0, OPTION_TEXT, AT(query.fields), "KEYS", "the columns, in order"},
    {"hierarchy", 'H', OPTION_FLAG, AT(query.hierarchy), NULL, "a level for each key"},
    {"children", 0, OPTION_SWITCH, AT(query.children), NULL,
     "show the cost of all that a row calls (default with stacks)"},
    {"show-nr-samples", 'n', OPTION_FLAG, AT(query.sample_counts), NULL, "add a column of sample counts"},
    {"percent-limit", 0, OPTION_NUMBER, AT(query.percent_limit), "PERCENT", "leave out rows below this"},
    {0},
};

typedef struct {
    const Settings *settings;
    Input *input;
    Live *live;
    GError *failure;
} Top;

static char **plan(const Settings *settings, char **command, GError **error)
{
    const char *const valued[][2] = {{"-p", settings->pids},   {"-t", settings->tids},
                                     {"-C", settings->cpus},   {"-F", settings->rate},
                                     {"-c", settings->period}, {"--call-graph", settings->call_graph},
                                     {"-m", settings->buffer}};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (settings->all_cpus)
        g_strv_builder_add(builder, "-a");
    if (settings->stacks)
        g_strv_builder_add(builder, "-g");
    for (size_t i = 0; i < G_N_ELEMENTS(valued); i++)
        if (valued[i][1])
            g_strv_builder_add_many(builder, valued[i][0], valued[i][1], NULL);
    for (size_t i = 0; i < settings->events->len; i++)
        g_strv_builder_add_many(builder, "-e", g_ptr_array_index(settings->events, i), NULL);
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)command);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_auto(PerfWords) asked = perf_words_split(words);
    return plan_recording(&asked, PLAN_LIVE, error);
}

static FeedState advance(void *source, Explorer *explorer)
{
    Top *top = source;
    const bool has_ended = live_await_end(top->live, 0);
    Recording *snapshot;
    if (!live_take(top->live, &snapshot, &top->failure))
        return FEED_FAILED;
    if (snapshot)
        explorer->recording = snapshot;
    if (has_ended && !explorer->recording) {
        set_error(&top->failure, ERROR_NO_RESULT,
                  "it ended before any sample; run it for longer, or at a higher rate (-F)");
        return FEED_FAILED;
    }
    return has_ended ? FEED_ENDED : snapshot ? FEED_RUNNING : FEED_IDLE;
}

static bool print_report(const Top *top, Explorer *explorer, bool *has_warned, GError **error)
{
    g_autoptr(Answer) answer = explorer_ask(explorer, &(Question){.options = &top->settings->query}, error);
    g_autoptr(Output) output = answer ? output_open(NULL, error) : NULL;
    if (!output)
        return false;
    /* Their figures change with every report, so they are told only once. */
    g_auto(Trust) trust = trust_assess(answer->selection->whole->profile, TRUST_BRIEF);
    g_autoptr(GPtrArray) warnings = trust_warnings(&trust);
    if (!*has_warned)
        print_messages(warnings);
    *has_warned |= warnings->len;
    const ReportStyle style = {
        .quiet = top->input->quiet, .names = input_name_style(top->input), .jobs = explorer->jobs};
    report_write_text(output, answer->report, &style);
    return output_finish(output, error);
}

static bool print_reports(Top *top, GError **error)
{
    const Settings *settings = top->settings;
    g_auto(Explorer) explorer = {.binaries = top->input->binaries, .jobs = top->input->jobs};
    bool has_warned = false;
    FeedState state = FEED_RUNNING;
    for (unsigned count = 1; state != FEED_ENDED; count++) {
        live_await_end(top->live, settings->delay);
        const uint64_t before = explorer.recording ? explorer.recording->live.round : 0;
        state = advance(top, &explorer);
        const bool is_idle = !explorer.recording || explorer.recording->live.round == before;
        if (state == FEED_FAILED)
            return false;
        if (is_idle)
            (void)puts("# No recent samples");
        if (!(is_idle ? process_flush_output(error) : print_report(top, &explorer, &has_warned, error)))
            return false;
        if (count == settings->iterations)
            break;
    }
    return true;
}

static bool open_view(Tui *tui, Answer *answer, const void *feed, GError **error)
{
    tui->feed = (Feed *)feed;
    report_view_open(tui, answer);
    return true;
}

static bool show_screen(Top *top, GError **error)
{
    const Settings *settings = top->settings;
    Feed feed = {advance, top, .interval = (int64_t)(settings->delay * G_USEC_PER_SEC)};
    Explorer first = {0};
    print_message("waiting for samples; Ctrl-C ends");
    while (!first.recording && feed.state != FEED_FAILED) {
        live_await_end(top->live, MIN(settings->delay, FIRST_LOOK_SECONDS));
        feed.state = advance(top, &first);
    }
    if (feed.state == FEED_FAILED)
        return false;
    feed.due = g_get_monotonic_time() + feed.interval;
    top->input->recording = first.recording;
    const bool is_shown = interactive_run(&settings->interactive, top->input,
                                          &(Question){.options = &settings->query}, open_view, &feed, error);
    top->input->recording = NULL; /* it was only lent */
    return is_shown;
}

/* A command that ended by itself may have said why. */
static void print_last_messages(Live *live)
{
    g_autofree char *text = live_messages(live);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    const size_t count = g_strv_length(lines);
    g_autoptr(GString) printable = g_string_new(NULL);
    for (size_t i = count - MIN(count, LAST_MESSAGES); i < count; i++) {
        if (g_str_has_prefix(lines[i], "[ perf record:"))
            continue;
        text_append_printable(printable, lines[i]);
        g_string_append_c(printable, '\n');
    }
    (void)fputs(printable->str, stderr);
}

static bool watch(const Settings *settings, Input *input, char **words, GError **error)
{
    const bool has_screen = interactive_is_wanted(&settings->interactive, true);
    input_open_binaries(input);
    g_autoptr(Live) live =
        live_start(words, &(LiveOptions){settings->half_life, !has_screen}, input->binaries, error);
    if (!live)
        return false;
    Top top = {settings, input, live, NULL};
    const bool is_shown = has_screen ? show_screen(&top, error) : print_reports(&top, error);
    if (has_screen && live_await_end(live, 0))
        print_last_messages(live);
    if (top.failure && !*error)
        g_propagate_error(error, g_steal_pointer(&top.failure));
    g_clear_error(&top.failure);
    return is_shown && !*error;
}

bool run_top(char **arguments, GError **error)
{
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    Settings settings = {.events = events, .delay = 1, .half_life = 5, .query.graphs = DEFAULT_GRAPH_OPTIONS};
    g_auto(Input) input = {0};
    const CommandSyntax syntax = {
        .usage = "top [OPTIONS] -p PID | -a | -- COMMAND",
        .summary = "Shows where the cost is while it arises. Old samples fade.",
        .tables = (const OptionTable[]){{top_options, &settings},
                                        {interactive_options, &settings.interactive},
                                        {listing_options, &settings.interactive.listing},
                                        {input_options + FILE_OPTIONS, &input},
                                        {0}},
        .settings = (const SettingTable[]){{interactive_settings, &settings.interactive},
                                           {listing_settings, &settings.interactive.listing},
                                           {0}},
        .max_operands = UINT_MAX,
        .ends_in_command = true,
    };
    const ParseResult parsed = input_parse(&input, &syntax, arguments, command, error);
    if (parsed != PARSED)
        return parsed == PARSED_HELP;
    if (settings.delay < 0.01 || settings.delay > LONGEST_DELAY || settings.half_life < 0.01)
        return fail_usage(error,
                          "--delay and --half-life need 0.01 seconds or more, and --delay a day at most");
    settings.query.default_keys = TOP_KEYS;
    settings.query.inlines = input.inlines;
    settings.query.keeps_empty_events = true; /* so that each keeps its place */
    g_ptr_array_add(command, NULL);
    g_auto(GStrv) words =
        input_prepare(&input, error) ? plan(&settings, (char **)command->pdata, error) : NULL;
    if (!words)
        return false;
    g_autofree char *line = shell_line(words);
    if (!input.quiet || settings.dry_run)
        (void)fprintf(stderr, "%s\n", line);
    return settings.dry_run || watch(&settings, &input, words, error);
}
