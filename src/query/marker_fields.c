#include "query/marker_fields.h"

#include "perfdata/combined.h"
#include "perfdata/sample.h"
#include "query/trace_printer.h"

typedef struct {
    uint64_t first_time, last_time;
    GPtrArray *found; /* of GBytes: the wanted payloads, while they are looked for */
} BatchTimes;

struct MarkerReader {
    Recording *recording;
    unsigned jobs;
    TracingData *data;
    BatchTimes *batches;
    bool knows_times;
    const MarkerName *wanted;
};

MarkerReader *marker_reader_new(Recording *recording, unsigned jobs)
{
    MarkerReader *reader = g_new(MarkerReader, 1);
    TracingData *data = tracing_data_read(&recording->header);
    *reader = (MarkerReader){recording, jobs, data, .batches = g_new(BatchTimes, recording->batches->len)};
    for (size_t i = 0; i < recording->batches->len; i++)
        reader->batches[i] = (BatchTimes){.first_time = UINT64_MAX};
    return reader;
}

void marker_reader_free(MarkerReader *reader)
{
    if (!reader)
        return;
    tracing_data_free(reader->data);
    g_free(reader->batches);
    g_free(reader);
}

static void search_batch(void *context, const Batch *batch, unsigned worker)
{
    const MarkerReader *reader = context;
    const MarkerName *wanted = reader->wanted;
    if (!batch->records.size)
        return;
    BatchTimes *own = &reader->batches[batch->index];
    if (reader->knows_times && (wanted->time < own->first_time || wanted->time > own->last_time))
        return;
    const Header *header = &reader->recording->header;
    SampleReader samples = {.list = &header->events};
    Cursor cursor = cursor_over(batch->records, header->swapped);
    for (Record record; record_next(&cursor, &record);) {
        Sample sample;
        if (record.type != PERF_RECORD_SAMPLE || !sample_read(&samples, &record, &sample))
            continue;
        own->first_time = MIN(own->first_time, sample.time);
        own->last_time = MAX(own->last_time, sample.time);
        if (sample.time != wanted->time || sample.event->index != wanted->event ||
            sample.tid != wanted->tid || sample.cpu != wanted->cpu)
            continue;
        if (!own->found)
            own->found = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        g_ptr_array_add(own->found, g_bytes_new(sample.raw.data, sample.raw.size));
    }
}

static GBytes *find_payload(MarkerReader *reader, const MarkerName *name)
{
    reader->wanted = name;
    recording_read_batches(reader->recording, reader->jobs, &(Progress){0}, search_batch, reader);
    reader->knows_times = true;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t i = 0; i < reader->recording->batches->len; i++)
        if (reader->batches[i].found)
            g_ptr_array_extend_and_steal(found, g_steal_pointer(&reader->batches[i].found));
    return name->twins < found->len ? g_ptr_array_steal_index(found, name->twins) : NULL;
}

static char **own_fields(MarkerReader *reader, const MarkerName *name, const Profile *profile)
{
    const Event *event = event_at(&reader->recording->header.events, name->event);
    const TraceFormat *format = tracing_data_format(reader->data, event);
    g_autoptr(GBytes) found =
        format && event->sample_type & PERF_SAMPLE_RAW ? find_payload(reader, name) : NULL;
    if (!found)
        return NULL;
    const Bytes payload = {g_bytes_get_data(found, NULL), g_bytes_get_size(found)};
    g_autoptr(GArray) pieces = trace_template_new(format, reader->data->long_size);
    TraceParser *parser = trace_parser_new(reader->data);
    TracePrinter *printer = trace_printer_new(parser, reader->data->swapped);
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (size_t i = 0; i < format->fields->len; i++) {
        const TraceField *field = trace_format_field(format, i);
        if (field->is_common)
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        const TraceSpan span = trace_template_field(pieces, field);
        if (!trace_print_span(printer, value, &span, payload, profile))
            trace_print_raw(value, field, payload, reader->data->swapped);
        g_strv_builder_add(texts, field->name);
        g_strv_builder_add(texts, g_strstrip(value->str));
    }
    trace_printer_free(printer);
    trace_parser_free(parser);
    return g_strv_builder_end(texts);
}

char **marker_fields(MarkerReader *reader, const MarkerName *name, const Profile *profile)
{
    const size_t part_number = name->tid >> 32;
    if (!part_number)
        return own_fields(reader, name, profile);
    Recording *part = recording_part(reader->recording, part_number - 1);
    g_autofree uint32_t *events = combined_event_indexes(reader->recording, part);
    MarkerName own = {name->time - part->time_shift, 0, (uint32_t)name->tid, name->cpu, name->twins};
    while (events[own.event] != name->event)
        own.event++;
    MarkerReader *of_part = marker_reader_new(part, reader->jobs);
    const Profile kernel = {.machine = profile->part_machines->pdata[part_number - 1]};
    char **fields = own_fields(of_part, &own, &kernel);
    marker_reader_free(of_part);
    return fields;
}
