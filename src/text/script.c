#include "text/script.h"

#include "base/parallel.h"
#include "base/text.h"
#include "perfdata/counters.h"
#include "perfdata/sample_order.h"
#include "query/moments.h"
#include "query/trace_keys.h"
#include "text/script_fields.h"
#include "text/script_parts.h"

enum {
    SHARE_SIZE = 256,
    MOST_USEFUL_JOBS = 6, /* more only wait for the one that writes */
    COMM_WIDTH = 16,
    ID_WIDTH = 5,
    PERIOD_WIDTH = 10,
};

typedef struct {
    StackReader *reader;
    SampleReader samples;
    GString *text;
    GArray *frames;
    const char *comm; /* these three are of the sample at hand */
    CpuMode mode;
    uint32_t location;
    uint64_t count, origin;
    BranchTexts branch_texts;
} Worker;

typedef struct {
    char *label;
    FrameTexts *texts;
} EventStyle;

typedef struct {
    Output *output;
    const FrameSet *frames;
    const StackGuide *guide; /* these two are NULL where moments are printed */
    const Sieve *sieve;
    const ScriptOptions *options;
    EventStyle *styles;
    GHashTable *texts; /* FrameTexts, by the fields that they show */
    unsigned jobs;
    Worker workers[MOST_USEFUL_JOBS];

    pthread_mutex_t trace_lock;
    TraceKeys *traces;

    const OrderedSample *run;
    size_t run_count, shares_written;
    pthread_mutex_t lock;
    pthread_cond_t turn;
} Script;

static void append_id(GString *to, uint32_t id, size_t width)
{
    const size_t start = to->len;
    if ((int32_t)id < 0)
        g_string_append_c(to, '-');
    text_append_decimal(to, (int32_t)id < 0 ? -id : id);
    script_align(to, start, width);
}

static void append_with_zeros(GString *to, uint64_t number, size_t width)
{
    const size_t start = to->len;
    script_append_decimal(to, number, width);
    for (char *at = to->str + start; *at == ' '; at++)
        *at = '0';
}

static void append_thread(const Worker *worker, const Sample *sample, uint32_t shown)
{
    GString *to = worker->text;
    if (shown & SHOW_COMM) {
        const size_t start = to->len;
        text_append_printable(to, worker->comm);
        script_align(to, start, shown & SHOW_STACK ? 0 : COMM_WIDTH);
        g_string_append_c(to, ' ');
    }
    if (shown & SHOW_PID && shown & SHOW_TID) {
        append_id(to, sample->pid, ID_WIDTH);
        const size_t end = g_string_append_c(to, '/')->len + ID_WIDTH;
        append_id(to, sample->tid, 0);
        text_append_repeated(to, ' ', end - MIN(end, to->len) + 1);
    } else if (shown & (SHOW_PID | SHOW_TID)) {
        append_id(to, shown & SHOW_PID ? sample->pid : sample->tid, ID_WIDTH);
        g_string_append_c(to, ' ');
    }
    if (shown & SHOW_CPU) {
        append_with_zeros(g_string_append_c(to, '['), sample->cpu, 3);
        g_string_append(to, "] ");
    }
    if (shown & SHOW_MISC) {
        g_string_append_c(to, " KUHGg"[worker->mode]);
        g_string_append(to, "     ");
    }
}

static void append_time(Worker *worker, uint64_t time, const ScriptOptions *options)
{
    enum { SECOND = 1000000000, MICROSECOND = 1000 };
    if (!worker->count && options->times != TIMES_RECORDED)
        worker->origin = time;
    const uint64_t shown = time - worker->origin;
    if (options->times == TIMES_SINCE_LAST)
        worker->origin = time;
    script_append_decimal(worker->text, shown / SECOND, 5);
    g_string_append_c(worker->text, '.');
    if (options->nanoseconds)
        append_with_zeros(worker->text, shown % SECOND, 9);
    else
        append_with_zeros(worker->text, shown % SECOND / MICROSECOND, 6);
    g_string_append(worker->text, ": ");
}

static void append_trace(Script *script, GString *to, const Sample *sample)
{
    /* As a Payload is: aligned, and with zeros after it. */
    g_autofree uint8_t *payload = g_malloc0(sample->raw.size + sizeof(uint64_t));
    if (sample->raw.size)
        memcpy(payload, sample->raw.data, sample->raw.size);
    pthread_mutex_lock(&script->trace_lock);
    const char *text = trace_keys_text(script->traces, sample->event->index,
                                       (Bytes){payload, sample->raw.size}, script->guide->profile);
    text_append_printable(to, text ? text : "unknown");
    pthread_mutex_unlock(&script->trace_lock);
}

/* `event` is what is counted: the sample's own, or a counter that it has read. */
static void append_sample(Script *script, Worker *worker, const Sample *sample, CounterGrowth counted)
{
    const uint32_t shown = script->options->fields[counted.event->index];
    const EventStyle *style = &script->styles[counted.event->index];
    const ScriptSample at = {sample,
                             script->frames->profile,
                             worker->reader ? &worker->reader->locator : NULL,
                             &worker->branch_texts,
                             shown,
                             script->options->names};
    GString *to = worker->text;
    if (!shown)
        return;
    append_thread(worker, sample, shown);
    if (shown & SHOW_TIME)
        append_time(worker, sample->time, script->options);
    if (shown & SHOW_PERIOD) {
        script_append_decimal(to, counted.growth, PERIOD_WIDTH);
        g_string_append_c(to, ' ');
    }
    if (shown & SHOW_EVENT)
        g_string_append(to, style->label);
    if (shown & SHOW_TRACE)
        append_trace(script, to, sample);
    script_append_access(to, &at);
    if (shown & SHOW_STACK) {
        frame_texts_append(style->texts, g_string_append_c(to, '\n'), (void *)worker->frames->data,
                           worker->frames->len);
    } else if (shown & SHOW_IP) {
        script_append_address(g_string_append_c(to, ' '), sample->ip);
        frame_texts_append(style->texts, to, &worker->location, 1);
    }
    script_append_state(to, &at);
    g_string_append_c(to, '\n');
    worker->count++;
}

static void append_record(Script *script, Worker *worker, const OrderedSample *ordered)
{
    const Recording *recording = script->guide->profile->recording;
    Cursor cursor = cursor_over(ordered->record, recording->header.swapped);
    Record record;
    Sample sample;
    if (!record_next(&cursor, &record) || !sample_read(&worker->samples, &record, &sample))
        return;
    const ThreadState *thread = stack_reader_enter(worker->reader, &sample, ordered->position);
    if (!sieve_passes_sample(script->sieve, &sample, thread->name) ||
        !stack_reader_read(worker->reader, &sample, script->options->reads_callers) ||
        !sieve_passes_stack(script->sieve, worker->reader, worker->frames))
        return;
    worker->comm = thread->name;
    worker->mode = mode_of_record(sample.misc);
    worker->location = worker->reader->locations[0];
    if (!sample.counters.size) {
        append_sample(script, worker, &sample, (CounterGrowth){sample.event, sample.period});
        return;
    }
    const size_t end = MIN(ordered->first_growth + counters_count(&sample), recording->growths->len);
    for (size_t i = ordered->first_growth; i < end; i++) {
        const CounterGrowth counter = g_array_index(recording->growths, CounterGrowth, i);
        if (counter.event && counter.growth)
            append_sample(script, worker, &sample, counter);
    }
}

static void write_share(void *context, size_t share, unsigned index)
{
    Script *script = context;
    Worker *worker = &script->workers[index];
    if (!worker->reader)
        *worker = (Worker){stack_reader_new(script->guide),
                           {.list = &script->guide->profile->recording->header.events},
                           g_string_new(NULL),
                           .frames = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                           .branch_texts = branch_texts_new()};
    for (size_t i = share * SHARE_SIZE; i < MIN((share + 1) * SHARE_SIZE, script->run_count); i++)
        append_record(script, worker, &script->run[i]);
    pthread_mutex_lock(&script->lock);
    while (script->shares_written != share)
        pthread_cond_wait(&script->turn, &script->lock);
    output_write(script->output, worker->text->str, worker->text->len);
    script->shares_written++;
    pthread_cond_broadcast(&script->turn);
    pthread_mutex_unlock(&script->lock);
    g_string_truncate(worker->text, 0);
}

static bool write_run(void *context, const OrderedSample *samples, size_t count)
{
    Script *script = context;
    script->run = samples;
    script->run_count = count;
    script->shares_written = 0;
    parallel_for(script->jobs, (count + SHARE_SIZE - 1) / SHARE_SIZE, write_share, script);
    return !script->output->failure;
}

static void free_texts(void *texts)
{
    frame_texts_free(texts);
}

static void make_styles(Script *script, const EventList *events)
{
    size_t width = 0;
    script->styles = g_new0(EventStyle, events->events->len);
    script->texts = g_hash_table_new_full(NULL, NULL, NULL, free_texts);
    for (uint32_t i = 0; i < events->events->len; i++)
        if (!event_is_waiting(event_at(events, i)))
            width = MAX(width, strlen(event_at(events, i)->name));
    for (uint32_t i = 0; i < events->events->len; i++) {
        void *key = GUINT_TO_POINTER(script->options->fields[i]);
        if (!g_hash_table_contains(script->texts, key))
            g_hash_table_insert(script->texts, key,
                                frame_texts_new(script->frames, script->guide, script->options->fields[i],
                                                script->options->names));
        GString *label = g_string_new(NULL);
        text_append_printable(label, event_at(events, i)->name);
        script_align(label, 0, width);
        script->styles[i] = (EventStyle){g_string_free(g_string_append(label, ": "), FALSE),
                                         g_hash_table_lookup(script->texts, key)};
    }
}

static void free_styles(Script *script, const EventList *events)
{
    for (uint32_t i = 0; i < events->events->len; i++)
        g_free(script->styles[i].label);
    g_free(script->styles);
    g_hash_table_unref(script->texts);
}

uint64_t script_write(Output *output, const StackGuide *guide, const Sieve *sieve,
                      const ScriptOptions *options)
{
    Recording *recording = guide->profile->recording;
    const EventList *events = &recording->header.events;
    /* A relative time depends on which samples were printed before. */
    Script script = {output,
                     sieve->frames,
                     guide,
                     sieve,
                     options,
                     .jobs = options->times == TIMES_RECORDED ? MIN(options->jobs, MOST_USEFUL_JOBS) : 1,
                     .trace_lock = PTHREAD_MUTEX_INITIALIZER,
                     .traces = trace_keys_new(recording, &(KeyOptions){0}),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .turn = PTHREAD_COND_INITIALIZER};
    make_styles(&script, events);
    samples_in_order(recording, options->jobs, write_run, &script);

    uint64_t count = 0;
    for (Worker *worker = script.workers; worker < script.workers + MOST_USEFUL_JOBS; worker++) {
        if (!worker->reader)
            continue;
        count += worker->count;
        stack_reader_free(worker->reader);
        branch_texts_clear(&worker->branch_texts);
        g_string_free(worker->text, TRUE);
        g_array_unref(worker->frames);
    }
    free_styles(&script, events);
    trace_keys_free(script.traces);
    return count;
}

static void append_moment(Script *script, Worker *worker, const Profile *profile, const ProfileRow *row,
                          Moment moment, const Event *event)
{
    worker->comm = profile_text(profile, row->context, COLUMN_COMM);
    worker->mode = profile_column(profile, row->context, COLUMN_MODE);
    worker->location = profile->nodes[row->stack].location;
    g_array_set_size(worker->frames, 0);
    for (uint32_t node = row->stack; node != NO_STACK; node = profile->nodes[node].caller)
        for (FrameRange range = frames_in_stack(script->frames, profile->nodes[node].location); range.count;)
            g_array_append_vals(worker->frames, &(uint32_t){range.first + --range.count}, 1);
    const Sample sample = {.event = event,
                           .ip = profile->locations[worker->location].offset,
                           .pid = (uint32_t)profile_column(profile, row->context, COLUMN_PID),
                           .tid = (uint32_t)profile_column(profile, row->context, COLUMN_TID),
                           .cpu = (uint32_t)profile_column(profile, row->context, COLUMN_CPU),
                           .time = moment.time};
    append_sample(script, worker, &sample, (CounterGrowth){event, moment.period});
}

uint64_t script_write_moments(Output *output, Selection *selection, const ScriptOptions *options)
{
    const Profile *profile = &selection->profile;
    const EventList *events = &profile->recording->header.events;
    const Moments moments = moments_of(&(Answer){.selection = selection});
    /* As from a recording, waits are left out, unless the table has nothing else. */
    const bool shows_waits = event_is_waiting(event_at(events, 0));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Worker worker = {.text = output->text, .frames = frames};
    Script script = {output, selection->frames, .options = options};
    make_styles(&script, events);
    for (size_t i = 0; i < moments.count && !output->failure; i++) {
        const uint32_t row = moments_row(&moments, i);
        if (row == NO_ROW)
            continue;
        const Event *event =
            event_at(events, profile_column(profile, profile->rows[row].context, COLUMN_EVENT));
        if (shows_waits || !event_is_waiting(event))
            append_moment(&script, &worker, profile, &profile->rows[row], moments_at(&moments, i), event);
        output_drain(output);
    }
    free_styles(&script, events);
    return worker.count;
}
