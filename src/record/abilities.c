#include "record/abilities.h"

#include "base/retry.h"
#include "perfdata/recording.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define PACKAGES "linux-perf on Debian, linux-tools-$(uname -r) on Ubuntu, or perf elsewhere"

enum { LARGEST_BUFFER_KB = 8 << 10, ALL_BUFFERS_KB = 512 << 10, USUAL_BUFFER_KB = 512, LONGEST_QUOTE = 240 };

static int64_t kernel_setting(const char *name)
{
    g_autofree char *path = g_build_filename("/proc/sys/kernel", name, NULL), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : 0;
}

/* perf's own buffer holds only 16 stack dumps. Each processor has one, in locked memory. */
static char *buffer_option(void)
{
    const uint64_t processors = MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    uint64_t room = ALL_BUFFERS_KB / processors, size = LARGEST_BUFFER_KB;
    struct rlimit limit;
    if (geteuid() && getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        room = MIN(room, kernel_setting("perf_event_mlock_kb") + limit.rlim_cur / 1024 / processors);
    while (size > USUAL_BUFFER_KB && size >= room)
        size /= 2;
    return size > USUAL_BUFFER_KB ? g_strdup_printf("--mmap-pages=%uM", (unsigned)(size >> 10)) : NULL;
}

void explain_refusal(const char *messages, GError **error)
{
    g_autoptr(GRegex) spaces = g_regex_new("[\\s\\\\_]{3,}|\\s+", G_REGEX_RAW, 0, NULL);
    const char *usage = strstr(messages, "Usage:");
    g_autofree char *start =
        g_strndup(messages, MIN(usage ? usage - messages : LONGEST_QUOTE, LONGEST_QUOTE));
    g_autofree char *said = g_strstrip(g_regex_replace_literal(spaces, start, -1, 0, " ", 0, NULL));
    if (strstr(messages, "not found for kernel"))
        set_error(error, ERROR_NO_RESULT, "perf is not installed for this kernel; install " PACKAGES);
    else if (strstr(messages, "perf_event_mlock_kb"))
        set_error(error, ERROR_NO_RESULT,
                  "perf may not lock memory for its buffers; end other recordings, or raise `ulimit -l` or "
                  "the sysctl kernel.perf_event_mlock_kb");
    else if (strstr(messages, "perf_event_paranoid") || strstr(messages, "No permission") ||
             strstr(messages, "Operation not permitted"))
        set_error(
            error, ERROR_NO_RESULT,
            "recording is forbidden; run as root, or lower the sysctl kernel.perf_event_paranoid (now "
            "%d) to 2 for your own programs, 1 with the kernel, 0 for -a, or -1 for tracepoints; a container "
            "also needs --cap-add PERFMON",
            (int)kernel_setting("perf_event_paranoid"));
    else
        set_error(error, ERROR_NO_RESULT, "perf could not record: %s", *said ? said : "it gave no reason");
}

static bool read_trial(Abilities *abilities, int output, int messages, GError **error)
{
    g_autoptr(Recording) recording = recording_from_descriptor(output, "the trial", NULL);
    if (recording && recording->header.events.events->len) {
        const Event *event = event_at(&recording->header.events, 0);
        abilities->has_counters = event->type != PERF_TYPE_SOFTWARE;
        abilities->sees_kernel = !(event->flags & EVENT_EXCLUDES_KERNEL);
        return true;
    }
    char text[4096] = "";
    explain_refusal(pread(messages, text, sizeof text - 1, 0) > 0 ? text : "", error);
    return false;
}

/* Tries the extras from `first` up to `end`. */
static bool trial(Abilities *abilities, Extra first, Extra end, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, abilities->program, "record", "--no-bpf-event", "-N", "-o", "-", NULL);
    for (Extra extra = first; extra < end; extra++)
        if (abilities->extras[extra])
            g_strv_builder_add(builder, abilities->extras[extra]);
    g_strv_builder_add_many(builder, "--", "/bin/true", NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    const int output = memfd_create("trial", MFD_CLOEXEC), messages = memfd_create("messages", MFD_CLOEXEC);
    GPid pid;
    bool works = g_spawn_async_with_fds(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
                                        NULL, NULL, &pid, -1, output, messages, error);
    if (works) {
        RETRIED(waitpid(pid, NULL, 0));
        works = read_trial(abilities, output, messages, error);
    }
    close(output);
    close(messages);
    return works;
}

bool abilities_find(Abilities *abilities, GError **error)
{
    const char *chosen = g_getenv("PERF");
    const bool is_chosen = chosen && *chosen;
    abilities->program = g_strdup(is_chosen ? chosen : "perf");
    g_autofree char *path = g_find_program_in_path(abilities->program);
    if (!path && is_chosen)
        return fail(error, "$PERF names %s, which is no program; unset it, or name perf", chosen);
    if (!path)
        return fail(error, "perf is not installed, or not on $PATH; install " PACKAGES);
    abilities->extras[EXTRA_BUILD_IDS] = g_strdup("--buildid-mmap");
    abilities->extras[EXTRA_COMPRESSION] = g_strdup("-z");
    abilities->extras[EXTRA_BUFFER] = buffer_option();
    abilities->extras[EXTRA_CLOCK] = g_strdup("--clockid=CLOCK_MONOTONIC");
    if (trial(abilities, 0, EXTRAS, NULL))
        return true;
    if (!trial(abilities, 0, 0, error))
        return false;
    for (Extra extra = 0; extra < EXTRAS; extra++)
        if (!trial(abilities, extra, extra + 1, NULL))
            g_clear_pointer(&abilities->extras[extra], g_free);
    return true;
}

void abilities_clear(Abilities *abilities)
{
    g_free(abilities->program);
    for (Extra extra = 0; extra < EXTRAS; extra++)
        g_free(abilities->extras[extra]);
}
