#include "profile/time_order.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"

typedef struct {
    uint64_t position;
    const MomentLog *log;
    size_t first, count;
    size_t place; /* in the profile's moments */
} LoggedBatch;

/* A block fits the cache, so it goes through all of its merges at once. */
enum { SORTED_BLOCK = 1 << 15 };

MomentLog *moment_log_new(void)
{
    MomentLog *log = g_new0(MomentLog, 1);
    log->batches = g_array_new(FALSE, FALSE, sizeof(LoggedBatch));
    return log;
}

void moment_log_begin(MomentLog *log, uint64_t position)
{
    g_array_append_vals(log->batches, &(LoggedBatch){position, log, .first = log->count}, 1);
}

Moment *moment_log_extend(MomentLog *log, size_t count)
{
    if (log->count + count >= log->capacity) {
        const size_t capacity = 2 * (log->count + count + 1);
        log->moments =
            table_memory_grow(log->moments, log->capacity * sizeof(Moment), capacity * sizeof(Moment));
        log->capacity = capacity;
    }
    g_array_index(log->batches, LoggedBatch, log->batches->len - 1).count += count;
    log->count += count;
    return log->moments + log->count - count;
}

size_t first_moment_after(const Moment *moments, size_t count, uint64_t time)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (moments[middle].time > time)
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Only the part where the two sorted halves overlap in time is moved. */
static void merge_halves(Moment *first, Moment *middle, const Moment *end, Moment *spare)
{
    Moment *to = first + first_moment_after(first, middle - first, middle->time);
    const Moment *left = spare, *left_end = spare + (middle - to), *right = middle;
    memcpy(spare, to, (middle - to) * sizeof(Moment));
    while (left < left_end && right < end) {
        const bool takes_right = right->time < left->time;
        *to++ = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(to, left, (left_end - left) * sizeof(Moment));
}

/* A stable merge sort of runs of `width` that are sorted already. Each CPU's buffer is in order and is
 * written out often, so most merges have little or nothing to do. */
static void sort_runs(Moment *moments, size_t count, size_t width)
{
    Moment *spare = g_new(Moment, count);
    for (; width < count; width *= 2)
        for (size_t middle = width; middle < count; middle += 2 * width)
            if (moments[middle].time < moments[middle - 1].time)
                merge_halves(moments + middle - width, moments + middle, moments + MIN(middle + width, count),
                             spare);
    g_free(spare);
}

static void sort_block(void *context, size_t index, unsigned worker)
{
    const Profile *profile = context;
    const size_t first = index * SORTED_BLOCK;
    sort_runs(profile->moments + first, MIN(profile->moment_count - first, SORTED_BLOCK), 1);
}

typedef struct {
    const GArray *batches;
    Profile *profile;
} Joining;

static void copy_batch(void *context, size_t index, unsigned worker)
{
    const Joining *joining = context;
    const LoggedBatch batch = g_array_index(joining->batches, LoggedBatch, index);
    for (size_t i = 0; i < batch.count; i++) {
        Moment moment = batch.log->moments[batch.first + i];
        moment.row += batch.log->first_row;
        moment.context = joining->profile->rows[moment.row].context;
        joining->profile->moments[batch.place + i] = moment;
    }
}

static int compare_batches(const void *left, const void *right)
{
    return compare_numbers(((const LoggedBatch *)left)->position, ((const LoggedBatch *)right)->position);
}

void moment_logs_join(Profile *profile, MomentLog **logs, size_t count, unsigned jobs)
{
    g_autoptr(GArray) batches = g_array_new(FALSE, FALSE, sizeof(LoggedBatch));
    for (size_t i = 0; i < count; i++)
        g_array_append_vals(batches, logs[i]->batches->data, logs[i]->batches->len);
    g_array_sort(batches, compare_batches);
    for (size_t i = 0; i < batches->len; i++) {
        LoggedBatch *batch = &g_array_index(batches, LoggedBatch, i);
        batch->place = profile->moment_count;
        profile->moment_count += batch->count;
    }
    profile->moments = table_memory_new(profile->moment_count * sizeof(Moment));
    parallel_for(jobs, batches->len, copy_batch, &(Joining){batches, profile});
    for (size_t i = 0; i < count; i++) {
        table_memory_free(logs[i]->moments, logs[i]->capacity * sizeof(Moment));
        g_array_unref(logs[i]->batches);
        g_free(logs[i]);
    }
    moments_sort(profile, jobs);
}

void moments_sort(Profile *profile, unsigned jobs)
{
    parallel_for(jobs, (profile->moment_count + SORTED_BLOCK - 1) / SORTED_BLOCK, sort_block, profile);
    sort_runs(profile->moments, profile->moment_count, SORTED_BLOCK);
}
