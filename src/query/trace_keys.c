#include "query/trace_keys_internal.h"

#include "base/text.h"

void trace_keys_need(TraceKeys *keys, uint32_t event, const TraceField *field, LoadNeeds *needs)
{
    if (!g_ptr_array_find(keys->needs.fields[event], field, NULL))
        g_ptr_array_add(keys->needs.fields[event], (void *)field);
    needs->payloads = &keys->needs;
}

void trace_keys_need_span(TraceKeys *keys, uint32_t event, TraceSpan span, LoadNeeds *needs)
{
    for (size_t i = 0; i < span.count; i++)
        for (size_t j = 0; j < span.first[i].fields->len; j++)
            trace_keys_need(keys, event, g_ptr_array_index(span.first[i].fields, j), needs);
}

static TraceSpan output_span(const TraceKeys *keys, uint32_t event)
{
    return keys->is_raw ? (TraceSpan){0} : trace_template_whole(keys->tracepoints[event].pieces);
}

TracePrinter *trace_keys_new_printer(const TraceKeys *keys)
{
    return trace_printer_new(keys->parser, keys->data->swapped);
}

const TraceDesk *trace_keys_desk(TraceKeys *keys, const KeyScope *scope)
{
    TraceDesk *desk = &keys->desks[scope->worker];
    if (!desk->printer)
        *desk = (TraceDesk){trace_keys_new_printer(keys), g_string_new(NULL)};
    g_string_truncate(desk->text, 0);
    return desk;
}

static void strip_blanks(GString *text, size_t start)
{
    while (text->len > start && g_ascii_isspace(text->str[text->len - 1]))
        g_string_truncate(text, text->len - 1);
    size_t blanks = 0;
    while (g_ascii_isspace(text->str[start + blanks]))
        blanks++;
    if (blanks)
        g_string_erase(text, (gssize)start, (gssize)blanks);
}

bool trace_keys_append(const TraceKeys *keys, TracePrinter *printer, GString *to, uint32_t event,
                       Bytes payload, const Profile *profile)
{
    const TraceFormat *format = keys->tracepoints[event].format;
    if (!format)
        return event_at(keys->events, event)->type != PERF_TYPE_TRACEPOINT && g_string_append(to, "N/A");
    const size_t start = to->len;
    const TraceSpan span = output_span(keys, event);
    const bool is_printed = trace_print_span(printer, to, &span, payload, profile);
    for (size_t i = 0; !is_printed && i < format->fields->len; i++) {
        const TraceField *field = trace_format_field(format, i);
        if (field->is_common)
            continue;
        text_append(text_append(to, " ", to->len > start), field->name, strlen(field->name));
        trace_print_raw(g_string_append_c(to, '='), field, payload, keys->data->swapped);
    }
    strip_blanks(to, start);
    return true;
}

static KeyValue output_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    TraceKeys *keys = (TraceKeys *)key->data;
    const uint32_t event = profile_column(scope->profile, context, COLUMN_EVENT);
    const TraceDesk *desk = trace_keys_desk(keys, scope);
    const bool is_known =
        trace_keys_append(keys, desk->printer, desk->text, event, payload_of(scope, context), scope->profile);
    return (KeyValue){.text = is_known ? text_pool_add(scope->texts, desk->text->str) : NULL};
}

static void add_output_needs(const Key *key, LoadNeeds *needs)
{
    TraceKeys *keys = (TraceKeys *)key->data;
    needs->payloads = &keys->needs;
    for (uint32_t event = 0; event < keys->count; event++) {
        const TraceFormat *format = keys->tracepoints[event].format;
        for (size_t i = 0; format && i < format->fields->len; i++)
            if (!trace_format_field(format, i)->is_common)
                trace_keys_need(keys, event, trace_format_field(format, i), needs);
        if (format)
            trace_keys_need_span(keys, event, output_span(keys, event), needs);
    }
}

TraceKeys *trace_keys_new(const Recording *recording, const KeyOptions *options)
{
    TraceKeys *keys = g_new(TraceKeys, 1);
    const EventList *events = &recording->header.events;
    const uint32_t count = events->events->len;
    TracingData *data = tracing_data_read(&recording->header);
    *keys = (TraceKeys){events,
                        count,
                        options->raw_trace,
                        data,
                        g_new0(Tracepoint, count),
                        {g_new(GPtrArray *, count), data->swapped},
                        {"trace", "Trace output", output_of, .format = key_format_text,
                         .columns = COLUMN_BIT(COLUMN_PAYLOAD), .is_slow = true,
                         .add_needs = add_output_needs, .data = keys},
                        g_ptr_array_new_with_free_func(g_free),
                        .parser = trace_parser_new(data)};
    for (uint32_t i = 0; i < count; i++) {
        const TraceFormat *format = tracing_data_format(data, event_at(events, i));
        keys->needs.fields[i] = g_ptr_array_new();
        if (format && event_at(events, i)->sample_type & PERF_SAMPLE_RAW)
            keys->tracepoints[i] = (Tracepoint){format, trace_template_new(format, data->long_size)};
    }
    return keys;
}

void trace_keys_free(TraceKeys *keys)
{
    if (!keys)
        return;
    for (TraceDesk *desk = keys->desks; desk < keys->desks + MAX_JOBS; desk++) {
        if (desk->printer) {
            trace_printer_free(desk->printer);
            g_string_free(desk->text, TRUE);
        }
    }
    trace_parser_free(keys->parser);
    for (uint32_t i = 0; i < keys->count; i++) {
        g_ptr_array_unref(keys->needs.fields[i]);
        g_clear_pointer(&keys->tracepoints[i].pieces, g_array_unref);
    }
    g_free(keys->needs.fields);
    g_free(keys->tracepoints);
    g_ptr_array_unref(keys->field_keys);
    tracing_data_free(keys->data);
    g_free(keys);
}

const Key *trace_keys_output(const TraceKeys *keys)
{
    return &keys->output;
}

static uint32_t count_printable(const TraceKeys *keys)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < keys->count; i++)
        count += keys->tracepoints[i].format != NULL;
    return count;
}

bool trace_keys_cover_all(const TraceKeys *keys)
{
    return count_printable(keys) == keys->count;
}

bool trace_keys_check(const TraceKeys *keys, const char *name, GError **error)
{
    if (count_printable(keys))
        return true;
    for (uint32_t i = 0; i < keys->count; i++)
        if (event_at(keys->events, i)->type == PERF_TYPE_TRACEPOINT)
            return fail(
                error, "the key %s needs the %s", name,
                tracing_data_format(keys->data, event_at(keys->events, i))
                    ? "tracepoints' payloads, which this recording lacks; record with `perf record -R`"
                    : "tracepoints' formats, which are missing or damaged in this recording; record it "
                      "again");
    return fail(error,
                "this recording has no data for the key %s; record a tracepoint, as with "
                "`perf record -e sched:sched_switch`",
                name);
}
