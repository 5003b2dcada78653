#include "profile/chain_end.h"

typedef enum {
    LINK_NOT_LOOKED_AT,
    LINK_KEPT,    /* the frame pointer leads to this function's caller */
    LINK_UNKNOWN, /* there is no rule, as in JIT code */
    LINK_MISSING,
    LINK_START, /* nothing that matters lies beyond */
    LINK_LAST,  /* the same, and without a frame pointer, so that the rest of the chain is rubbish */
} Link;

/* Without its debug file, glibc has no names for the two functions that start threads. They alone call
 * _setjmp and then the user's code. Elsewhere than on x86-64 they keep a frame pointer, and need not be
 * recognised. */
static bool follows_setjmp(Binary *binary, uint64_t address)
{
    enum { REACH = 1024, CALL = 0xe8, CALL_SIZE = 5 };
    Bytes code;
    if (!binary_bytes(binary, address - REACH, REACH, &code, NULL))
        return false;
    for (size_t at = 0; at + CALL_SIZE <= REACH; at++) {
        if (code.data[at] != CALL)
            continue;
        const int64_t distance = (int32_t)load_u32(code.data + at + 1, G_BYTE_ORDER == G_BIG_ENDIAN);
        const Symbol *target =
            binary_symbol_at(binary, address - REACH + at + CALL_SIZE + (uint64_t)distance);
        if (target && g_str_equal(target->name, "_setjmp"))
            return true;
    }
    return false;
}

bool is_thread_start(const char *name)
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
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strcspn(name, "@") == strlen(names[i]) && g_str_has_prefix(name, names[i]))
            return true;
    return false;
}

static bool starts_a_thread(const SharedObject *object, uint64_t address)
{
    const Symbol *symbol = binary_symbol_at(object->binary, address);
    return symbol ? is_thread_start(symbol->name)
                  : g_str_has_prefix(object->name, "libc.so") && follows_setjmp(object->binary, address);
}

/* An arm64 prologue saves the frame record, and a few instructions later points x29 at it. */
static bool is_about_to_link(Binary *binary, uint64_t address)
{
    enum { SIZE = 4, LOOKAHEAD = 16 };
    Bytes code;
    for (size_t i = 0; i < LOOKAHEAD && binary_bytes(binary, address + i * SIZE, SIZE, &code, NULL); i++) {
        const uint32_t instruction = load_u32(code.data, G_BYTE_ORDER == G_BIG_ENDIAN);
        if ((instruction & 0xffc003ff) == 0x910003fd) /* add x29, sp, #n */
            return true;
        if ((instruction & 0x1c000000) == 0x14000000) /* any branch */
            return false;
    }
    return false;
}

/* On arm64, and in Go, the rules count from the stack pointer even where there is a frame pointer. */
static bool links_silently(Locator *locator, Binary *binary, const FrameRule *rule, uint64_t address)
{
    const bool has_link_register = binary_arch(binary)->registers->has_link_register;
    if (rule->slots[SLOT_FRAME_POINTER])
        return has_link_register && rule->slots[SLOT_RETURN_ADDRESS] == rule->slots[SLOT_FRAME_POINTER] + 1 &&
               !is_about_to_link(binary, address);
    return rule->cfa_offset > STACK_WORD && locator_is_go(locator, binary);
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
    const bool is_missing =
        rule->kind == RULE_FROM_STACK_POINTER && !links_silently(locator, object->binary, rule, address);
    if (rule->kind == RULE_OUTERMOST || starts_a_thread(object, address))
        return is_missing ? LINK_LAST : LINK_START;
    if (rule->kind == RULE_UNKNOWN)
        return LINK_UNKNOWN;
    return is_missing ? LINK_MISSING : LINK_KEPT;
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

StackEnd chain_end(Locator *locator, const uint32_t *places, uint32_t *count, bool is_full)
{
    Link link = LINK_UNKNOWN;
    for (uint32_t i = 0; i < *count; i++) {
        link = link_at(locator, places[i]);
        if (link == LINK_LAST)
            *count = i + 1;
        if (link >= LINK_START)
            return STACK_COMPLETE;
        if (link == LINK_MISSING)
            return STACK_NO_FRAME_POINTER;
    }
    if (is_full)
        return STACK_TOO_DEEP;
    return link == LINK_KEPT ? STACK_NO_FRAME_POINTER : STACK_NO_RULE;
}

bool chain_starts_at(Locator *locator, uint32_t place)
{
    return link_at(locator, place) >= LINK_START;
}

bool chain_needs_link_register(Locator *locator, uint32_t place)
{
    return link_at(locator, place) == LINK_MISSING &&
           locator_rule(locator, place)->kind == RULE_FROM_STACK_POINTER &&
           (!locator_rule(locator, place)->slots[SLOT_RETURN_ADDRESS] ||
            locator_rule(locator, place)->slots[SLOT_FRAME_POINTER]);
}
