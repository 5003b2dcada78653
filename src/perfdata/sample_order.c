#include "perfdata/sample_order.h"

#include "base/sort.h"
#include "perfdata/counters.h"

enum { RUN_SIZE = 2 << 20 };

typedef struct {
    uint64_t earliest; /* of its own samples, and of those after it in its file */
    size_t waiting;
    size_t handed; /* of those, in the run at hand */
    uint8_t *inflated;
} BatchState;

typedef struct {
    Recording *recording;
    BatchState *states;
    GArray *waiting, *run; /* of OrderedSample */
} Order;

static const Batch *batch_at(const Order *order, size_t index)
{
    return &g_array_index(order->recording->batches, Batch, index);
}

static void list_samples(const Header *header, const Batch *batch, GArray *samples)
{
    SampleReader reader = {.list = &header->events};
    Cursor cursor = cursor_over(batch->records, header->swapped);
    const bool has_counters = event_list_fields(&header->events) & PERF_SAMPLE_READ;
    size_t growth = batch->first_growth;
    OrderedSample listed[64];
    size_t count = 0;
    for (Record record; record_next(&cursor, &record);) {
        if (record.type != PERF_RECORD_SAMPLE)
            continue;
        const Bytes bytes = {cursor.at - record.size, record.size};
        listed[count++] =
            (OrderedSample){bytes, sample_time(&reader, &record),
                            batch->position + (bytes.data - batch->records.data), growth, batch->index};
        if (count == G_N_ELEMENTS(listed)) {
            g_array_append_vals(samples, listed, count);
            count = 0;
        }
        Sample sample;
        if (has_counters && sample_read(&reader, &record, &sample) && sample.counters.size)
            growth += counters_count(&sample);
    }
    g_array_append_vals(samples, listed, count);
}

/* A file's batches stay in their order, which a compressed one needs. */
static SortItem *plan_reading(Order *order, const uint64_t *first_times)
{
    const size_t count = order->recording->batches->len;
    SortItem *plan = g_new(SortItem, count);
    for (size_t i = count; i-- > 0;) {
        BatchState *state = &order->states[i];
        const Batch *batch = batch_at(order, i);
        state->earliest = first_times[i];
        if (i + 1 < count && batch[1].file == batch->file)
            state->earliest = MIN(state->earliest, state[1].earliest);
        if (batch->is_compressed)
            inflater_rewind(batch->file->inflater);
        plan[i] = (SortItem){state->earliest, i};
    }
    sort_by_key(plan, count);
    return plan;
}

static void release(const Order *order, size_t index)
{
    const Batch *batch = batch_at(order, index);
    if (!batch->is_compressed)
        mapped_file_release_around(batch->file->mapped, batch->records);
    else if (!order->states[index].waiting)
        g_clear_pointer(&order->states[index].inflated, g_free);
}

static void read_batch(Order *order, size_t index)
{
    Batch batch = *batch_at(order, index);
    BatchState *state = &order->states[index];
    if (batch.is_compressed) {
        state->inflated = g_malloc(INFLATED_RUN_SIZE);
        batch.records = inflater_next(batch.file->inflater, state->inflated);
    }
    const size_t before = order->waiting->len;
    list_samples(&order->recording->header, &batch, order->waiting);
    state->waiting = order->waiting->len - before;
    release(order, index);
}

static bool is_before(const OrderedSample *sample, uint64_t time, uint64_t position)
{
    return sample->time < time || (sample->time == time && sample->position < position);
}

static void release_run(const Order *order)
{
    const OrderedSample *run = (void *)order->run->data;
    for (size_t i = 0; i < order->run->len; i++)
        order->states[run[i].batch].handed++;
    for (size_t i = 0; i < order->run->len; i++) {
        BatchState *state = &order->states[run[i].batch];
        if (!state->handed)
            continue;
        state->waiting -= state->handed;
        state->handed = 0;
        release(order, run[i].batch);
    }
}

/* Hands over what comes before all that is still unread. */
static bool hand_over(Order *order, uint64_t time, uint64_t position, OrderedWork *work, void *context)
{
    OrderedSample *all = (void *)order->waiting->data;
    g_autofree SortItem *due = g_new(SortItem, order->waiting->len);
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < order->waiting->len; i++)
        if (is_before(&all[i], time, position))
            due[count++] = (SortItem){all[i].position, i};
    if (order->recording->files->len > 1)
        sort_by_key(due, count);
    for (size_t i = 0; i < count; i++)
        due[i].key = all[due[i].value].time;
    sort_by_key(due, count);
    for (size_t next = 0; next < count;) {
        const size_t first = next;
        for (size_t size = 0; next < count && size < RUN_SIZE; next++)
            size += all[due[next].value].record.size;
        GArray *run = g_array_set_size(order->run, next - first);
        for (size_t i = first; i < next; i++)
            g_array_index(run, OrderedSample, i - first) = all[due[i].value];
        if (!work(context, (void *)run->data, run->len))
            return false;
        release_run(order);
    }
    for (size_t i = 0; i < order->waiting->len; i++)
        if (!is_before(&all[i], time, position))
            all[kept++] = all[i];
    g_array_set_size(order->waiting, kept);
    return true;
}

void samples_in_order(Recording *recording, const uint64_t *first_times, OrderedWork *work, void *context)
{
    const size_t count = recording->batches->len;
    g_autofree BatchState *states = g_new0(BatchState, count);
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(OrderedSample));
    g_autoptr(GArray) run = g_array_new(FALSE, FALSE, sizeof(OrderedSample));
    Order order = {recording, states, waiting, run};
    g_autofree SortItem *plan = plan_reading(&order, first_times);
    for (size_t next = 0; next < count;) {
        /* The more that wait, the less often they are looked through. */
        const size_t wanted = waiting->len + waiting->len / 4;
        for (size_t size = 0; next < count && (size < RUN_SIZE || waiting->len < wanted); next++) {
            read_batch(&order, plan[next].value);
            size += batch_at(&order, plan[next].value)->records.size;
        }
        const bool is_last = next == count;
        if (!hand_over(&order, is_last ? UINT64_MAX : plan[next].key,
                       is_last ? UINT64_MAX : batch_at(&order, plan[next].value)->position, work, context))
            break;
    }
    for (size_t i = 0; i < count; i++)
        g_free(states[i].inflated);
}
