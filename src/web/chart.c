/* api/chart: one thread's stacks in time order; see query/chart.h.
 *
 *     thread=TID     default, and where the filters leave it no sample: the costliest
 *     from=, to=     the window, in nanoseconds after the first sample. Default: all of the thread
 *     width=N        in steps. Default: 1000
 *     list=1         adds "threads": [{"pid", "tid", "command", "cost"}...], the costliest first
 *
 *     {"thread": tid, "extent": [from, to], "base": cost, "functions": [Function...],
 *      "boxes": [[parent or -1, function, from, to, cost, self]...],
 *      "waits": [[from, to, "blocked", "preempted" or "waiting"]...]}
 *
 * A box's costs are left out where it was made from only some of its samples. */
#include "query/chart.h"
#include "base/error.h"
#include "perfdata/waits.h"
#include "web/function_list.h"
#include "web/routes.h"

enum { USUAL_STEPS = 1000, MOST_STEPS = 10000 };

static void write_threads(Json *json, const Chart *chart)
{
    json_begin_array(json, "threads");
    for (uint32_t i = 0; i < chart->threads->len; i++) {
        const ChartThread *thread = &g_array_index(chart->threads, ChartThread, i);
        json_begin_object(json, NULL);
        json_signed(json, "pid", (int32_t)thread->pid);
        json_unsigned(json, "tid", thread->tid);
        json_string(json, "command", thread->command);
        json_cost(json, "cost", thread->cost);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_boxes(Json *json, const GArray *boxes, const CallStacks *stacks, NameStyle names)
{
    FunctionList functions = function_list_new(stacks);
    json_begin_array(json, "boxes");
    for (uint32_t i = 0; i < boxes->len; i++) {
        const ChartBox *box = &g_array_index(boxes, ChartBox, i);
        json_begin_array(json, NULL);
        json_signed(json, NULL, box->parent == NO_BOX ? -1 : (int64_t)box->parent);
        json_unsigned(json, NULL, function_list_place(&functions, box->function));
        json_unsigned(json, NULL, box->span.from);
        json_unsigned(json, NULL, box->span.to);
        if (!box->is_estimate) {
            json_cost(json, NULL, box->cost);
            json_cost(json, NULL, box->self);
        }
        json_end_array(json);
    }
    json_end_array(json);
    function_list_finish(&functions, json, names);
}

static void write_waits(Json *json, const GArray *waits)
{
    json_begin_array(json, "waits");
    for (uint32_t i = 0; i < waits->len; i++) {
        const ChartWait *wait = &g_array_index(waits, ChartWait, i);
        json_begin_array(json, NULL);
        json_unsigned(json, NULL, wait->span.from);
        json_unsigned(json, NULL, wait->span.to);
        json_string(json, NULL, life_part_name(life_part_of(wait->reason)));
        json_end_array(json);
    }
    json_end_array(json);
}

static ChartThread *chosen_thread(const Chart *chart, uint64_t tid)
{
    for (uint32_t i = 0; i < chart->threads->len; i++)
        if (g_array_index(chart->threads, ChartThread, i).tid == tid)
            return &g_array_index(chart->threads, ChartThread, i);
    return &g_array_index(chart->threads, ChartThread, 0);
}

static const Chart *chart_for(Request *request, const CallStacks *stacks, GError **error)
{
    Chart *chart = request_recall(request, "chart");
    if (chart)
        return chart;
    chart = chart_new(stacks, error);
    return chart ? request_keep(request, "chart", chart, (GDestroyNotify)chart_free) : NULL;
}

bool route_chart(Request *request, Json *json, GError **error)
{
    uint64_t tid = UINT64_MAX, steps = USUAL_STEPS;
    if (!request_number(request, "thread", INT64_MAX, &tid, error) ||
        !request_number(request, "width", MOST_STEPS, &steps, error))
        return false;
    const CallStacks *stacks = request_stacks(request, false, error);
    const Chart *chart = stacks ? chart_for(request, stacks, error) : NULL;
    if (!chart)
        return false;
    if (!chart->threads->len)
        return fail(error, "the filters leave no sample of this event; take one away");
    ChartThread *thread = chosen_thread(chart, tid);
    const ChartSpan extent = chart_extent(chart, thread);
    ChartSpan window = extent;
    if (!request_number(request, "from", INT64_MAX, &window.from, error) ||
        !request_number(request, "to", INT64_MAX, &window.to, error))
        return false;
    if (window.from >= window.to)
        return fail_usage(error, "the window must end after it starts");

    if (request_flag(request, "list"))
        write_threads(json, chart);
    json_unsigned(json, "thread", thread->tid);
    json_cost(json, "base", stacks->base);
    json_begin_array(json, "extent");
    json_unsigned(json, NULL, extent.from);
    json_unsigned(json, NULL, extent.to);
    json_end_array(json);
    g_autoptr(GArray) waits = chart_waits(chart, thread, window, MAX(steps, 1));
    write_waits(json, waits);
    g_autoptr(GArray) boxes = chart_boxes(chart, thread, stacks, window, MAX(steps, 1));
    write_boxes(json, boxes, stacks, request->session->names);
    return true;
}
