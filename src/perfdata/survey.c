#include "perfdata/survey.h"

#include "base/parallel.h"
#include "perfdata/format.h"

enum {
    PLOT_SIZE = 2 << 20, /* and aligned to it, so that no two share a page table */
    RECORD_ALIGNMENT = 8,
    CONVINCING_RECORDS = 32,
    FINISHED_ROUND = 68,
};

typedef struct {
    const MappedFile *file;
    Cursor rest;
    Plot *plots;
} Survey;

static bool is_ordinary(const Record *record)
{
    return (record->type && record->type < RECORD_FIRST_OF_PERF) || record->type == FINISHED_ROUND;
}

/* The unused part of a stack dump can hold old records, so a few prove nothing. */
static bool looks_like_records(Cursor cursor)
{
    Record record;
    for (size_t count = 0; count < CONVINCING_RECORDS && cursor_left(&cursor); count++)
        if (!record_next(&cursor, &record) || !is_ordinary(&record) || record.size % RECORD_ALIGNMENT)
            return false;
    return true;
}

/* Returns the end of `rest` if there seems to be none. */
static const uint8_t *guess_record(Cursor rest, const uint8_t *from)
{
    cursor_take(&rest, (from - rest.at + RECORD_ALIGNMENT - 1) / RECORD_ALIGNMENT * RECORD_ALIGNMENT);
    for (; cursor_left(&rest) && rest.at - from < UINT16_MAX; cursor_take(&rest, RECORD_ALIGNMENT))
        if (looks_like_records(rest))
            return rest.at;
    return rest.end;
}

static void read_plot(Plot *plot, Cursor cursor)
{
    const uint8_t *const start = cursor.at, *const limit = plot->limit, *end = start;
    uint64_t samples = 0;
    for (Record record; end < limit && record_next(&cursor, &record); end = cursor.at) {
        if (record.type == PERF_RECORD_SAMPLE) {
            samples++;
        } else if (is_ordinary(&record)) {
            g_byte_array_append(plot->others, end, record.size);
            g_array_append_vals(plot->offsets, &(uint32_t){end - start}, 1);
        } else {
            break;
        }
    }
    plot->records = (Bytes){start, end - start};
    plot->samples = samples;
}

static void survey_plot(void *context, size_t index, unsigned worker G_GNUC_UNUSED)
{
    const Survey *survey = context;
    Plot *plot = &survey->plots[index];
    Cursor cursor = survey->rest;
    const uint8_t *from = index ? survey->plots[index - 1].limit : cursor.at;
    if (index)
        cursor.at = guess_record(cursor, from);
    plot->others = g_byte_array_new();
    plot->offsets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    read_plot(plot, cursor);
    mapped_file_release_around(survey->file, (Bytes){from, plot->limit - from});
}

static void plot_clear(void *pointer)
{
    Plot *plot = pointer;
    g_byte_array_unref(plot->others);
    g_array_unref(plot->offsets);
}

GArray *survey(const MappedFile *file, Cursor rest, size_t most, unsigned jobs)
{
    GArray *plots = g_array_new(FALSE, FALSE, sizeof(Plot));
    g_array_set_clear_func(plots, plot_clear);
    for (const uint8_t *at = rest.at; at < rest.end && plots->len < most;) {
        at += MIN(PLOT_SIZE - (uintptr_t)at % PLOT_SIZE, (size_t)(rest.end - at));
        g_array_append_vals(plots, &(Plot){.limit = at}, 1);
    }
    parallel_for(jobs, plots->len, survey_plot, &(Survey){file, rest, (Plot *)(void *)plots->data});
    return plots;
}
