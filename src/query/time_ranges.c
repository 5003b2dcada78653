#include "query/time_ranges.h"

#include "base/error.h"
#include "profile/profile.h"

#include <string.h>

#define BILLION UINT64_C(1000000000)
#define WHOLE (100 * BILLION)

/* Reads a decimal number and multiplies it by `unit`. A double would lose the nanoseconds of a long uptime.
 */
static bool read_decimal(const char *text, size_t length, uint64_t unit, uint64_t *number)
{
    const size_t digits = strspn(text, G_CSET_DIGITS);
    const size_t decimals = text[digits] == '.' ? strspn(text + digits + 1, G_CSET_DIGITS) : 0;
    if (!(digits + decimals) || digits + (text[digits] == '.') + decimals != length)
        return false;
    uint64_t fraction = 0;
    for (uint64_t i = 0, step = unit / 10; i < decimals; i++, step /= 10)
        fraction += step * (uint64_t)(text[digits + 1 + i] - '0');
    return g_uint64_checked_mul(number, g_ascii_strtoull(text, NULL, 10), unit) &&
           g_uint64_checked_add(number, *number, fraction);
}

/* An empty text leaves `time` as it is. So that "0,2s" works, zero has no scale of its own. */
static bool read_time(char *text, uint64_t *time, unsigned *scales)
{
    static const struct {
        const char *name;
        uint64_t nanoseconds;
    } units[] = {{"", BILLION},   {"ns", 1},      {"us", 1000},
                 {"ms", 1000000}, {"s", BILLION}, {"min", 60 * BILLION}};
    if (!*g_strstrip(text))
        return true;
    const size_t length = strspn(text, G_CSET_DIGITS ".");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(text + length + strspn(text + length, " "), units[i].name) != 0)
            continue;
        if (!read_decimal(text, length, units[i].nanoseconds, time))
            return false;
        *scales |= i ? 1 << TIME_SINCE_START : (*time != 0) << TIME_ABSOLUTE;
        return true;
    }
    return false;
}

/* START,END */
static bool read_times(const char *text, TimeRange *range)
{
    g_auto(GStrv) ends = g_strsplit(text, ",", 2);
    unsigned scales = 0;
    range->span = (NumberRange){0, UINT64_MAX};
    if (!read_time(ends[0], &range->span.first, &scales) ||
        (ends[1] && !read_time(ends[1], &range->span.last, &scales)))
        return false;
    range->scale = scales & 1 << TIME_SINCE_START ? TIME_SINCE_START : TIME_ABSOLUTE;
    return scales != (1 << TIME_SINCE_START | 1 << TIME_ABSOLUTE);
}

static bool read_percent(const char *text, uint64_t *share)
{
    return g_str_has_suffix(text, "%") && read_decimal(text, strlen(text) - 1, BILLION, share) &&
           *share <= WHOLE;
}

/* A%-B%, or A%/N for the Nth slice of that size, or A% for the first. */
static bool read_shares(const char *text, TimeRange *range)
{
    g_auto(GStrv) parts = g_strsplit_set(text, "-/", 2);
    uint64_t share, slice = 1;
    range->scale = TIME_SHARE;
    if (!read_percent(parts[0], &share))
        return false;
    if (text[strlen(parts[0])] == '-') {
        range->span.first = share;
        return read_percent(parts[1], &range->span.last);
    }
    if (!share || (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, WHOLE / share, &slice, NULL)))
        return false;
    range->span = (NumberRange){share * (slice - 1), share * slice};
    return true;
}

static bool add_range(GArray *ranges, const char *text, bool is_share, GError **error)
{
    TimeRange range = {0};
    if (is_share && !read_shares(text, &range))
        return fail_usage(error,
                          "--time cannot be '%s'; write a share within 100%% as 10%%-30%%, or the "
                          "second tenth as 10%%/2",
                          text);
    if (!is_share && !read_times(text, &range))
        return fail_usage(error,
                          "--time cannot be '%s'; write START,END as timestamps (1234.5,1236), both "
                          "from the start (2s,3.5s), or as a share (10%%-30%%)",
                          text);
    if (range.span.first > range.span.last)
        return fail_usage(error, "the --time range '%s' ends before it starts", text);
    g_array_append_val(ranges, range);
    return true;
}

GArray *time_ranges_parse(const char *text, GError **error)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(TimeRange));
    const bool is_share = strchr(text, '%');
    /* Blanks separate ranges, but a lone range may have some within it. */
    const bool is_lone = strchr(text, ',') == strrchr(text, ',');
    g_auto(GStrv) parts = g_strsplit_set(text, is_share ? ", \t" : is_lone ? "" : " \t", -1);
    for (char **part = parts; *part; part++) {
        if (!*g_strstrip(*part))
            continue;
        if (!is_share && !is_lone && !strchr(*part, ',')) {
            fail_usage(error, "each of several --time ranges is START,END without blanks, and '%s' is not",
                       *part);
            return NULL;
        }
        if (!add_range(ranges, *part, is_share, error))
            return NULL;
    }
    if (ranges->len)
        return g_steal_pointer(&ranges);
    fail_usage(error, "--time needs a range, such as 2s,3.5s");
    return NULL;
}

static uint64_t share_of(uint64_t duration, uint64_t share)
{
    return (uint64_t)((long double)duration * share / WHOLE + 0.5L);
}

GArray *time_ranges_resolve(const GArray *ranges, uint64_t first_time, uint64_t last_time)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(NumberRange));
    const uint64_t duration = last_time - first_time;
    for (size_t i = 0; i < ranges->len; i++) {
        const TimeRange range = g_array_index(ranges, TimeRange, i);
        NumberRange span = range.span;
        if (range.scale == TIME_SHARE) {
            span = (NumberRange){share_of(duration, span.first), share_of(duration, span.last)};
            /* Neighbouring slices have no sample in common. */
            span.last -= span.last > span.first && span.last < duration;
        }
        const bool is_beyond = range.scale != TIME_ABSOLUTE && span.first > duration;
        if (range.scale != TIME_ABSOLUTE)
            span = (NumberRange){first_time + span.first, first_time + MIN(span.last, duration)};
        if (range.narrows) {
            g_autoptr(GArray) earlier = spans;
            spans = number_list_narrow(earlier, &span, !is_beyond);
        } else if (!is_beyond) {
            g_array_append_val(spans, span);
        }
    }
    return spans;
}

LoadNeeds time_ranges_prefer_moments(LoadNeeds needs)
{
    if (needs.columns & COLUMN_BIT(COLUMN_TIME) && !needs.blocks) {
        needs.columns &= ~COLUMN_BIT(COLUMN_TIME);
        needs.moments = true;
    }
    return needs;
}
