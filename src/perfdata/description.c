#include "perfdata/description.h"

#include "perfdata/features.h"

#include <inttypes.h>

/* By their bits in sample_type. */
static const char *const field_names[] = {
    "ip",
    "tid",
    "time",
    "addr",
    "read",
    "callchain",
    "id",
    "cpu",
    "period",
    "stream_id",
    "raw",
    "branch_stack",
    "regs_user",
    "stack_user",
    "weight",
    "data_src",
    "identifier",
    "transaction",
    "regs_intr",
    "phys_addr",
    "aux",
    "cgroup",
    "data_page_size",
    "code_page_size",
    "weight_struct",
};

static void fact_clear(void *fact)
{
    g_free(((Fact *)fact)->value);
}

static GArray *facts_new(void)
{
    GArray *facts = g_array_new(FALSE, FALSE, sizeof(Fact));
    g_array_set_clear_func(facts, fact_clear);
    return facts;
}

/* Takes `value`. */
static void add(GArray *facts, const char *key, const char *title, char *value)
{
    if (value && *value)
        g_array_append_val(facts, ((Fact){key, title, value}));
    else
        g_free(value);
}

static char *processors(const Header *header)
{
    const uint32_t online = feature_processors(header).online;
    return online ? g_strdup_printf("%u", online) : NULL;
}

static char *memory(const Header *header)
{
    Cursor cursor = feature_open(header, FEATURE_MEMORY);
    const uint64_t kibibytes = cursor_u64(&cursor);
    return kibibytes ? g_strdup_printf("%.1f GiB", (double)kibibytes / (1 << 20)) : NULL;
}

/* Quoted so that a shell would read the same words. */
static char *command_line(const Header *header)
{
    Cursor cursor = feature_open(header, FEATURE_COMMAND_LINE);
    GString *line = g_string_new(NULL);
    for (uint32_t count = cursor_u32(&cursor); count > 0; count--) {
        const char *word = feature_take_string(&cursor);
        if (cursor.overrun)
            return g_string_free(line, TRUE);
        const bool is_plain = *word && !strpbrk(word, " \t\n\"'\\$`&|;<>()[]{}*?!#~");
        g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
    }
    return g_string_free(line, FALSE);
}

/* Only `perf record -k` notes the time of day. A file's own time is that of its last copy. */
static char *start_time(const Header *header)
{
    Cursor cursor = feature_open(header, FEATURE_CLOCK);
    cursor_take(&cursor, 8); /* version, clock */
    const uint64_t nanoseconds = cursor_u64(&cursor);
    if (!nanoseconds)
        return NULL;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((int64_t)(nanoseconds / 1000000000));
    return g_date_time_format_iso8601(time);
}

GArray *describe_header(const Header *header)
{
    GArray *facts = facts_new();
    add(facts, "command", "Command", command_line(header));
    add(facts, "started", "Started", start_time(header));
    add(facts, "host", "Host", g_strdup(feature_string(header, FEATURE_HOST_NAME)));
    add(facts, "release", "Kernel", g_strdup(feature_string(header, FEATURE_OS_RELEASE)));
    add(facts, "perf_version", "perf", g_strdup(feature_string(header, FEATURE_VERSION)));
    add(facts, "arch", "Architecture", g_strdup(feature_string(header, FEATURE_ARCH)));
    add(facts, "cpu_model", "Processor", g_strdup(feature_string(header, FEATURE_PROCESSOR_MODEL)));
    add(facts, "cpus", "CPUs online", processors(header));
    add(facts, "memory", "Memory", memory(header));
    return facts;
}

GArray *describe_part(const Recording *part)
{
    GArray *facts = describe_header(&part->header);
    GString *events = g_string_new(NULL);
    for (uint32_t i = 0; i < part->header.events.events->len; i++)
        g_string_append_printf(events, "%s%s", i ? ", " : "", event_at(&part->header.events, i)->name);
    add(facts, "events", "Events", g_string_free(events, FALSE));
    add(facts, "samples", "Samples", g_strdup_printf("%" PRIu64, part->sample_records));
    return facts;
}

static char *rate(const Event *event)
{
    if (!event->period)
        return NULL;
    return g_strdup_printf(event->flags & EVENT_BY_FREQUENCY ? "%" PRIu64 " Hz" : "1 in %" PRIu64,
                           event->period);
}

static char *stacks(const Event *event)
{
    if (event->sample_type & PERF_SAMPLE_STACK_USER)
        return g_strdup_printf("dwarf,%u", event->stack_dump_size);
    if (event->sample_type & PERF_SAMPLE_BRANCH_STACK &&
        event->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
        return g_strdup("lbr");
    return g_strdup(event->sample_type & PERF_SAMPLE_CALLCHAIN ? "fp" : "none");
}

static char *modes(const Event *event)
{
    const bool user = !(event->flags & EVENT_EXCLUDES_USER), kernel = !(event->flags & EVENT_EXCLUDES_KERNEL);
    return g_strconcat(user ? "user" : "", user && kernel ? ", " : "", kernel ? "kernel" : "", NULL);
}

char *describe_fields(uint64_t sample_type, const char *separator)
{
    GString *names = g_string_new(NULL);
    for (size_t bit = 0; bit < G_N_ELEMENTS(field_names); bit++)
        if (sample_type >> bit & 1)
            g_string_append_printf(names, "%s%s", names->len ? separator : "", field_names[bit]);
    return g_string_free(names, FALSE);
}

GArray *describe_event(const Header *header, const Event *event)
{
    GArray *facts = facts_new();
    if (event_is_waiting(event)) {
        static const char *const meanings[] = {
            [WAIT_ANY] = "nanoseconds off the processor",
            [WAIT_BLOCKED] = "nanoseconds from going to sleep until running again",
            [WAIT_PREEMPTED] = "nanoseconds of being able to run, without a processor"};
        add(facts, "counts", "Counts", g_strdup(meanings[event->wait]));
        return facts;
    }
    const unsigned precision = event->flags >> EVENT_PRECISION_SHIFT & 3;
    if (event->is_only_named) {
        add(facts, "fields", "Fields", describe_fields(event->sample_type, ", "));
        return facts;
    }
    add(facts, "rate", "Rate", rate(event));
    add(facts, "stacks", "Stacks", stacks(event));
    add(facts, "modes", "Modes", modes(event));
    if (precision)
        add(facts, "precision", "Precision", g_strdup_printf("%u", precision));
    if (event->leader != event->index)
        add(facts, "leader", "Group leader", g_strdup(event_at(&header->events, event->leader)->name));
    add(facts, "code", "Code", g_strdup_printf("type %u, config 0x%" PRIx64, event->type, event->config));
    add(facts, "fields", "Fields", describe_fields(event->sample_type, ", "));
    return facts;
}
