#include "perfdata/listing.h"

#include "perfdata/features.h"
#include "perfdata/listing_parts.h"

#include <inttypes.h>

enum { NANOSECONDS = 1000000000 };

static void list_memory(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    add_line(lines, "total memory : %" PRIu64 " kB", cursor_u64(cursor));
}

static void list_command_line(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (uint64_t count = cursor_u32(cursor); has_more(&count, cursor);)
        g_string_append_printf(words, "%s ", feature_take_string(cursor));
    add_line(lines, "cmdline : %s", words->str);
}

static void list_pmus(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    for (uint64_t count = cursor_u32(cursor); has_more(&count, cursor);) {
        const uint32_t type = cursor_u32(cursor);
        g_string_append_printf(pairs, "%s%s = %u", pairs->len ? ", " : "", feature_take_string(cursor), type);
    }
    add_line(lines, "pmu mappings: %s", pairs->str);
}

static void list_sample_times(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    const uint64_t first = cursor_u64(cursor), last = cursor_u64(cursor);
    if (!last || last < first) /* the recorder did not read its samples back */
        return;
    add_line(lines, "time of first sample : %" PRIu64 ".%06" PRIu64, first / NANOSECONDS,
             first % NANOSECONDS / 1000);
    add_line(lines, "time of last sample : %" PRIu64 ".%06" PRIu64, last / NANOSECONDS,
             last % NANOSECONDS / 1000);
    add_line(lines, "sample duration : %10.3f ms", (double)(last - first) / 1e6);
}

static void list_compression(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    cursor_u32(cursor); /* version */
    const uint32_t method = cursor_u32(cursor), level = cursor_u32(cursor), ratio = cursor_u32(cursor);
    add_line(lines, "compressed : %s, level = %u, ratio = %u", method == 1 ? "Zstd" : "Unknown", level,
             ratio);
}

static char *take_capabilities(Cursor *cursor)
{
    GString *pairs = g_string_new(NULL);
    for (uint64_t count = cursor_u32(cursor); has_more(&count, cursor);) {
        const char *name = feature_take_string(cursor);
        g_string_append_printf(pairs, "%s%s=%s", pairs->len ? ", " : "", name, feature_take_string(cursor));
    }
    return g_string_free(pairs, FALSE);
}

static void list_cpu_capabilities(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    g_autofree char *pairs = take_capabilities(cursor);
    if (*pairs)
        add_line(lines, "cpu pmu capabilities: %s", pairs);
}

static void list_pmu_capabilities(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    for (uint64_t count = cursor_u32(cursor); has_more(&count, cursor);) {
        g_autofree char *pairs = take_capabilities(cursor);
        add_line(lines, "%s pmu capabilities: %s", feature_take_string(cursor), pairs);
    }
}

static char *local_time(int64_t seconds, const char *format)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(seconds);
    return time ? g_date_time_format(time, format) : g_strdup("unknown");
}

static void list_clock(GPtrArray *lines, Cursor *cursor, const Header *header)
{
    static const char *const names[] = {[CLOCK_REALTIME] = "realtime",
                                        [CLOCK_MONOTONIC] = "monotonic",
                                        [CLOCK_MONOTONIC_RAW] = "monotonic_raw",
                                        [CLOCK_BOOTTIME] = "boottime",
                                        [CLOCK_TAI] = "tai"};
    cursor_u32(cursor); /* version */
    const uint32_t clock = cursor_u32(cursor);
    const uint64_t day = cursor_u64(cursor), own = cursor_u64(cursor),
                   microseconds = day % NANOSECONDS / 1000;
    const char *name = clock < G_N_ELEMENTS(names) && names[clock] ? names[clock] : "unknown";
    g_autofree char *date = local_time((int64_t)(day / NANOSECONDS), "%F %T");
    add_line(lines, "clockid: %s (%u)", name, clock);
    add_line(lines,
             "reference time: %s.%06" PRIu64 " = %" PRIu64 ".%06" PRIu64 " (TOD) = %" PRIu64 ".%09" PRIu64
             " (%s)",
             date, microseconds, day / NANOSECONDS, microseconds, own / NANOSECONDS, own % NANOSECONDS, name);
}

typedef struct {
    unsigned feature;
    FeatureLister *list; /* NULL for a feature that is one string */
    const char *label;   /* of that string; or else the name of a feature that only -I shows */
} Part;

static const Part before_events[] = {
    {FEATURE_HOST_NAME, NULL, "hostname"},           {FEATURE_OS_RELEASE, NULL, "os release"},
    {FEATURE_VERSION, NULL, "perf version"},         {FEATURE_ARCH, NULL, "arch"},
    {FEATURE_PROCESSORS, list_processors, NULL},     {FEATURE_PROCESSOR_MODEL, NULL, "cpudesc"},
    {FEATURE_PROCESSOR_ID, NULL, "cpuid"},           {FEATURE_MEMORY, list_memory, NULL},
    {FEATURE_COMMAND_LINE, list_command_line, NULL}, {0},
};

static const Part after_events[] = {
    {FEATURE_TOPOLOGY, list_topology, "CPU_TOPOLOGY"},
    {FEATURE_NUMA_NODES, list_numa_nodes, "NUMA_TOPOLOGY"},
    {FEATURE_PMUS, list_pmus, NULL},
    {FEATURE_CACHES, list_caches, "CACHE"},
    {FEATURE_SAMPLE_TIMES, list_sample_times, NULL},
    {FEATURE_MEMORY_NODES, list_memory_nodes, "MEM_TOPOLOGY"},
    {FEATURE_COMPRESSION, list_compression, NULL},
    {FEATURE_CPU_CAPABILITIES, list_cpu_capabilities, NULL},
    {FEATURE_CLOCK, list_clock, NULL},
    {FEATURE_HYBRID_CPUS, list_hybrid_cpus, "HYBRID_TOPOLOGY"},
    {FEATURE_PMU_CAPABILITIES, list_pmu_capabilities, NULL},
    {0},
};

static void list_parts(GPtrArray *lines, const Part *parts, const Header *header, bool is_extended)
{
    for (const Part *part = parts; part->feature; part++) {
        Cursor cursor = feature_open(header, part->feature);
        const int before = (int)lines->len;
        if (!cursor_left(&cursor))
            continue;
        if (!part->list)
            add_line(lines, "%s : %s", part->label, feature_take_string(&cursor));
        else if (part->label && !is_extended)
            add_line(lines, "%s info available, use -I to display", part->label);
        else
            part->list(lines, &cursor, header);
        if (cursor.overrun)
            g_ptr_array_set_size(lines, before);
    }
}

GPtrArray *header_listing(const Recording *recording, bool is_extended)
{
    const Header *header = &recording->header;
    const MappedFile *file = ((const DataFile *)recording->files->pdata[0])->mapped;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *written = local_time(file->status.st_mtime, "%a %b %_d %T %Y");
    if (!recording->table)
        add_line(lines, "captured on    : %s", written);
    if (!header->is_pipe && !recording->table) {
        add_line(lines, "data offset    : %td", header->records.data - file->bytes.data);
        add_line(lines, "data size      : %zu", header->records.size);
    }
    list_parts(lines, before_events, header, is_extended);
    list_events(lines, &header->events);
    list_groups(lines, &header->events);
    list_parts(lines, after_events, header, is_extended);
    return lines;
}
