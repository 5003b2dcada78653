#include "base/exhaustion.h"

#include "base/ending.h"
#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LINE_SIZE = 256 };

#define WAY_OUT "read a shorter recording, or fewer at once"

void end_out_of_memory(void)
{
    if (memory_cap() == SIZE_MAX)
        end_at_once("out of memory", "; use fewer --jobs, or " WAY_OUT);
    char cause[LINE_SIZE];
    (void)snprintf(cause, sizeof cause, "out of memory under the limit of %zu MiB", memory_cap() >> 20);
    end_at_once(cause, "; raise `ulimit -v`, use fewer --jobs, or " WAY_OUT);
}

void end_past_limit(const char *what, size_t limit)
{
    char cause[LINE_SIZE];
    (void)snprintf(cause, sizeof cause, "there are more than %zu %s", limit, what);
    end_at_once(cause, ", which is the limit; " WAY_OUT);
}

/* GLib's fatal errors about sizes are "failed to allocate", "overflow allocating" and "would overflow". */
static GLogWriterOutput write_log(GLogLevelFlags level, const GLogField *fields, size_t count, void *data)
{
    for (size_t i = 0; level & G_LOG_LEVEL_ERROR && i < count; i++)
        if (g_str_equal(fields[i].key, "MESSAGE") &&
            (strstr(fields[i].value, "allocat") || strstr(fields[i].value, "overflow")))
            end_out_of_memory();
    return g_log_writer_default(level, fields, count, data);
}

void exhaustion_watch(void)
{
    g_log_set_writer_func(write_log, NULL, NULL);
}
