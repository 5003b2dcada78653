#include "text/data_types.h"

#include "annotate/field_uses.h"
#include "annotate/type_advice.h"
#include "base/json.h"

typedef struct {
    Json json;
    const TypeProfile *types;
    const TypeStyle *style;
    const uint32_t *events;
    uint32_t event_count;
} Writer;

static void write_costs(Writer *writer, const Cost *costs)
{
    for (int is_period = 0; is_period <= 1; is_period++) {
        json_begin_array(&writer->json, is_period ? "period" : "samples");
        for (const uint32_t *event = writer->events; event < writer->events + writer->event_count; event++)
            json_unsigned(&writer->json, NULL, is_period ? costs[*event].period : costs[*event].samples);
        json_end_array(&writer->json);
    }
}

static void write_memory(Writer *writer, MemoryFigures memory)
{
    if (!writer->types->has_memory)
        return;
    json_unsigned(&writer->json, "loads", memory.loads);
    json_unsigned(&writer->json, "stores", memory.stores);
    json_unsigned(&writer->json, "shared_stores", memory.shared);
    if (memory.weighed)
        json_double(&writer->json, "latency", (double)memory.latency / (double)memory.weighed);
}

static void write_figures(Writer *writer, const FieldRow *row)
{
    g_autofree Cost *costs = g_new0(Cost, writer->types->profile->event_count);
    for (uint32_t i = 0; i < writer->event_count; i++)
        costs[writer->events[i]] = field_cost(row, writer->events[i]);
    json_unsigned(&writer->json, "size", row->size);
    write_costs(writer, costs);
    write_memory(writer, field_memory(row));
}

static void write_uses(Writer *writer, const char *key, const GArray *uses)
{
    Json *json = &writer->json;
    json_begin_array(json, key);
    for (size_t i = 0; i < uses->len; i++) {
        const FieldUse *use = &g_array_index(uses, FieldUse, i);
        json_begin_object(json, NULL);
        json_string(json, "symbol", use->function);
        if (use->text) {
            json_address(json, "address", use->code->address);
            json_string(json, "text", use->text);
        }
        if (use->file) {
            json_string(json, "file", use->file);
            json_unsigned(json, "line", use->line);
        }
        write_costs(writer, use->costs);
        write_memory(writer, use->memory);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_member(Writer *writer, const TypeListing *listing, const FieldRow *row, bool has_uses)
{
    Json *json = &writer->json;
    json_begin_object(json, NULL);
    if (row->member->name)
        json_string(json, "name", row->member->name);
    json_string(json, "type", row->type->name);
    json_unsigned(json, "offset", row->offset);
    write_figures(writer, row);
    if (row->member->bit_size) {
        json_unsigned(json, "bit_offset", row->member->bit_offset);
        json_unsigned(json, "bit_size", row->member->bit_size);
    }
    if (row->member->is_base)
        json_bool(json, "base", true);
    if (row->kind == FIELD_CLOSED)
        json_bool(json, "truncated", true);
    if (has_uses) {
        g_auto(FieldUses) uses = field_uses_find(listing, row, writer->style->names, writer->style->jobs);
        write_uses(writer, "instructions", uses.instructions);
        write_uses(writer, "lines", uses.lines);
    }
}

static void write_shared_lines(Json *json, const TypeListing *listing)
{
    g_autoptr(GArray) lines = shared_lines_find(listing);
    json_begin_array(json, "shared_lines");
    for (size_t i = 0; i < lines->len; i++) {
        const SharedLine *shared = &g_array_index(lines, SharedLine, i);
        json_begin_object(json, NULL);
        json_address(json, "address", shared->line.address);
        json_unsigned(json, "pid", shared->line.pid);
        json_unsigned(json, "threads", shared->line.writers);
        json_unsigned(json, "stores", shared->stores);
        json_begin_array(json, "fields");
        for (size_t field = 0; field < shared->fields->len; field++)
            json_string(json, NULL, shared->fields->pdata[field]);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_type(Writer *writer, const SampledType *sampled)
{
    Json *json = &writer->json;
    g_autoptr(TypeListing) listing =
        type_listing_new(writer->types, sampled, writer->events, writer->event_count, false);
    g_autoptr(GHashTable) named = writer->style->field ? fields_named(listing, writer->style->field) : NULL;
    json_begin_object(json, NULL);
    json_string(json, "name", sampled->type->name);
    json_string(json, "dso", sampled->object->name);
    write_figures(writer, type_listing_row(listing, 0));
    if (writer->types->has_memory)
        write_shared_lines(json, listing);
    for (size_t i = 0; i < listing->rows->len; i++) {
        const FieldRow *row = type_listing_row(listing, i);
        if (row->member)
            write_member(writer, listing, row, named && g_hash_table_contains(named, row));
        if (row->type)
            json_begin_array(json, "fields");
        if (row->type ? row->kind != FIELD_OPEN : row->kind == FIELD_CLOSE) {
            json_end_array(json);
            json_end_object(json);
        }
    }
}

static void write_events(Writer *writer)
{
    const Profile *profile = writer->types->profile;
    json_begin_array(&writer->json, "events");
    for (uint32_t i = 0; i < writer->event_count; i++)
        json_string(&writer->json, NULL, profile->events[writer->events[i]].name);
    json_end_array(&writer->json);
    json_begin_array(&writer->json, "precise");
    for (uint32_t i = 0; i < writer->event_count; i++)
        json_bool(&writer->json, NULL, event_is_precise(profile, writer->events[i]));
    json_end_array(&writer->json);
}

void data_types_write_json(const TypeProfile *types, const TypeStyle *style, Output *output)
{
    Writer writer = {{output->text, false}, types, style, (void *)types->events->data, types->events->len};
    Json *json = &writer.json;
    json_begin_object(json, NULL);
    write_events(&writer);
    json_unsigned(json, "cache_line_size", types->line_size);
    json_begin_array(json, "outcomes");
    for (size_t status = 0; status < ACCESS_STATUSES; status++) {
        json_begin_object(json, NULL);
        json_string(json, "outcome", access_status_name(status));
        write_costs(&writer, types->outcomes[status]);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "types");
    for (size_t i = 0; i < types->types->len; i++) {
        write_type(&writer, &g_array_index(types->types, SampledType, i));
        output_drain(output);
    }
    json_end_array(json);
    json_end_object(json);
    g_string_append_c(output->text, '\n');
}
