#include "text/script.h"

#include "base/pages.h"
#include "base/text.h"
#include "perfdata/counters.h"
#include "perfdata/sample_order.h"
#include "query/moments.h"
#include "query/trace_keys.h"
#include "text/script_fields.h"
#include "text/script_parts.h"

enum {
    COMM_WIDTH = 16,
    ID_WIDTH = 5,
    PERIOD_WIDTH = 10,
};

/* Aligned, so that no two share a cache line. */
typedef struct {
    _Alignas(128) StackReader *reader;
    SampleReader samples;
    GString *text;
    GArray *frames;
    const char *comm; /* these three are of the sample at hand */
    CpuMode mode;
    uint32_t location;
    uint64_t count, origin;
    KeptTexts kept;
    TracePrinter *printer;
} Worker;

typedef struct {
    char *label;
    size_t label_length;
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
    Worker workers[MOST_PAGE_MAKERS];
    TraceKeys *traces;
    const OrderedSample *run;
} Script;

static void append_id(GString *to, uint32_t id, size_t width)
{
    const size_t start = to->len;
    if ((int32_t)id >= 0) {
        text_append_padded(to, id, width, ' ');
        return;
    }
    text_append_decimal(g_string_append_c(to, '-'), -id);
    text_align(to, start, width);
}

static void append_thread(const Worker *worker, const Sample *sample, uint32_t shown)
{
    GString *to = worker->text;
    if (shown & SHOW_COMM) {
        const size_t start = to->len;
        text_append_printable(to, worker->comm);
        text_align(to, start, shown & SHOW_STACK ? 0 : COMM_WIDTH);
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
        text_append_padded(g_string_append_c(to, '['), sample->cpu, 3, '0');
        text_append(to, "] ", 2);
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
    text_append_padded(worker->text, shown / SECOND, 5, ' ');
    g_string_append_c(worker->text, '.');
    if (options->nanoseconds)
        text_append_padded(worker->text, shown % SECOND, 9, '0');
    else
        text_append_padded(worker->text, shown % SECOND / MICROSECOND, 6, '0');
    text_append(worker->text, ": ", 2);
}

static void append_trace(const Script *script, const Worker *worker, const Sample *sample)
{
    const size_t start = worker->text->len;
    if (trace_keys_append(script->traces, worker->printer, worker->text, sample->event->index, sample->raw,
                          script->frames->profile))
        text_make_printable(worker->text, start);
    else
        g_string_append(worker->text, "unknown");
}

/* `event` is what is counted: the sample's own, or a counter that it has read. */
static void append_sample(Script *script, Worker *worker, const Sample *sample, CounterGrowth counted)
{
    const uint32_t shown = script->options->fields[counted.event->index];
    const EventStyle *style = &script->styles[counted.event->index];
    const ScriptSample at = {
        sample, script->frames->profile, worker->reader ? &worker->reader->locator : NULL, &worker->kept,
        shown,  script->options->names};
    GString *to = worker->text;
    if (!shown)
        return;
    append_thread(worker, sample, shown);
    if (shown & SHOW_TIME)
        append_time(worker, sample->time, script->options);
    if (shown & SHOW_PERIOD) {
        text_append_padded(to, counted.growth, PERIOD_WIDTH, ' ');
        g_string_append_c(to, ' ');
    }
    if (shown & SHOW_EVENT)
        text_append(to, style->label, style->label_length);
    if (shown & SHOW_TRACE)
        append_trace(script, worker, sample);
    script_append_access(to, &at);
    if (shown & SHOW_STACK) {
        frame_texts_append(style->texts, g_string_append_c(to, '\n'), &at, (void *)worker->frames->data,
                           worker->frames->len);
    } else if (shown & SHOW_IP) {
        script_append_address(g_string_append_c(to, ' '), sample->ip);
        frame_texts_append(style->texts, to, &at, &worker->location, 1);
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

static void append_records(void *context, GString *to, size_t first, size_t end, unsigned index)
{
    Script *script = context;
    Worker *worker = &script->workers[index];
    if (!worker->reader)
        *worker = (Worker){stack_reader_new(script->guide),
                           {.list = &script->guide->profile->recording->header.events},
                           .frames = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                           .kept = kept_texts_new(),
                           .printer = trace_keys_new_printer(script->traces)};
    worker->text = to;
    for (size_t i = first; i < end; i++)
        append_record(script, worker, &script->run[i]);
}

static bool write_run(void *context, const OrderedSample *samples, size_t count)
{
    Script *script = context;
    script->run = samples;
    pages_write(script->output, script->jobs, count, append_records, script);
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
                                frame_texts_new(script->frames, script->guide, script->options->fields[i]));
        GString *label = g_string_new(NULL);
        text_append_printable(label, event_at(events, i)->name);
        text_align(label, 0, width);
        const size_t length = g_string_append(label, ": ")->len;
        script->styles[i] =
            (EventStyle){g_string_free(label, FALSE), length, g_hash_table_lookup(script->texts, key)};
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
                     .jobs = options->times == TIMES_RECORDED ? options->jobs : 1,
                     .traces = trace_keys_new(recording, &(KeyOptions){0})};
    make_styles(&script, events);
    samples_in_order(recording, guide->first_times, write_run, &script);

    uint64_t count = 0;
    for (Worker *worker = script.workers; worker < script.workers + MOST_PAGE_MAKERS; worker++) {
        if (!worker->reader)
            continue;
        count += worker->count;
        stack_reader_free(worker->reader);
        kept_texts_clear(&worker->kept);
        trace_printer_free(worker->printer);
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
    Worker worker = {.text = output->text, .frames = frames, .kept = kept_texts_new()};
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
    kept_texts_clear(&worker.kept);
    return worker.count;
}
