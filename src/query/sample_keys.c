/* The keys that tell by whom, where and when a sample was taken. */
#include "query/keys.h"

#include <linux/perf_event.h>

static KeyValue comm_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = profile_text(scope->profile, context, COLUMN_COMM)};
}

static KeyValue thread_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = profile_text(scope->profile, context, COLUMN_LAST_COMM),
                      .number = profile_column(scope->profile, context, COLUMN_TID)};
}

static KeyValue cpu_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.number = profile_column(scope->profile, context, COLUMN_CPU)};
}

static void format_thread(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    g_string_append_printf(to, "%7d:%s", (int)value.number, value.text);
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
    [COMM] = {"comm", "Command", comm_of, .format = key_format_text, .columns = COLUMN_BIT(COLUMN_COMM)},
    {"cpu", "CPU", cpu_of, .format = format_cpu, .is_number = true, .columns = COLUMN_BIT(COLUMN_CPU),
     .requirement = {PERF_SAMPLE_CPU, "--sample-cpu"}},
    {0},
};

const Key *const comm_key = &sample_keys[COMM];
