#include "text/contents.h"

#include "base/text.h"
#include "perfdata/listing.h"
#include "perfdata/statistics.h"
#include "process/tasks.h"

#include <inttypes.h>

enum { TASK_NAME_COLUMN = 32, DEEPEST_INDENT = 200 };

void contents_write_header(Output *output, const Recording *recording, bool is_extended)
{
    g_autoptr(GPtrArray) lines = header_listing(recording, is_extended);
    g_string_append(output->text, "# ========\n");
    for (size_t i = 0; i < lines->len; i++) {
        g_string_append(output->text, "# ");
        text_append_printable(output->text, lines->pdata[i]);
        g_string_append_c(output->text, '\n');
    }
    g_string_append(output->text, "# ========\n#\n");
}

/* The share is left out if `total` is 0. */
static void append_count(GString *to, const char *name, uint64_t count, uint64_t total)
{
    g_string_append_printf(to, "%20s events: %10" PRIu64, name, count);
    if (total)
        g_string_append_printf(to, "  (%4.1f%%)", 100 * (double)count / (double)total);
    g_string_append_c(to, '\n');
}

static void append_record_counts(GString *to, const uint64_t *counts, bool skips_empty)
{
    uint64_t total = 0, unknown = 0;
    for (uint32_t type = 0; type < RECORD_TYPES; type++)
        total += counts[type];
    g_string_append(to, "\nAggregated stats:\n");
    append_count(to, "TOTAL", total, 0);
    for (uint32_t type = 0; type < RECORD_TYPES; type++) {
        if (!record_type_name(type))
            unknown += counts[type];
        else if (counts[type] || !skips_empty)
            append_count(to, record_type_name(type), counts[type], total);
    }
    if (unknown)
        append_count(to, "UNKNOWN", unknown, total);
}

void contents_write_statistics(Output *output, const Recording *recording, const uint64_t *samples,
                               bool skips_empty)
{
    append_record_counts(output->text, recording->record_counts, skips_empty);
    for (uint32_t i = 0; i < recording->header.events.events->len; i++) {
        const Event *event = event_at(&recording->header.events, i);
        if (skips_empty && !samples[i] && !event->lost_samples)
            continue;
        text_append_printable(output->text, event->name);
        g_string_append(output->text, " stats:\n");
        if (samples[i])
            append_count(output->text, "SAMPLE", samples[i], 0);
        if (event->lost_samples)
            append_count(output->text, "LOST_SAMPLES", event->lost_samples, 0);
    }
}

static void append_mappings(GString *to, const Task *task, size_t indent)
{
    g_autoptr(GArray) mappings = task_mappings(task);
    for (size_t i = 0; i < mappings->len; i++) {
        const Mapping *mapping = &g_array_index(mappings, Mapping, i);
        text_append_repeated(to, ' ', indent);
        g_string_append_printf(to, "%" PRIx64 "-%" PRIx64 " %08" PRIx64 " ", mapping->start, mapping->end,
                               mapping->start + mapping->bias);
        text_append_printable(to, mapping->object->path);
        g_string_append_c(to, '\n');
    }
}

void contents_write_tasks(Output *output, const GArray *tasks, bool with_mappings)
{
    g_string_append(output->text, "#      pid      tid     ppid  comm\n");
    for (size_t i = 0; i < tasks->len; i++) {
        const Task *task = &g_array_index(tasks, Task, i);
        const int indent = (int)MIN(task->depth, DEEPEST_INDENT);
        g_string_append_printf(output->text, "  %8d %8d %8d |%*s", (int)task->pid, (int)task->tid,
                               (int)task->parent, indent, "");
        text_append_printable(output->text, task->state.name);
        g_string_append_c(output->text, '\n');
        if (with_mappings)
            append_mappings(output->text, task, TASK_NAME_COLUMN + indent);
        output_drain(output);
    }
}
