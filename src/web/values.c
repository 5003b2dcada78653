/* The values that many routes write. */
#include "web/route.h"

#include "query/frame_test.h"

void json_cost(Json *json, const char *key, Cost cost)
{
    json_begin_array(json, key);
    json_unsigned(json, NULL, cost.samples);
    json_unsigned(json, NULL, cost.period);
    json_end_array(json);
}

void json_frame(Json *json, const char *key, const Frame *frame, const char *name)
{
    const SharedObject *object = frame->location->object;
    json_begin_object(json, key);
    json_string(json, "name", name);
    json_string(json, "symbol", frame_function(frame));
    json_string(json, "dso", object->name);
    json_bool(json, "inlined", frame->inlined);
    json_bool(json, "kernel", object->mode == MODE_KERNEL || object->mode == MODE_GUEST_KERNEL);
    json_end_object(json);
}

void json_function(Json *json, const char *key, const CallStacks *stacks, uint32_t function, NameStyle names)
{
    g_autoptr(GString) name = g_string_new(NULL);
    call_stacks_append_function(name, stacks, function, names);
    json_frame(json, key, stacks->examples[function], name->str);
}
