/* The key that groups samples by a function in their stack, which a filter's `parent` picks. */
#include "query/keys.h"

#include "perfdata/event.h"

static KeyValue parent_of(const Key *key, const KeyScope *scope, uint32_t context)
{
    return (KeyValue){.text = profile_text(scope->profile, context, COLUMN_PARENT)};
}

static void format_parent(GString *to, const Key *key, KeyValue value, NameStyle names)
{
    demangle_append(to, value.text ? value.text : "[other]", names);
}

const Key parent_keys[] = {
    {"parent", "Parent symbol", parent_of, .format = format_parent, .needs_stacks = true,
     .requirement = {STACK_FIELDS, "-g"}},
    {0},
};
