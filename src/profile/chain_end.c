#include "profile/chain_end.h"

typedef enum {
    LINK_NOT_LOOKED_AT,
    LINK_KEPT,    /* the frame pointer leads to this function's caller */
    LINK_UNKNOWN, /* there is no rule, as in JIT code */
    LINK_MISSING,
    LINK_START, /* nothing that matters lies beyond */
} Link;

static bool starts_a_thread(const Symbol *symbol)
{
    static const char *const names[] = {
        "_start",
        "__libc_start_main",
        "__libc_start_call_main",
        "libc_start_main_stage2",
        "start_thread",
        "thread_start",
        "__clone",
        "__clone3",
        "clone",
        "clone3",
        "__start_context",
        "_dl_start_user",
        "runtime.goexit",
        "runtime.goexit.abi0",
        "runtime.mstart",
        "runtime.mstart.abi0",
        "runtime.rt0_go",
        "runtime.rt0_go.abi0",
    };
    for (size_t i = 0; symbol && i < G_N_ELEMENTS(names); i++)
        if (strcspn(symbol->name, "@") == strlen(names[i]) && g_str_has_prefix(symbol->name, names[i]))
            return true;
    return false;
}

static Link find_link(Locator *locator, uint32_t id)
{
    const Place place = locator_place(locator, id);
    const SharedObject *object = object_at(&locator->machine->objects, place.object);
    uint64_t address;
    if (!object->is_mapped)
        return LINK_MISSING;
    if (!object->binary || !binary_address_of(object->binary, place.offset, &address))
        return LINK_UNKNOWN;
    const FrameRule *rule = locator_rule(locator, id);
    if (rule->kind == RULE_OUTERMOST || starts_a_thread(binary_symbol_at(object->binary, address)))
        return LINK_START;
    if (rule->kind == RULE_UNKNOWN)
        return LINK_UNKNOWN;
    return rule->kind == RULE_FROM_STACK_POINTER ? LINK_MISSING : LINK_KEPT;
}

static inline Link link_at(Locator *locator, uint32_t id)
{
    if (id >= locator->links->len)
        g_array_set_size(locator->links, id + 1024);
    uint8_t *link = &g_array_index(locator->links, uint8_t, id);
    if (*link == LINK_NOT_LOOKED_AT)
        *link = find_link(locator, id);
    return *link;
}

StackEnd chain_end(Locator *locator, const uint32_t *places, uint32_t count, bool is_full)
{
    Link link = LINK_UNKNOWN;
    for (uint32_t i = count > 1; i < count; i++) {
        link = link_at(locator, places[i]);
        if (link == LINK_START)
            return STACK_COMPLETE;
        if (link == LINK_MISSING)
            return STACK_NO_FRAME_POINTER;
    }
    if (is_full)
        return STACK_TOO_DEEP;
    return link == LINK_KEPT ? STACK_NO_FRAME_POINTER : STACK_NO_RULE;
}
