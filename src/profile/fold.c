#include "profile/fold.h"

#include "perfdata/counters.h"
#include "perfdata/waits.h"
#include "profile/blocks.h"
#include "profile/branch_history.h"
#include "profile/column_values.h"
#include "profile/guide.h"

Folder *folder_new(const FoldPlan *plan)
{
    Folder *folder = g_new0(Folder, 1);
    folder->plan = plan;
    folder->first_time = UINT64_MAX;
    locator_init(&folder->locator, plan->machine);
    folder->contexts = interner_new(plan->column_count, 0);
    folder->nodes = interner_new(1, 0);
    folder->rows = interner_new(ROW_WORDS, sizeof(Cost));
    folder->row_places = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    folder->blocks = blocks_new();
    folder->log = plan->moments ? moment_log_new() : NULL;
    if (plan->payload_needs)
        folder->cutter = payload_cutter_new(plan->payloads, plan->payload_needs);
    return folder;
}

void folder_free(Folder *folder)
{
    locator_clear(&folder->locator);
    interner_clear(&folder->contexts);
    interner_clear(&folder->nodes);
    interner_clear(&folder->rows);
    g_array_unref(folder->row_places);
    interner_clear(&folder->blocks);
    payload_cutter_free(folder->cutter);
    g_free(folder);
}

static void enter_thread(Folder *folder, const Sample *sample, uint64_t position)
{
    tracker_enter(&folder->tracker, &folder->locator, folder->plan->machine, folder->plan->recording, sample,
                  position);
}

G_ALWAYS_INLINE static inline uint32_t intern_context(Folder *folder, const Sample *sample)
{
    const FoldPlan *plan = folder->plan;
    bool changed = !folder->contexts.count;
    for (uint32_t i = 0; i < plan->column_count; i++) {
        const uint64_t value = column_value(folder, sample, plan->columns[i]);
        changed |= value != folder->context_key[i];
        folder->context_key[i] = value;
    }
    if (changed)
        folder->context = intern(&folder->contexts, folder->context_key, plan->column_count);
    return folder->context;
}

/* Returns the node of the sampled frame's caller. Only the part that differs from the last stack is hashed.
 */
static uint32_t intern_callers(Folder *folder)
{
    const Frames *frames = &folder->frames;
    const uint32_t depth = frames->depth;
    uint32_t level = 0;
    while (level < depth && level < folder->path_depth &&
           folder->path[level].place == frames->places[depth - 1 - level])
        level++;
    uint32_t node = level ? folder->path[level - 1].node : NO_STACK;
    if (level < depth)
        folder->path_depth = depth;
    for (; level < depth; level++) {
        const uint32_t place = frames->places[depth - 1 - level];
        node = intern(&folder->nodes, &(uint64_t){pack_pair(node, place)}, 1);
        folder->path[level].place = place;
        folder->path[level].node = node;
    }
    return node;
}

typedef struct {
    uint64_t sampled[PLACE_WORDS];
    uint64_t caller;
} Stack;

static inline Stack stack_of(Place sampled, uint32_t caller)
{
    Stack stack = {.caller = caller};
    place_to_key(sampled, stack.sampled);
    return stack;
}

static Stack intern_stack(Folder *folder, const Sample *sample)
{
    const FoldPlan *plan = folder->plan;
    const Place place = locator_resolve(&folder->locator, mode_of_record(sample->misc), sample->ip, 0);
    folder->frames.end = STACK_NOT_RECORDED;
    if (!plan->stacks || !sample_has_callers(sample))
        return stack_of(place, NO_STACK);
    folder->frames.depth = 0;
    stack_add_callers(&folder->frames, &folder->locator, sample, plan->arch, plan->recording);
    if (plan->guide)
        guide_shorten(&folder->frames, &folder->locator);
    if (plan->branch_history)
        branch_history_add(&folder->frames, &folder->locator, sample, plan->recording->header.swapped);
    return stack_of(place, intern_callers(folder));
}

static void add_waiting(Folder *folder)
{
    Waiting *waiting = &folder->waiting;
    uint32_t ids[INTERNED_AT_ONCE] = {0};
    intern_many(&folder->rows, (const uint64_t *)waiting->rows, ROW_WORDS, waiting->count, ids);
    for (size_t i = 0; i < waiting->count; i++)
        cost_add(&((FoldedRow *)interner_record(&folder->rows, ids[i]))->cost,
                 (Cost){1, waiting->periods[i]});
    Moment *moments = folder->log ? moment_log_extend(folder->log, waiting->count) : NULL;
    for (size_t i = 0; moments && i < waiting->count; i++)
        moments[i] = (Moment){waiting->times[i], waiting->periods[i], .row = ids[i]};
    waiting->count = 0;
}

/* A place is looked up once for each row, and not for each sample. */
static void finish_rows(Folder *folder)
{
    add_waiting(folder);
    const uint32_t known = folder->row_places->len, total = folder->rows.count;
    uint32_t *ids = (void *)g_array_set_size(folder->row_places, total)->data;
    for (uint32_t first = known; first < total; first += INTERNED_AT_ONCE) {
        uint64_t places[INTERNED_AT_ONCE][PLACE_WORDS];
        const uint32_t count = MIN(total - first, INTERNED_AT_ONCE);
        for (uint32_t i = 0; i < count; i++)
            memcpy(places[i], interner_record(&folder->rows, first + i), sizeof places[i]);
        intern_many(&folder->locator.places, (const uint64_t *)places, PLACE_WORDS, count, ids + first);
    }
}

/* In a call, the stack would go through memory and stall. */
G_ALWAYS_INLINE static inline void add_to_row(Folder *folder, const Sample *sample, Stack stack)
{
    Waiting *waiting = &folder->waiting;
    for (size_t i = 0; i < PLACE_WORDS; i++)
        waiting->rows[waiting->count][i] = stack.sampled[i];
    waiting->rows[waiting->count][PLACE_WORDS] = pack_pair(stack.caller, intern_context(folder, sample));
    waiting->periods[waiting->count] = sample->period;
    waiting->times[waiting->count] = sample->time;
    if (++waiting->count == INTERNED_AT_ONCE)
        add_waiting(folder);
}

static void add_branches(Folder *folder, Sample sample)
{
    Cursor cursor = cursor_over(sample.branches, folder->plan->recording->header.swapped);
    sample.period = 1;
    while (branch_next(&cursor, &folder->branch)) {
        sample.ip = folder->branch.target;
        add_to_row(folder, &sample, stack_of(locator_resolve_branch(&folder->locator, sample.ip), NO_STACK));
    }
}

static void add_timed_blocks(Folder *folder, Sample sample)
{
    BlockReader reader = block_reader_new(&sample, folder->plan->recording->header.swapped);
    while (block_reader_next(&reader)) {
        folder->block_start = reader.start;
        sample.ip = reader.branch.source;
        sample.period = reader.branch.cycles;
        if (sample.period)
            add_to_row(folder, &sample,
                       stack_of(locator_resolve_branch(&folder->locator, sample.ip), NO_STACK));
    }
}

G_ALWAYS_INLINE static inline void add_sample(Folder *folder, Sample *sample, Stack stack)
{
    if (folder->plan->counting == COUNT_WEIGHTS)
        sample->period = MAX(weight_of(sample, COLUMN_WEIGHT1), 1);
    if (folder->plan->counting == COUNT_BRANCHES)
        add_branches(folder, *sample);
    else if (folder->plan->counting == COUNT_BLOCKS)
        add_timed_blocks(folder, *sample);
    else
        add_to_row(folder, sample, stack);
}

/* Returns the index of the next sample's first growth. */
static size_t add_counters(Folder *folder, Sample *sample, Stack stack, size_t first)
{
    const GArray *growths = folder->plan->recording->growths;
    const size_t end = first + counters_count(sample);
    const Event *sampled = sample->event;
    const Bytes raw = sample->raw;
    for (size_t i = first; i < MIN(end, growths->len); i++) {
        const CounterGrowth *counter = &g_array_index(growths, CounterGrowth, i);
        sample->event = counter->event;
        sample->period = counter->growth;
        sample->raw = counter->event == sampled ? raw : (Bytes){0};
        if (counter->event && counter->growth)
            add_sample(folder, sample, stack);
    }
    return end;
}

static inline void note_time(Folder *folder, uint64_t time)
{
    if (G_LIKELY(time < MADE_UP_TIMES)) {
        folder->first_time = MIN(folder->first_time, time);
        folder->last_time = MAX(folder->last_time, time);
    }
}

static void add_wait(Folder *folder, Sample sample, Stack stack, const Wait *wait)
{
    const EventList *events = &folder->plan->recording->header.events;
    const uint32_t first = event_list_recorded(events);
    sample.time = wait->start;
    sample.period = wait->length;
    sample.raw = (Bytes){0};
    if (wait->start < MADE_UP_TIMES) {
        note_time(folder, wait->start);
        note_time(folder, wait->start + wait->length);
    }
    sample.event = event_at(events, first);
    add_to_row(folder, &sample, stack);
    if (wait->reason != WAIT_ANY) {
        sample.event = event_at(events, first + wait->reason - WAIT_ANY);
        add_to_row(folder, &sample, stack);
    }
}

G_GNUC_NO_INLINE static void add_sampled_wait(Folder *folder, Sample sample, Stack stack, uint64_t position)
{
    /* perf's own sample of a wait is taken at its end. */
    const Wait told = {sample.time - (sample.time < MADE_UP_TIMES ? MIN(sample.period, sample.time) : 0),
                       sample.period, .reason = WAIT_ANY};
    const Wait *wait = sample.event->is_off_cpu_time ? &told : waits_at(folder->plan->waits, position);
    if (wait)
        add_wait(folder, sample, stack, wait);
}

/* Some versions of perf's BPF program give the process's id and the thread's in the wrong order. */
G_GNUC_NO_INLINE static void mend_ids(const Waits *waits, Sample *sample)
{
    const uint32_t pid = sample->tid, tid = sample->pid;
    if (sample->event->is_off_cpu_time && waits_process_of(waits, tid) == pid) {
        sample->pid = pid;
        sample->tid = tid;
    }
}

void folder_add_unsampled_waits(Folder *folder)
{
    const GArray *waits = folder->plan->waits->unsampled;
    if (folder->log)
        moment_log_begin(folder->log, UINT64_MAX);
    folder->frames.end = STACK_NOT_RECORDED;
    for (size_t i = 0; i < waits->len; i++) {
        const Wait *wait = &g_array_index(waits, Wait, i);
        const Sample sample = {.pid = wait->pid, .tid = wait->tid, .cpu = wait->cpu, .time = wait->start};
        enter_thread(folder, &sample, UINT64_MAX - 1);
        add_wait(folder, sample, stack_of((Place){0, MODE_UNKNOWN, LOCATION_UNPLACED}, NO_STACK), wait);
    }
    finish_rows(folder);
}

void folder_add_batch(Folder *folder, const Batch *batch)
{
    const Header *header = &folder->plan->recording->header;
    SampleReader reader = {.list = &header->events};
    Cursor cursor = cursor_over(batch->records, header->swapped);
    const Event *wait_source = folder->plan->waits ? folder->plan->waits->source : NULL;
    size_t growth = batch->first_growth;
    uint64_t position = batch->position, first_time = UINT64_MAX;
    if (folder->log)
        moment_log_begin(folder->log, position);
    for (Record record; record_next(&cursor, &record); position += record.size) {
        Sample sample;
        if (record.type != PERF_RECORD_SAMPLE)
            continue;
        if (!sample_read(&reader, &record, &sample)) {
            folder->unreadable_samples++;
            continue;
        }
        note_time(folder, sample.time);
        first_time = MIN(first_time, sample.time);
        if (G_UNLIKELY(sample.event == wait_source))
            mend_ids(folder->plan->waits, &sample);
        enter_thread(folder, &sample, position);
        const Stack stack = intern_stack(folder, &sample);
        if (G_UNLIKELY(sample.event == wait_source))
            add_sampled_wait(folder, sample, stack, position);
        if (folder->plan->blocks && sample.branches.size)
            blocks_add(&folder->blocks, &folder->locator, intern_context(folder, &sample),
                       block_reader_new(&sample, header->swapped));
        if (sample.counters.size)
            growth = add_counters(folder, &sample, stack, growth);
        else
            add_sample(folder, &sample, stack);
    }
    if (folder->plan->guide)
        folder->plan->guide->first_times[batch->index] = first_time;
    finish_rows(folder);
}
