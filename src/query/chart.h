/* A flame chart: the stacks of one thread's samples, laid out in time.
 *
 * A sample starts at its time. One of a clock lasts for its period, and any other for the usual time between
 * the thread's samples. It reaches on to the next sample if that is less than half as long away, so only a
 * real pause leaves a gap. Neighbours merge into one box as far down as their frames agree.
 *
 * Time is cut into steps of about a pixel. Where several samples start in one step, the middle one stands for
 * them all, so the work goes by the width of the picture and not by the number of samples. */
#pragma once

#include "query/call_stacks.h"
#include "query/moments.h"

typedef struct {
    uint64_t pid, tid;
    const char *command; /* at its last sample */
    Cost cost;
    GArray *moments;    /* the indexes of its samples */
    GArray *waits;      /* and of all its waits, whichever the event */
    uint64_t usual_gap; /* 0 until it is needed */
} ChartThread;

typedef struct {
    Answer *answer;
    Moments moments;
    bool is_clock;   /* the event's periods are nanoseconds */
    bool is_waiting; /* and each sample is a wait, which ends exactly */
    GArray *threads; /* of ChartThread, the costliest first */
} Chart;

/* The samples of `stacks`, which need not outlive the chart. Their profile must have moments, pids, tids and
 * commands. Fails if they have no times. */
Chart *chart_new(const CallStacks *stacks, GError **error);
void chart_free(Chart *chart);

/* Times are nanoseconds after the recording's first sample, and `to` is excluded. */
typedef struct {
    uint64_t from, to;
} ChartSpan;

/* From the start of the thread's first sample to the end of its last, waits included. */
ChartSpan chart_extent(const Chart *chart, ChartThread *thread);

typedef struct {
    ChartSpan span;
    WaitKind reason; /* WAIT_ANY if it is not known */
} ChartWait;

/* A new array of the waits that reach into `window`. Of those that lie within one of its steps, only the
 * first. */
GArray *chart_waits(const Chart *chart, const ChartThread *thread, ChartSpan window, uint32_t steps);

#define NO_BOX UINT32_MAX

typedef struct {
    uint32_t parent; /* an earlier box, or NO_BOX for an outermost frame */
    uint32_t function;
    ChartSpan span;   /* as far as the window's samples tell */
    Cost cost, self;  /* of the samples that it was made from */
    bool is_estimate; /* some of these stand for others too */
} ChartBox;

/* A new array of the boxes that reach into `window`, at no more than `steps` steps. `stacks` number the
 * functions, and must have the chart's filters. */
GArray *chart_boxes(const Chart *chart, ChartThread *thread, const CallStacks *stacks, ChartSpan window,
                    uint32_t steps);
