#include "binary/inlined_calls.h"

#include "binary/function_names.h"

#include <dwarf.h>

/* Far beyond what compilers write, and well within a thread's stack. */
enum { MAX_NESTING = 2000, MAX_ORIGINS = 16 };

typedef struct {
    DebugUnit *unit;
    const SortItem *wanted;
    size_t count, unplaced;
    GArray *scopes;
    uint32_t *innermost;
    FunctionNames *names;
    bool is_thorough, is_damaged;
} Search;

/* Moves the entry's addresses from the scope `outer` to the one that will be added next. */
static size_t claim_addresses(Search *search, Dwarf_Die *entry, uint32_t outer)
{
    size_t claimed = 0;
    EntryRange range = {0};
    while (debug_unit_next_range(search->unit, entry, &range))
        for (size_t i = first_key_from(search->wanted, search->count, range.start);
             i < search->count && search->wanted[i].key < range.end; i++)
            if (search->innermost[i] == outer) {
                search->innermost[i] = search->scopes->len;
                claimed++;
            }
    search->is_damaged |= range.next < 0;
    return claimed;
}

static uint32_t first_line_of(Dwarf_Die entry)
{
    uint32_t line = entry_number(&entry, DW_AT_decl_line, 0);
    for (size_t i = 0; !line && i < MAX_ORIGINS; i++) {
        if (!entry_reference(&entry, DW_AT_abstract_origin, &entry) &&
            !entry_reference(&entry, DW_AT_specification, &entry))
            break;
        line = entry_number(&entry, DW_AT_decl_line, 0);
    }
    return line;
}

static uint32_t enter_function(Search *search, Dwarf_Die *entry)
{
    const size_t claimed = claim_addresses(search, entry, IN_NO_FUNCTION);
    if (!claimed)
        return IN_NO_FUNCTION;
    search->unplaced -= claimed;
    g_array_append_vals(search->scopes, &(Scope){.first_line = first_line_of(*entry)}, 1);
    return search->scopes->len - 1;
}

static uint32_t enter_call(Search *search, Dwarf_Die *entry, uint32_t caller)
{
    if (caller == IN_NO_FUNCTION || !claim_addresses(search, entry, caller))
        return IN_NO_FUNCTION;
    const Scope call = {
        .caller = caller,
        .depth = g_array_index(search->scopes, Scope, caller).depth + 1,
        .function = function_names_get(search->names, entry),
        .file = (uint32_t)entry_number(entry, DW_AT_call_file, UINT32_MAX),
        .line = (uint32_t)entry_number(entry, DW_AT_call_line, 0),
        .first_line = first_line_of(*entry),
    };
    g_array_append_val(search->scopes, call);
    return search->scopes->len - 1;
}

/* Returns whether to look inside the entry, and sets the scope that its children are in. */
static bool enter(Search *search, Dwarf_Die *entry, uint32_t *scope)
{
    switch (dwarf_tag(entry)) {
    case DW_TAG_subprogram:
        *scope = enter_function(search, entry);
        return *scope != IN_NO_FUNCTION || search->is_thorough;
    case DW_TAG_inlined_subroutine:
        *scope = enter_call(search, entry, *scope);
        return *scope != IN_NO_FUNCTION || search->is_thorough;
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
        return true;
    case 0: /* no such abbreviation */
        search->is_damaged = true;
        return false;
    default:
        return search->is_thorough;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): entries are a tree, and the depth is bounded
static void search_children(Search *search, Dwarf_Die *parent, uint32_t scope, unsigned nesting)
{
    Dwarf_Die entry;
    int status = dwarf_child(parent, &entry);
    if (status == 0 && nesting == MAX_NESTING) {
        debug_info_complain_of_nesting(search->unit->info, MAX_NESTING);
        status = -1;
    }
    while (status == 0) {
        uint32_t inner = scope;
        if (enter(search, &entry, &inner))
            search_children(search, &entry, inner, nesting + 1);
        if (scope == IN_NO_FUNCTION && !search->unplaced)
            return;
        status = dwarf_siblingof(&entry, &entry);
    }
    search->is_damaged |= status < 0;
}

bool inlined_calls_find(DebugUnit *unit, const SortItem *wanted, size_t count, GArray *scopes,
                        uint32_t *innermost)
{
    g_autoptr(FunctionNames) names = function_names_new(unit);
    Search search = {unit, wanted, count, count, scopes, .names = names};
    search.innermost = innermost;
    g_array_append_vals(scopes, &(Scope){0}, 1);
    search_children(&search, &unit->root, IN_NO_FUNCTION, 0);
    /* A lambda, a method or a nested function may be described inside a type or another function. */
    search.is_thorough = true;
    if (search.unplaced)
        search_children(&search, &unit->root, IN_NO_FUNCTION, 0);
    return !search.is_damaged;
}
