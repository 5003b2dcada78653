/* The keys that tell by whom, where and when a sample was taken. */
#include "query/keys.h"

#include "base/text.h"
#include "perfdata/recording.h"
#include "perfdata/topology.h"

KeyValue key_number_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.number = profile_column(scope->profile, context, __builtin_ctzll(key->columns))};
}

static KeyValue text_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = profile_text(scope->profile, context, __builtin_ctzll(key->columns))};
}

static KeyValue comm_pattern_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (const char *at = profile_text(scope->profile, context, COLUMN_COMM); *at; at++) {
        if (!g_ascii_isdigit(*at))
            g_string_append_c(pattern, *at);
        else if (!g_ascii_isdigit(at[1]))
            g_string_append(pattern, "<N>");
    }
    return (KeyValue){.text = text_pool_add(scope->texts, pattern->str)};
}

static KeyValue thread_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = profile_text(scope->profile, context, COLUMN_LAST_COMM),
                      .number = profile_column(scope->profile, context, COLUMN_TID)};
}

static KeyValue process_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = profile_text(scope->profile, context, COLUMN_PROCESS_COMM),
                      .number = profile_column(scope->profile, context, COLUMN_PID)};
}

static KeyValue socket_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const uint32_t cpu = profile_column(scope->profile, context, COLUMN_CPU);
    return (KeyValue){.number = topology_socket_of(&scope->profile->recording->header, cpu)};
}

static KeyValue cgroup_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    const uint64_t id = profile_column(scope->profile, context, COLUMN_CGROUP);
    GHashTable *paths = scope->profile->recording->cgroups;
    return (KeyValue){.text = id ? g_hash_table_lookup(paths, GSIZE_TO_POINTER(id)) : "N/A"};
}

void key_format_number(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    text_append_decimal(to, value.number);
}

void key_format_page_size(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    const char *unit = "BKMG";
    for (; value.number >= 2048 && unit[1]; value.number /= 1024)
        unit++;
    if (value.number)
        g_string_append_printf(to, "%" G_GUINT64_FORMAT "%c", value.number, *unit);
    else
        g_string_append(to, "N/A");
}

static void format_address(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    g_string_append(to, value.number ? "0x" : "");
    text_append_hex(to, value.number, 1);
}

static void format_thread(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    g_string_append_printf(to, "%7d:", (int)value.number);
    if (value.text)
        g_string_append(to, value.text);
    else
        g_string_append_printf(to, ":%d", (int)value.number);
}

static void format_cpu(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    if (value.number == UINT32_MAX)
        g_string_append(to, "unknown");
    else
        g_string_append_printf(to, "%03u", (unsigned)value.number);
}

enum { THREAD, COMM };

const Key sample_keys[] = {
    [THREAD] = {"pid", "    Pid:Command", thread_of, .format = format_thread, .sorts_by_number = true,
                .columns = COLUMN_BIT(COLUMN_TID) | COLUMN_BIT(COLUMN_LAST_COMM)},
    [COMM] = {"comm", "Command", text_of, .format = key_format_text, .columns = COLUMN_BIT(COLUMN_COMM)},
    {"comm_nodigit", "CommandNoDigit", comm_pattern_of, .format = key_format_text,
     .columns = COLUMN_BIT(COLUMN_COMM)},
    {"cpu", "CPU", NUMBER_IN(COLUMN_CPU), .format = format_cpu, .is_number = true,
     .requirement = {PERF_SAMPLE_CPU, "--sample-cpu"}},
    {"socket", "Socket", socket_of, .format = format_cpu, .right_aligned = true, .is_number = true,
     .columns = COLUMN_BIT(COLUMN_CPU), .requirement = {PERF_SAMPLE_CPU, "--sample-cpu"}},
    {"cgroup", "Cgroup", cgroup_of, .format = key_format_text, .columns = COLUMN_BIT(COLUMN_CGROUP),
     .requirement = {PERF_SAMPLE_CGROUP, "--all-cgroups"}},
    {"code_page_size", "Code Page Size", NUMBER_IN(COLUMN_CODE_PAGE_SIZE), .format = key_format_page_size,
     .requirement = {PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size"}},
    {"addr", "Address", NUMBER_IN(COLUMN_CODE_ADDRESS), .format = format_address},
    {0},
};

const Key id_keys[] = {
    {"tgid", "   Tgid:Command", process_of, .format = format_thread, .sorts_by_number = true,
     .columns = COLUMN_BIT(COLUMN_PID) | COLUMN_BIT(COLUMN_PROCESS_COMM)},
    {"tid", "    Tid:Command", thread_of, .format = format_thread, .sorts_by_number = true,
     .columns = COLUMN_BIT(COLUMN_TID) | COLUMN_BIT(COLUMN_LAST_COMM)},
    {0},
};

const Key origin_keys[] = {
    {"file", "File", text_of, .format = key_format_text, .columns = COLUMN_BIT(COLUMN_FILE)},
    {"host", "Host", text_of, .format = key_format_text, .columns = COLUMN_BIT(COLUMN_HOST)},
    {0},
};

const Key *const comm_key = &sample_keys[COMM];
