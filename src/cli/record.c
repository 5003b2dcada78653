#include "cli/commands.h"

#include "cli/help.h"
#include "cli/input.h"
#include "profile/naming.h"
#include "query/trust.h"
#include "record/keep.h"
#include "record/perf_process.h"
#include "record/plan.h"
#include "text/messages.h"

#include <stdio.h>
#include <sys/wait.h>

enum { SIGNAL_STATUS = 128 };

static const char help[] =
    "usage: hotlens record [OPTIONS] -- COMMAND\n"
    "       hotlens record [OPTIONS] -p PID\n\n"
    "Runs `perf record` with options that give whole stacks, and says how far to trust the result.\n\n"
    "      --waits                     also record where threads wait, and for how long\n"
    "      --dry-run                   print the command, and record nothing\n\n"
    "Any other option goes to perf, and takes the place of the default. For example:\n\n"
    "  -o, --output FILE               where to write (default: perf.data; an earlier one becomes FILE.old)\n"
    "  -p, --pid PID                   record a running process, until Ctrl-C\n"
    "  -e, --event EVENT               default: cycles, or cpu-clock without hardware counters\n"
    "  -F, --freq N                    samples a second (default: 999; 199 with -a)\n"
    "      --call-graph MODE           fp, lbr or dwarf,BYTES (default: dwarf,32768)\n";

/* A folder that perf records into is made anew, so this serves for those too. */
static int64_t change_time(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ctim.tv_sec * INT64_C(1000000000) + status.st_ctim.tv_nsec
                                    : 0;
}

/* With --timestamp-filename, perf ends by adding a dot and the time to the name. Returns the latest such
 * file, or `path` if there is none. */
static char *latest_stamped(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *base = g_path_get_basename(path);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    char *latest = NULL;
    for (const char *name; names && (name = g_dir_read_name(names));) {
        if (!g_str_has_prefix(name, base) ||
            !g_regex_match_simple("^\\.[0-9]{16}$", name + strlen(base), G_REGEX_RAW, 0))
            continue;
        g_autofree char *stamped = g_strconcat(path, name + strlen(base), NULL);
        if (!latest || change_time(stamped) > change_time(latest)) {
            g_free(latest);
            latest = g_steal_pointer(&stamped);
        }
    }
    return latest ? latest : g_strdup(path);
}

static char *written_path(const PerfWords *asked)
{
    const PerfOption *output = perf_words_find(asked, "output");
    const char *path = output && output->value ? output->value : "perf.data";
    return perf_words_find(asked, "timestamp-filename") ? latest_stamped(path) : g_strdup(path);
}

/* The recording is sound without the copies, so a failure is only a warning. */
static void keep_sampled_binaries(const Input *input)
{
    g_autoptr(GPtrArray) binaries = binaries_in_use(input->profile);
    g_autoptr(GError) error = NULL;
    if (keep_binaries(&input->search, binaries, &error))
        return;
    g_autofree char *line = g_strdup_printf(
        "a rebuild will lose this recording's names: %s; set PERF_BUILDID_DIR to another folder, or give -N",
        error->message);
    print_message(line);
}

static void print_verdict(const Input *input, bool quiet)
{
    input_warn(input);
    g_auto(Trust) trust = trust_assess(input->profile, TRUST_BRIEF);
    g_autofree char *verdict = trust_verdict(&trust);
    g_autofree char *line = g_strdup_printf("%" G_GUINT64_FORMAT " samples in %s. %s",
                                            input->recording->sample_records, input->path, verdict);
    if (!quiet || !trust_is_sound(&trust))
        print_message(line);
}

static bool review(const char *path, const PerfWords *asked, GError **error)
{
    g_auto(Input) input = {.omits_warnings = true};
    const char *caching = "cache";
    const Setting settings[] = {{"record.build-id", setting_text, 0}, {0}};
    const CommandSyntax syntax = {.usage = "record",
                                  .tables = (const OptionTable[]){{0}},
                                  .settings = (const SettingTable[]){{settings, (void *)&caching}, {0}}};
    if (input_parse(&input, &syntax, (char *[]){NULL}, NULL, error) != PARSED)
        return false;
    input.path = path;
    if (!input_load(&input, &(LoadNeeds){.stacks = true}, error))
        return false;
    if (!perf_words_find(asked, "no-buildid no-buildid-cache") && g_strcmp0(caching, "no-cache") != 0 &&
        g_strcmp0(caching, "skip") != 0)
        keep_sampled_binaries(&input);
    print_verdict(&input, perf_words_find(asked, "quiet"));
    return true;
}

static bool is_finished(const char *path)
{
    g_autoptr(Recording) recording = recording_open(path, true, DEPTH_HEADER, 1, &(Progress){0}, NULL);
    return recording && !recording->header.is_unfinished;
}

/* As with `time`, a script learns how the command ended. Ctrl-C is the usual way to end a recording. */
static bool pass_on_status(PerfEnding ending, const char *program, GError **error)
{
    const int status = ending.status;
    if (!status || ending.was_interrupted)
        return true;
    if (WIFSIGNALED(status))
        g_set_error(error, EXIT_STATUS_ERROR, SIGNAL_STATUS + WTERMSIG(status),
                    "%s ended with signal %d (%s)", program, WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    else
        g_set_error(error, EXIT_STATUS_ERROR, WEXITSTATUS(status), "%s ended with status %d", program,
                    WEXITSTATUS(status));
    return false;
}

static bool record(const PerfWords *asked, char **words, GError **error)
{
    g_autofree char *earlier = written_path(asked);
    const char *program = asked->command[0] ? asked->command[0] : "perf";
    const int64_t before = change_time(earlier);
    PerfEnding ending;
    if (!perf_run(words, &ending, error))
        return false;
    g_autofree char *path = written_path(asked);
    const bool is_stream =
        g_str_equal(path, "-") || (before && !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR));
    if (is_stream || perf_words_find(asked, "switch-output switch-output-event"))
        return pass_on_status(ending, program, error);
    const bool is_whole = change_time(path) != before && is_finished(path);
    if (!is_whole && WIFSIGNALED(ending.status))
        return fail(error, "perf did not finish %s: it ended with signal %d (%s)", path,
                    WTERMSIG(ending.status), g_strsignal(WTERMSIG(ending.status)));
    if (!is_whole)
        return fail(error, "perf did not finish %s; its own message is above", path);

    g_autoptr(GError) lack = NULL;
    review(path, asked, &lack);
    if (pass_on_status(ending, program, error))
        return !lack || fail(error, "%s", lack->message);
    if (lack)
        print_message(lack->message);
    return false;
}

bool run_record(char **arguments, GError **error)
{
    g_auto(PerfWords) asked = perf_words_split(arguments);
    if (asked.wants_help) {
        printf("%s", help);
        return true;
    }
    if (asked.wants_version) {
        help_print_version();
        return true;
    }
    g_auto(GStrv) words = plan_recording(&asked, PLAN_FILE, error);
    if (!words)
        return false;
    g_autofree char *line = shell_line(words);
    if (!perf_words_find(&asked, "quiet") || perf_words_find(&asked, "dry-run"))
        (void)fprintf(stderr, "%s\n", line);
    return perf_words_find(&asked, "dry-run") || record(&asked, words, error);
}
