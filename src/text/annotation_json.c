#include "text/annotation.h"

#include "annotate/code_json.h"
#include "query/field_names.h"

typedef struct {
    Json json;
    const Annotation *annotation;
    NameStyle names;
    Output *output;
} Writer;

static void write_counts(Writer *writer, const char *key, const Cost *costs)
{
    json_begin_array(&writer->json, key);
    for (uint32_t event = 0; event < writer->annotation->profile->event_count; event++)
        json_unsigned(&writer->json, NULL, costs[event].samples);
    json_end_array(&writer->json);
}

static void write_costs(Writer *writer, const Costs *costs)
{
    write_counts(writer, "self", costs->self);
    write_counts(writer, "inclusive", costs->inclusive);
}

static void write_place(Json *json, const char *file, uint32_t line)
{
    if (file && line) {
        json_string(json, "file", file);
        json_unsigned(json, "line", line);
    }
}

static void write_source(Writer *writer, SourceChain chain)
{
    Json *json = &writer->json;
    if (chain.count)
        write_place(json, chain.frames[0].file, chain.frames[0].line);
    if (chain.count < 2)
        return;
    g_autoptr(GString) name = g_string_new(NULL);
    json_begin_array(json, "inlined");
    for (uint32_t i = 1; i < chain.count; i++) {
        demangle_append(g_string_truncate(name, 0), chain.frames[i - 1].function, writer->names);
        json_begin_object(json, NULL);
        json_string(json, "symbol", name->str);
        write_place(json, chain.frames[i].file, chain.frames[i].line);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_access(Json *json, const Access *access)
{
    g_autoptr(GString) field = g_string_new(NULL);
    access_append_field(field, access);
    json_begin_object(json, "data_type");
    json_string(json, "name", access->type->name);
    json_unsigned(json, "offset", access->offset);
    json_string(json, "field", field->str);
    json_end_object(json);
}

static void write_instruction(Writer *writer, const AnnotatedInstruction *instruction)
{
    Json *json = &writer->json;
    json_begin_object(json, NULL);
    json_instruction(json, instruction->code);
    if (instruction->access && instruction->access->type)
        write_access(json, instruction->access);
    write_source(writer, instruction->source);
    write_costs(writer, &instruction->costs);
    json_begin_array(json, "callees");
    for (uint32_t i = 0; i < instruction->callee_count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "symbol", instruction->callees[i].name);
        json_string(json, "dso", instruction->callees[i].object->name);
        write_counts(writer, "inclusive", instruction->callees[i].inclusive);
        json_end_object(json);
    }
    json_end_array(json);
    json_branches(json, instruction->branches);
    json_end_object(json);
}

static void write_lines(Writer *writer, const Subject *subject)
{
    json_begin_array(&writer->json, "lines");
    for (uint32_t i = 0; i < subject->line_count; i++) {
        json_begin_object(&writer->json, NULL);
        write_place(&writer->json, subject->lines[i].file, subject->lines[i].number);
        write_costs(writer, &subject->lines[i].costs);
        json_end_object(&writer->json);
    }
    json_end_array(&writer->json);
}

static void write_sources(Writer *writer, const Subject *subject)
{
    Json *json = &writer->json;
    json_begin_array(json, "sources");
    for (const AnnotatedFile *file = subject->files; file < subject->files + subject->file_count; file++) {
        json_begin_object(json, NULL);
        json_string(json, "file", file->path);
        json_string(json, "problem", file->source->problem);
        json_bool(json, "newer", file->source->doubt);
        json_begin_array(json, "regions");
        for (uint32_t i = 0; i < file->source->region_count; i++) {
            json_begin_object(json, NULL);
            json_string(json, "kind", file->source->regions[i].kind);
            json_string(json, "name", file->source->regions[i].name);
            json_unsigned(json, "line", file->source->regions[i].first_line);
            write_costs(writer, &file->regions[i]);
            json_end_object(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_subject(Writer *writer, const Subject *subject)
{
    Json *json = &writer->json;
    json_begin_object(json, NULL);
    json_string(json, "symbol", subject->symbol ? subject->name : NULL);
    json_string(json, "dso", subject->object->name);
    json_string(json, "path", subject->object->path);
    json_string(json, "file", subject->file);
    if (subject->symbol)
        json_address(json, "address", subject->symbol->start);
    write_costs(writer, &subject->costs);
    write_counts(writer, "unplaced", subject->unplaced.inclusive);
    json_begin_array(json, "misses_calls");
    for (uint32_t event = 0; event < writer->annotation->profile->event_count; event++)
        json_bool(json, NULL, annotation_misses_calls(writer->annotation, subject, event));
    json_end_array(json);
    json_function_figures(json, &subject->branches);
    json_begin_array(json, "instructions");
    for (uint32_t i = 0; i < subject->instruction_count; i++) {
        write_instruction(writer, &subject->instructions[i]);
        output_drain(writer->output);
    }
    json_end_array(json);
    write_lines(writer, subject);
    write_sources(writer, subject);
    json_end_object(json);
}

bool annotation_write_json(const Annotation *annotation, const ListingStyle *style, Output *output,
                           GError **error)
{
    const Profile *profile = annotation->profile;
    Writer writer = {{.text = output->text}, annotation, style->listing.names, output};
    Json *json = &writer.json;
    json_begin_object(json, NULL);
    json_begin_array(json, "events");
    for (uint32_t event = 0; event < profile->event_count; event++)
        json_string(json, NULL, profile->events[event].name);
    json_end_array(json);
    json_begin_array(json, "has_stacks");
    for (uint32_t event = 0; event < profile->event_count; event++)
        json_bool(json, NULL, profile->events[event].has_stacks);
    json_end_array(json);
    json_begin_array(json, "functions");
    for (uint32_t i = 0; i < annotation->subject_count; i++)
        write_subject(&writer, &annotation->subjects[i]);
    json_end_array(json);
    json_end_object(json);
    g_string_append_c(output->text, '\n');
    return true;
}
