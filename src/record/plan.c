#include "record/plan.h"

#include "record/abilities.h"

#include <string.h>

#define WIDE_TARGETS "all-cpus cpu uid cgroup"

#if defined(__x86_64__) || defined(__aarch64__)
#define WHOLE_STACKS "dwarf,32768"
#else
#define WHOLE_STACKS "fp" /* other dumps cannot be unwound */
#endif

static bool check_target(const PerfWords *asked, GError **error)
{
    const char *program = asked->command[0];
    if (!program && !perf_words_find(asked, "pid tid " WIDE_TARGETS))
        return fail_usage(error, "say what to record: -- COMMAND, -p PID, or -a for the whole machine");
    g_autofree char *path = program ? g_find_program_in_path(program) : NULL;
    if (program && !path)
        return fail(error, "cannot run %s: %s", program,
                    !g_file_test(program, G_FILE_TEST_EXISTS) ? "there is no such program"
                    : strchr(program, '/')                    ? "it is not executable"
                                                              : "it is not on $PATH; put ./ before it");
    const PerfOption *ids = perf_words_find(asked, "pid tid");
    g_auto(GStrv) numbers = g_strsplit(ids && ids->value ? ids->value : "", ",", -1);
    for (char **number = numbers; *number; number++) {
        g_autofree char *folder = g_strconcat("/proc/", *number, NULL);
        if (!g_ascii_isdigit(**number) || !g_file_test(folder, G_FILE_TEST_IS_DIR))
            return fail(error, "no process or thread has the id '%s'; `pgrep NAME` finds one", *number);
    }
    return true;
}

static bool check_waits(const PerfWords *asked, const Abilities *abilities, GError **error)
{
    if (perf_words_find(asked, "freq count"))
        return fail_usage(error, "with -F or -c, --waits would miss context switches; give the event its own "
                                 "rate, as in -e cpu-clock/freq=499/");
    return abilities->sees_kernel ||
           fail(error, "--waits needs the kernel's tracepoints; run as root, or set the sysctl "
                       "kernel.perf_event_paranoid to -1 and make /sys/kernel/tracing readable");
}

/* Rates are odd, so as not to beat with timers. -F would also thin out the hits of a tracepoint. */
static void add_events(GStrvBuilder *words, const PerfWords *asked, const Abilities *abilities)
{
    const char *rate = perf_words_find(asked, WIDE_TARGETS) ? "199" : "999";
    const bool has_events = perf_words_find(asked, "event");
    if (!has_events && asked->waits) {
        g_autofree char *event =
            g_strdup_printf("%s/freq=%s/", abilities->has_counters ? "cycles" : "cpu-clock", rate);
        g_strv_builder_add_many(words, "-e", event, NULL);
    } else if (!has_events && !abilities->has_counters) {
        g_strv_builder_add_many(words, "-e", "cpu-clock", NULL);
    }
    if (!asked->waits && !perf_words_trace(asked) && !perf_words_find(asked, "freq count"))
        g_strv_builder_add_many(words, "-F", rate, NULL);
    /* Newer kernels refuse a call chain that would have their frames, even for an event that leaves them out.
     */
    if (!abilities->sees_kernel && !perf_words_trace(asked) && !perf_words_find(asked, "all-kernel"))
        g_strv_builder_add_many(words, "--all-user", "--user-callchains", NULL);
}

/* A hardware trace has the processor's own time, which can be converted only to perf's default clock. */
static bool has_hardware_trace(const PerfWords *asked)
{
    for (size_t i = 0; i < asked->options->len; i++) {
        const PerfOption option = g_array_index(asked->options, PerfOption, i);
        if (g_str_equal(option.name, "event") && option.value &&
            g_regex_match_simple("intel_pt|intel_bts|cs_etm|arm_spe", option.value, G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

static void add_extras(GStrvBuilder *words, const PerfWords *asked, const Abilities *abilities, PlanKind kind)
{
    static const char *const rivals[EXTRAS] = {[EXTRA_BUILD_IDS] = "buildid-mmap no-buildid",
                                               [EXTRA_COMPRESSION] = "compression-level overwrite snapshot",
                                               [EXTRA_BUFFER] = "mmap-pages",
                                               [EXTRA_CLOCK] = "clockid snapshot aux-sample"};
    const bool is_unfit[EXTRAS] = {[EXTRA_COMPRESSION] = kind != PLAN_FILE,
                                   [EXTRA_CLOCK] = kind != PLAN_FILE || has_hardware_trace(asked)};
    for (Extra extra = 0; extra < EXTRAS; extra++)
        if (abilities->extras[extra] && !perf_words_find(asked, rivals[extra]) && !is_unfit[extra])
            g_strv_builder_add(words, abilities->extras[extra]);
}

char **plan_recording(const PerfWords *asked, PlanKind kind, GError **error)
{
    g_auto(Abilities) abilities = {0};
    if (!check_target(asked, error) || !abilities_find(&abilities, error) ||
        (asked->waits && !check_waits(asked, &abilities, error)))
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, abilities.program, "record", NULL);
    if (kind == PLAN_LIVE)
        g_strv_builder_add_many(words, "--no-buffering", "-o", "-", NULL);
    else if (!perf_words_find(asked,
                              "output")) /* or perf would write to a pipe that is meant for the command */
        g_strv_builder_add_many(words, "-o", "perf.data", NULL);
    if (kind == PLAN_FILE && !perf_words_find(asked, "call-graph"))
        g_strv_builder_add_many(words, "--call-graph", WHOLE_STACKS, NULL);
    /* Watching for BPF programs makes perf take a second longer to end. */
    if (kind == PLAN_LIVE && !perf_words_find(asked, WIDE_TARGETS))
        g_strv_builder_add(words, "--no-bpf-event");
    add_events(words, asked, &abilities);
    add_extras(words, asked, &abilities, kind);
    for (size_t i = 0; i < asked->words->len; i++)
        g_strv_builder_add(words, g_ptr_array_index(asked->words, i));
    if (asked->waits)
        g_strv_builder_add_many(words, "-e", "sched:sched_switch", "--switch-events", NULL);
    if (asked->command[0])
        g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)asked->command);
    return g_strv_builder_end(words);
}
