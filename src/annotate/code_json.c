#include "annotate/code_json.h"

static const char *const kind_names[] = {
    [INSTRUCTION_CALL] = "call",     [INSTRUCTION_JUMP] = "jump",
    [INSTRUCTION_RETURN] = "return", [INSTRUCTION_SYSTEM_CALL] = "system call",
    [INSTRUCTION_BYTES] = "bytes",
};

void json_instruction(Json *json, const Instruction *code)
{
    const Decoded *decoded = &code->decoded;
    json_address(json, "address", code->address);
    json_string(json, "text", code->text);
    if (decoded->kind != INSTRUCTION_PLAIN)
        json_string(json, "kind", kind_names[decoded->kind]);
    if (decoded->is_conditional)
        json_bool(json, "conditional", true);
    if (decoded->target_kind == TARGET_CODE)
        json_address(json, "target", decoded->target);
}

void json_branches(Json *json, const BranchFigures *figures)
{
    if (figures->ipc > 0)
        json_double(json, "ipc", figures->ipc);
    if (figures->most_cycles) {
        json_begin_object(json, "cycles");
        json_double(json, "avg", figures->mean_cycles);
        json_unsigned(json, "min", figures->least_cycles);
        json_unsigned(json, "max", figures->most_cycles);
        json_end_object(json);
    }
    if (figures->reached) {
        json_begin_object(json, "branch");
        json_unsigned(json, "reached", figures->reached);
        json_unsigned(json, "taken", figures->taken);
        json_unsigned(json, "mispredicted", figures->mispredicted);
        json_end_object(json);
    }
}

void json_function_figures(Json *json, const FunctionFigures *figures)
{
    if (figures->ipc > 0) {
        json_double(json, "ipc", figures->ipc);
        json_double(json, "ipc_coverage", figures->coverage);
    }
}
