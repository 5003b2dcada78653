#include "query/time_key.h"

#include "base/error.h"

#include <linux/perf_event.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000, DEFAULT_QUANTUM = 100 * MILLISECOND };

/* Returns 0 for anything but a length of time. */
static uint64_t parse_quantum(const char *text)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"", 1},      {"ns", 1}, {"us", MICROSECOND}, {"µs", MICROSECOND}, {"ms", MILLISECOND},
                 {"s", SECOND}};
    char *end;
    const double number = g_ascii_strtod(text, &end);
    g_autofree char *unit = g_strstrip(g_strdup(end));
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        const double rounded = number * units[i].nanoseconds + 0.5;
        if (g_ascii_strcasecmp(unit, units[i].name) == 0 && rounded >= 1 && rounded < (double)INT64_MAX)
            return (uint64_t)rounded;
    }
    return 0;
}

static void format_time(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    const bool nanoseconds = ((const TimeKey *)key)->nanoseconds;
    g_string_append_printf(to, "%" G_GUINT64_FORMAT ".%0*u", value.number / SECOND, nanoseconds ? 9 : 6,
                           (unsigned)(value.number % SECOND / (nanoseconds ? 1 : MICROSECOND)));
}

static void add_quantum(const Key *key, LoadNeeds *needs)
{
    needs->time_quantum = ((const TimeKey *)key)->quantum;
}

bool time_key_init(TimeKey *time, const KeyOptions *options, GError **error)
{
    static const Key key = {"time",
                            "Time",
                            NUMBER_IN(COLUMN_TIME_SLICE),
                            .format = format_time,
                            .requirement = {PERF_SAMPLE_TIME, "--timestamp"},
                            .add_needs = add_quantum};
    time->key = key;
    time->quantum = options->time_quantum ? parse_quantum(options->time_quantum) : DEFAULT_QUANTUM;
    /* Otherwise, different slices would look alike. */
    time->nanoseconds = options->nanoseconds || time->quantum % MICROSECOND;
    return time->quantum ||
           fail_usage(error, "--time-quantum needs a length of time such as 10ms (s, ms, us or ns), not '%s'",
                      options->time_quantum);
}
