#include "text/annotation.h"

#include "base/json.h"

static const char *const kind_names[] = {
    [INSTRUCTION_CALL] = "call",     [INSTRUCTION_JUMP] = "jump",
    [INSTRUCTION_RETURN] = "return", [INSTRUCTION_SYSTEM_CALL] = "system call",
    [INSTRUCTION_BYTES] = "bytes",
};

static void write_costs(Json *json, const char *key, const Profile *profile, const Cost *costs)
{
    json_begin_array(json, key);
    for (uint32_t event = 0; event < profile->event_count; event++)
        json_unsigned(json, NULL, costs[event].samples);
    json_end_array(json);
}

static void write_instruction(Json *json, const Profile *profile, const Instruction *instruction,
                              const InstructionCosts *costs)
{
    json_begin_object(json, NULL);
    json_address(json, "address", instruction->address);
    json_string(json, "text", instruction->text);
    if (instruction->decoded.kind != INSTRUCTION_PLAIN)
        json_string(json, "kind", kind_names[instruction->decoded.kind]);
    if (instruction->decoded.is_conditional)
        json_bool(json, "conditional", true);
    if (instruction->decoded.target_kind == TARGET_CODE)
        json_address(json, "target", instruction->decoded.target);
    write_costs(json, "self", profile, costs->self);
    write_costs(json, "inclusive", profile, costs->inclusive);
    json_begin_array(json, "callees");
    for (uint32_t i = 0; i < costs->callee_count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "symbol", costs->callees[i].name);
        json_string(json, "dso", costs->callees[i].dso);
        write_costs(json, "inclusive", profile, costs->callees[i].inclusive);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_function(Json *json, const Profile *profile, const AnnotatedFunction *function,
                           Output *output)
{
    json_begin_object(json, NULL);
    json_string(json, "symbol", function->name);
    json_string(json, "dso", function->object->name);
    json_string(json, "path", function->object->path);
    json_address(json, "address", function->symbol->start);
    write_costs(json, "self", profile, function->self);
    write_costs(json, "inclusive", profile, function->inclusive);
    json_begin_array(json, "instructions");
    for (uint32_t i = 0; i < function->code->count; i++) {
        write_instruction(json, profile, &function->code->instructions[i], &function->costs[i]);
        output_drain(output);
    }
    json_end_array(json);
    json_end_object(json);
}

void annotation_write_json(const Annotation *annotation, Output *output)
{
    const Profile *profile = annotation->profile;
    Json json = {.text = output->text};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "events");
    for (uint32_t event = 0; event < profile->event_count; event++)
        json_string(&json, NULL, profile->events[event].name);
    json_end_array(&json);
    json_begin_array(&json, "has_stacks");
    for (uint32_t event = 0; event < profile->event_count; event++)
        json_bool(&json, NULL, profile->events[event].has_stacks);
    json_end_array(&json);
    json_begin_array(&json, "functions");
    for (uint32_t i = 0; i < annotation->function_count; i++)
        write_function(&json, profile, &annotation->functions[i], output);
    json_end_array(&json);
    json_end_object(&json);
    g_string_append_c(output->text, '\n');
}
