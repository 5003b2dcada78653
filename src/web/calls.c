/* api/functions: one page of the functions on the event's stacks.
 *   search=TEXT, sort=total|self|name|dso, reverse=1, first=N, count=N; with symbol, dso, which: "found"
 *   {count, base, rows: [{function, which, self, total}]}
 *
 * api/calls: the callers and callees of the function that symbol, dso and which name, or else of the one with
 * the most cost of its own.
 *   {function, which, base, self, total, callers, callees}
 * A call is {function, which, cost, site: {text, file, line, address}}; an unknown caller has only its cost.
 *
 * `which` tells apart functions of one name in one binary: static ones, and the inlined copies. Without it,
 * the costliest is meant, and an inlined one only if there is no other. Without `symbol`, it is the binary's
 * code that has no name. */
#include "web/routes.h"

#include "base/sort.h"
#include "query/calls.h"
#include "query/frame_test.h"

typedef struct {
    const CallStacks *stacks;
    const FunctionCost *costs;
    uint32_t count;
    NameStyle names;
} Functions;

static bool functions_for(Request *request, Functions *functions, GError **error)
{
    const CallStacks *stacks = request_stacks(request, true, error);
    if (!stacks)
        return false;
    const FunctionCost *costs = request_recall(request, "function costs");
    if (!costs)
        costs = request_keep(request, "function costs", calls_sum_functions(stacks), g_free);
    *functions = (Functions){stacks, costs, stacks->functions->frame_classes.count, request->session->names};
    return true;
}

/* To be freed. */
static char *which_of(const Frame *frame)
{
    const Location *location = frame->location;
    if (frame->inlined || location_is_unknown_caller(location))
        return g_strdup(frame->inlined ? "inlined" : "caller");
    const bool has_place = location->symbol && !location->object->is_jit;
    return g_strdup_printf("%" G_GINT64_MODIFIER "x", has_place ? location->symbol->start : 0);
}

static void write_function(Json *json, const Functions *functions, uint32_t function)
{
    g_autofree char *which = which_of(functions->stacks->examples[function]);
    json_function(json, "function", functions->stacks, function, functions->names);
    json_string(json, "which", which);
}

typedef struct {
    const char *symbol, *object, *which; /* each may be NULL */
} Naming;

static bool is_meant(const Naming *naming, const Frame *frame)
{
    if (g_strcmp0(frame_function(frame), naming->symbol) != 0 ||
        (naming->object && !g_str_equal(naming->object, frame->location->object->name)))
        return false;
    g_autofree char *which = which_of(frame);
    return !naming->which || g_str_equal(which, naming->which);
}

static bool is_likelier(const Functions *functions, uint32_t a, uint32_t b, bool is_named)
{
    const CallStacks *stacks = functions->stacks;
    const FunctionCost *costs = functions->costs;
    int order = is_named ? !stacks->examples[a]->inlined - !stacks->examples[b]->inlined
                         : compare_numbers(costs[a].self.period, costs[b].self.period);
    order = order ? order : compare_numbers(costs[a].total.period, costs[b].total.period);
    return (order ? order : call_stacks_compare(stacks->functions, b, a)) > 0;
}

/* Returns NO_CLASS if no stack has it. */
static uint32_t find_function(const Request *request, const Functions *functions)
{
    const Naming naming = {request_text(request, "symbol"), request_text(request, "dso"),
                           request_text(request, "which")};
    const bool is_named = naming.symbol || naming.object;
    uint32_t found = NO_CLASS;
    for (uint32_t i = 0; i < functions->count; i++)
        if (functions->costs[i].total.samples &&
            (!is_named || is_meant(&naming, functions->stacks->examples[i])) &&
            (found == NO_CLASS || is_likelier(functions, i, found, is_named)))
            found = i;
    return found;
}

typedef struct {
    uint32_t function;
    uint64_t period;  /* 0 unless rows go by a cost */
    const char *text; /* "" unless they go by a name */
} Listed;

static int compare_listed(const void *left, const void *right, void *context)
{
    const Functions *functions = context;
    const Listed *a = left, *b = right;
    int order = compare_numbers(b->period, a->period);
    order = order ? order : g_ascii_strcasecmp(a->text, b->text);
    order = order ? order
                  : compare_numbers(functions->costs[b->function].total.period,
                                    functions->costs[a->function].total.period);
    return order ? order : call_stacks_compare(functions->stacks->functions, a->function, b->function);
}

/* Returns an array of Listed, whose texts are gone. */
static GArray *list_functions(const Functions *functions, const char *search, const char *sort)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Listed));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
    g_autoptr(GString) name = g_string_new(NULL);
    const bool by_name = g_str_equal(sort, "name");
    for (uint32_t i = 0; i < functions->count; i++) {
        const FunctionCost *cost = &functions->costs[i];
        if (!cost->total.samples)
            continue;
        if (*search || by_name)
            call_stacks_append_function(g_string_truncate(name, 0), functions->stacks, i, functions->names);
        if (*search && !strcasestr(name->str, search))
            continue;
        Listed listed = {i, 0, ""};
        if (by_name)
            listed.text = g_string_chunk_insert(texts, name->str);
        else if (g_str_equal(sort, "dso"))
            listed.text = call_stacks_object(functions->stacks, i);
        else
            listed.period = g_str_equal(sort, "self") ? cost->self.period : cost->total.period;
        g_array_append_val(list, listed);
    }
    g_array_sort_with_data(list, compare_listed, (void *)functions);
    return list;
}

bool route_functions(Request *request, Json *json, GError **error)
{
    uint64_t first, count;
    Functions functions;
    if (!request_page(request, &first, &count, error) || !functions_for(request, &functions, error))
        return false;
    const char *search = request_text(request, "search"), *sort = request_text(request, "sort");
    g_autoptr(GArray) list = list_functions(&functions, search ? search : "", sort ? sort : "total");
    const bool is_reversed = request_flag(request, "reverse");
    const uint32_t wanted = find_function(request, &functions);
    json_unsigned(json, "count", list->len);
    json_cost(json, "base", functions.stacks->base);
    for (size_t i = 0; i < list->len; i++)
        if (g_array_index(list, Listed, i).function == wanted)
            json_unsigned(json, "found", is_reversed ? list->len - 1 - i : i);
    json_begin_array(json, "rows");
    for (size_t i = first; i < MIN(first + count, list->len); i++) {
        const uint32_t function = g_array_index(list, Listed, is_reversed ? list->len - 1 - i : i).function;
        json_begin_object(json, NULL);
        write_function(json, &functions, function);
        json_cost(json, "self", functions.costs[function].self);
        json_cost(json, "total", functions.costs[function].total);
        json_end_object(json);
    }
    json_end_array(json);
    return true;
}

static void write_site(Json *json, const Functions *functions, uint32_t site)
{
    const Frame *frame = grouping_frame(functions->stacks->sites, site);
    g_autoptr(GString) text = g_string_new(NULL);
    call_stacks_append_site(text, functions->stacks, site, functions->names);
    json_begin_object(json, "site");
    json_string(json, "text", text->str);
    if (frame->file && frame->line) {
        json_string(json, "file", frame->file);
        json_unsigned(json, "line", frame->line);
    } else if (!(frame->location->flags & LOCATION_UNPLACED)) {
        json_address(json, "address", frame->location->address);
    }
    json_end_object(json);
}

static void write_calls(Json *json, const Functions *functions, const GArray *calls, CallRole role)
{
    json_begin_array(json, role == CALL_FROM ? "callers" : "callees");
    for (size_t i = 0; i < calls->len; i++) {
        const Call *call = &g_array_index(calls, Call, i);
        if (call->role != role)
            continue;
        json_begin_object(json, NULL);
        json_cost(json, "cost", call->cost);
        if (call->function != NO_CLASS) {
            write_function(json, functions, call->function);
            write_site(json, functions, call->site);
        }
        json_end_object(json);
    }
    json_end_array(json);
}

bool route_calls(Request *request, Json *json, GError **error)
{
    Functions functions;
    if (!functions_for(request, &functions, error))
        return false;
    const uint32_t function = find_function(request, &functions);
    if (function == NO_CLASS)
        return fail(error, "no stack has this function; choose another, or remove a filter");
    Cost total;
    g_autoptr(GArray) calls = calls_of_function(functions.stacks, function, &total);
    write_function(json, &functions, function);
    json_cost(json, "base", functions.stacks->base);
    json_cost(json, "self", functions.costs[function].self);
    json_cost(json, "total", total);
    write_calls(json, &functions, calls, CALL_FROM);
    write_calls(json, &functions, calls, CALL_TO);
    return true;
}
