#include "query/chart.h"

#include "base/error.h"
#include "base/sort.h"
#include "perfdata/recording.h"
#include "perfdata/sample.h"
#include "query/frame_test.h"

enum { LONE_SAMPLE_NANOSECONDS = 1000 };

static int compare_threads(const void *left, const void *right)
{
    const ChartThread *a = left, *b = right;
    const int by_cost = compare_numbers(b->cost.period, a->cost.period);
    const int by_thread = compare_numbers(a->tid, b->tid);
    return by_cost ? by_cost : by_thread ? by_thread : compare_numbers(a->pid, b->pid);
}

/* For each context, the index of its thread, or NO_CLASS if it is neither of the event nor a wait. */
static uint32_t *list_threads(GArray *threads, const Profile *profile, uint32_t event)
{
    g_auto(Interner) ids = interner_new(2, 0);
    uint32_t *thread_of = g_new(uint32_t, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++) {
        thread_of[i] = NO_CLASS;
        if (profile_column(profile, i, COLUMN_EVENT) != event && !context_wait_kind(profile, i))
            continue;
        ChartThread thread = {.pid = profile_column(profile, i, COLUMN_PID),
                              .tid = profile_column(profile, i, COLUMN_TID)};
        thread_of[i] = intern(&ids, (uint64_t[]){thread.pid, thread.tid}, 2);
        if (thread_of[i] == threads->len) {
            thread.moments = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            thread.waits = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            g_array_append_val(threads, thread);
        }
    }
    return thread_of;
}

static void thread_clear(void *thread)
{
    g_array_unref(((ChartThread *)thread)->moments);
    g_array_unref(((ChartThread *)thread)->waits);
}

/* Until all are added, the array has room to spare: a call for each of millions would take longer than all
 * the rest. */
static void add_sample(ChartThread *thread, uint32_t index, uint64_t period)
{
    if (thread->cost.samples == thread->moments->len)
        g_array_set_size(thread->moments, 2 * thread->moments->len + 1);
    g_array_index(thread->moments, uint32_t, thread->cost.samples) = index;
    cost_add(&thread->cost, (Cost){1, period});
}

static void sort_into_threads(Chart *chart, uint32_t event)
{
    /* A moment's context is one of the whole. */
    const Profile *profile = chart->answer->selection->whole->profile;
    const Moments moments = chart->moments;
    g_autofree uint32_t *thread_of = list_threads(chart->threads, profile, event);
    const bool has_waits = profile_has_waits(profile);
    for (uint32_t i = 0; i < moments.count; i++) {
        const uint32_t context = moments.items[i].context;
        if (moments_row(&moments, i) == NO_ROW || thread_of[context] == NO_CLASS ||
            moments.items[i].time >= MADE_UP_TIMES)
            continue;
        ChartThread *thread = &g_array_index(chart->threads, ChartThread, thread_of[context]);
        if (has_waits && context_wait_kind(profile, context))
            g_array_append_val(thread->waits, i);
        if (profile_column(profile, context, COLUMN_EVENT) != event)
            continue;
        thread->command = profile_text(profile, context, COLUMN_COMM);
        add_sample(thread, i, moments_at(&moments, i).period);
    }
    for (uint32_t i = chart->threads->len; i-- > 0;) {
        const ChartThread *thread = &g_array_index(chart->threads, ChartThread, i);
        if (!g_array_set_size(thread->moments, thread->cost.samples)->len)
            g_array_remove_index_fast(chart->threads, i);
    }
    g_array_sort(chart->threads, compare_threads);
}

Chart *chart_new(const CallStacks *stacks, GError **error)
{
    const ProfileEvent *event = &stacks->answer->selection->profile.events[stacks->event];
    if (!(event->fields & PERF_SAMPLE_TIME)) {
        set_error(error, ERROR_NO_RESULT, "the samples of %s have no times; record with -T", event->name);
        return NULL;
    }
    Answer *answer = answer_share(stacks->answer);
    const Event *recorded = event_at(&answer->selection->profile.recording->header.events, stacks->event);
    Chart *chart = g_new(Chart, 1);
    *chart = (Chart){answer, moments_of(answer), event_counts_time(recorded), event_is_waiting(recorded),
                     g_array_new(FALSE, FALSE, sizeof(ChartThread))};
    g_array_set_clear_func(chart->threads, thread_clear);
    sort_into_threads(chart, stacks->event);
    return chart;
}

void chart_free(Chart *chart)
{
    g_array_unref(chart->threads);
    answer_free(chart->answer);
    g_free(chart);
}

static uint32_t moment_of(const ChartThread *thread, uint32_t sample)
{
    return g_array_index(thread->moments, uint32_t, sample);
}

/* By its period, which only for a wait is sure to be a length. */
static ChartSpan span_of(const Chart *chart, uint32_t index)
{
    const Moment moment = moments_at(&chart->moments, index);
    const uint64_t from = moment.time - MIN(moment.time, chart->answer->selection->profile.first_time);
    return (ChartSpan){from, from + MIN(moment.period, (UINT64_MAX - from) / 2)};
}

static uint64_t start_of(const Chart *chart, const ChartThread *thread, uint32_t sample)
{
    return span_of(chart, moment_of(thread, sample)).from;
}

/* The median; of two, the shorter. */
static uint64_t usual_gap(const Chart *chart, ChartThread *thread)
{
    if (thread->usual_gap)
        return thread->usual_gap;
    const uint32_t count = thread->moments->len - 1;
    if (!count)
        return LONE_SAMPLE_NANOSECONDS;
    g_autofree SortItem *gaps = g_new0(SortItem, count);
    for (uint32_t i = 0; i < count; i++)
        gaps[i].key = start_of(chart, thread, i + 1) - start_of(chart, thread, i);
    sort_by_key(gaps, count);
    return thread->usual_gap = MAX(gaps[(count - 1) / 2].key, 1);
}

static uint64_t end_of(const Chart *chart, ChartThread *thread, uint32_t sample)
{
    if (chart->is_waiting)
        return span_of(chart, moment_of(thread, sample)).to;
    const uint64_t start = start_of(chart, thread, sample);
    const uint64_t period = chart->moments.items[moment_of(thread, sample)].period;
    const uint64_t length =
        MIN(chart->is_clock ? MAX(period, 1) : usual_gap(chart, thread), (UINT64_MAX - start) / 2);
    if (sample + 1 < thread->moments->len &&
        start_of(chart, thread, sample + 1) - start < length + length / 2)
        return start_of(chart, thread, sample + 1);
    return start + length;
}

ChartSpan chart_extent(const Chart *chart, ChartThread *thread)
{
    ChartSpan extent = {start_of(chart, thread, 0), end_of(chart, thread, thread->moments->len - 1)};
    const GArray *waits = thread->waits;
    if (waits->len) {
        extent.from = MIN(extent.from, span_of(chart, g_array_index(waits, uint32_t, 0)).from);
        extent.to = MAX(extent.to, span_of(chart, g_array_index(waits, uint32_t, waits->len - 1)).to);
    }
    return extent;
}

static uint64_t step_of(ChartSpan window, uint32_t steps)
{
    return (window.to - window.from - 1) / steps + 1;
}

GArray *chart_waits(const Chart *chart, const ChartThread *thread, ChartSpan window, uint32_t steps)
{
    const Profile *whole = chart->answer->selection->whole->profile;
    const uint64_t step = step_of(window, steps);
    GArray *waits = g_array_new(FALSE, FALSE, sizeof(ChartWait));
    for (uint32_t i = 0; i < thread->waits->len; i++) {
        const uint32_t moment = g_array_index(thread->waits, uint32_t, i);
        const ChartWait wait = {span_of(chart, moment),
                                context_wait_kind(whole, chart->moments.items[moment].context)};
        ChartWait *last = waits->len ? &g_array_index(waits, ChartWait, waits->len - 1) : NULL;
        if (wait.span.to <= window.from || wait.span.from >= window.to)
            continue;
        if (last && last->span.from == wait.span.from) /* the same wait, as a sample of its reason's event */
            last->reason = MAX(last->reason, wait.reason);
        else if (!last || wait.span.to / step > last->span.from / step)
            g_array_append_val(waits, wait);
    }
    return waits;
}

static uint32_t first_sample_from(const Chart *chart, const ChartThread *thread, uint64_t time)
{
    uint32_t low = 0, high = thread->moments->len;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (start_of(chart, thread, middle) < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    const Selection *selection;
    const CallStacks *stacks;
    Interner identities; /* what makes frames one function; the payload is its number, plus one */
    GArray *functions;   /* of the sample at hand, innermost first */
    GArray *open;        /* the boxes of the sample before, outermost first */
    GArray *boxes;
} Drawing;

enum { IDENTITY_WORDS = 3 };

static uint64_t *known_function(Drawing *drawing, const Frame *frame)
{
    const Location *location = frame->location;
    const uint64_t identity[IDENTITY_WORDS] = {
        (uintptr_t)frame_function(frame), frame->inlined ? 0 : (uintptr_t)location->symbol,
        (uintptr_t)location->object + location_is_unknown_caller(location)};
    return (uint64_t *)intern_record(&drawing->identities, identity, IDENTITY_WORDS) + IDENTITY_WORDS;
}

static void read_stack(Drawing *drawing, uint32_t row)
{
    const Profile *profile = &drawing->selection->profile;
    const FrameSet *frames = drawing->selection->frames;
    g_array_set_size(drawing->functions, 0);
    for (uint32_t node = profile->rows[row].stack; node != NO_STACK; node = profile->nodes[node].caller) {
        const FrameRange range = frames_in_stack(frames, profile->nodes[node].location);
        for (uint32_t i = range.count; i-- > 0;) {
            const Frame *frame = &frames->frames[range.first + i];
            uint64_t *known = known_function(drawing, frame);
            if (!*known)
                *known = (uint64_t)call_stacks_find(drawing->stacks, frame) + 1;
            const uint32_t function = *known - 1;
            if (function != NO_CLASS)
                g_array_append_val(drawing->functions, function);
        }
    }
}

/* Lengthens the open boxes as far down as they agree with the stack at hand, and starts new ones below. */
static void add_stack(Drawing *drawing, ChartSpan span, Cost cost, bool is_estimate)
{
    const uint32_t depth = drawing->functions->len;
    uint32_t parent = NO_BOX;
    for (uint32_t level = 0; level < depth; level++) {
        const uint32_t function = g_array_index(drawing->functions, uint32_t, depth - 1 - level);
        if (level >= drawing->open->len ||
            g_array_index(drawing->boxes, ChartBox, g_array_index(drawing->open, uint32_t, level)).function !=
                function) {
            g_array_append_val(g_array_set_size(drawing->open, level), drawing->boxes->len);
            g_array_append_vals(drawing->boxes, &(ChartBox){parent, function, .span = span}, 1);
        }
        parent = g_array_index(drawing->open, uint32_t, level);
        ChartBox *box = &g_array_index(drawing->boxes, ChartBox, parent);
        box->span.to = span.to;
        box->is_estimate |= is_estimate;
        cost_add(&box->cost, cost);
        if (level + 1 == depth)
            cost_add(&box->self, cost);
    }
    g_array_set_size(drawing->open, depth);
}

GArray *chart_boxes(const Chart *chart, ChartThread *thread, const CallStacks *stacks, ChartSpan window,
                    uint32_t steps)
{
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Drawing drawing = {chart->answer->selection,
                       stacks,
                       interner_new(IDENTITY_WORDS, sizeof(uint64_t)),
                       functions,
                       open,
                       g_array_new(FALSE, FALSE, sizeof(ChartBox))};
    for (uint32_t i = 0; i < stacks->functions->frame_classes.count; i++)
        if (stacks->examples[i])
            *known_function(&drawing, stacks->examples[i]) = (uint64_t)i + 1;

    /* Steps lie at multiples of their length, so that the picture keeps still while it is panned. */
    const uint64_t step = step_of(window, steps);
    uint32_t first = first_sample_from(chart, thread, window.from);
    if (first && end_of(chart, thread, first - 1) > window.from)
        first--;
    first = MIN(first, first_sample_from(chart, thread, window.from - window.from % step));
    for (uint64_t end = 0; first < thread->moments->len && start_of(chart, thread, first) < window.to;) {
        const uint64_t start = start_of(chart, thread, first);
        uint32_t next = first_sample_from(chart, thread, start - start % step + step);
        /* No other wait may stand for one that is long enough to be seen. */
        if (chart->is_waiting && next - first > 1 && end_of(chart, thread, next - 1) - start > 2 * step)
            next--;
        const uint32_t moment = moment_of(thread, first + (next - first) / 2);
        /* Pauses within a step do not show, so neither does as short a one at its edge. */
        const bool is_estimate = next - first > 1;
        if (start > end && !(is_estimate && start - end < step))
            g_array_set_size(open, 0);
        end = end_of(chart, thread, next - 1);
        read_stack(&drawing, moments_row(&chart->moments, moment));
        add_stack(&drawing, (ChartSpan){start, end}, (Cost){1, moments_at(&chart->moments, moment).period},
                  is_estimate);
        first = next;
    }
    interner_clear(&drawing.identities);
    return drawing.boxes;
}
