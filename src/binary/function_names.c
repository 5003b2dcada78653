#include "binary/function_names.h"

#include "binary/entries.h"

#include <dwarf.h>

/* These only end cycles in damaged files. */
enum { MAX_REFERENCES = 16, MAX_SCOPES = 64 };

/* Both tables have the addresses of entries as their keys. */
struct FunctionNames {
    TextPool *texts;
    bool has_scopes;
    GHashTable *names;
    GHashTable *children; /* GArrays of Dwarf_Die, since libdw cannot give an entry's parent */
};

FunctionNames *function_names_new(DebugUnit *unit)
{
    FunctionNames *names = g_new(FunctionNames, 1);
    names->texts = unit->texts;
    const uint64_t language = entry_language(&unit->root);
    names->has_scopes = !language_is_c(language) && language != DW_LANG_Go;
    names->names = g_hash_table_new(NULL, NULL);
    names->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return names;
}

void function_names_free(FunctionNames *names)
{
    g_hash_table_unref(names->names);
    g_hash_table_unref(names->children);
    g_free(names);
}

static const GArray *children_of(FunctionNames *names, Dwarf_Die *parent)
{
    GArray *children = g_hash_table_lookup(names->children, parent->addr);
    if (children)
        return children;
    children = g_array_new(false, false, sizeof(Dwarf_Die));
    g_hash_table_insert(names->children, parent->addr, children);
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
        g_array_append_val(children, child);
    return children;
}

/* Moves `scope` to its child that holds `entry`. Returns false if that is the entry itself. */
static bool step_towards(FunctionNames *names, Dwarf_Die *scope, const Dwarf_Die *entry)
{
    const GArray *children = children_of(names, scope);
    size_t low = 0, high = children->len;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if ((const char *)g_array_index(children, Dwarf_Die, middle).addr <= (const char *)entry->addr)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        *scope = g_array_index(children, Dwarf_Die, low - 1);
    return low && scope->addr != entry->addr;
}

/* Moves `entry` to its first declaration. Returns the linkage name if there is one on the way. */
static const char *go_to_declaration(Dwarf_Die *entry, const char **name)
{
    const char *linkage_name = NULL;
    *name = NULL;
    for (size_t i = 0; i < MAX_REFERENCES; i++) {
        if (!linkage_name)
            linkage_name = entry_string(entry, DW_AT_linkage_name);
        if (!linkage_name)
            linkage_name = entry_string(entry, DW_AT_MIPS_linkage_name);
        if (!*name)
            *name = entry_string(entry, DW_AT_name);
        if (!entry_reference(entry, DW_AT_abstract_origin, entry) &&
            !entry_reference(entry, DW_AT_specification, entry))
            break;
    }
    return linkage_name;
}

static const char *scope_name(Dwarf_Die *scope, const char *name)
{
    if (name)
        return name;
    return dwarf_tag(scope) == DW_TAG_namespace ? "(anonymous namespace)" : "{unnamed type}";
}

/* From the inside out, since a scope may be the definition of something that is declared elsewhere. */
void function_names_prepend_scopes(FunctionNames *names, Dwarf_Die entry, GString *text)
{
    for (size_t i = 0; i < MAX_SCOPES; i++) {
        Dwarf_Die scope, parent = {0};
        if (!dwarf_diecu(&entry, &scope, NULL, NULL))
            return;
        while (step_towards(names, &scope, &entry))
            if (dwarf_tag(&scope) != DW_TAG_lexical_block)
                parent = scope;
        if (!parent.addr)
            return;
        const char *name;
        entry = parent;
        go_to_declaration(&entry, &name);
        g_string_prepend(text, "::");
        g_string_prepend(text, scope_name(&entry, name));
    }
}

static const char *read_name(FunctionNames *names, Dwarf_Die function)
{
    const char *name, *linkage_name = go_to_declaration(&function, &name);
    if (linkage_name || !name)
        return text_pool_add(names->texts, linkage_name ? linkage_name : "[unknown]");
    g_autoptr(GString) text = g_string_new(name);
    if (names->has_scopes)
        function_names_prepend_scopes(names, function, text);
    return text_pool_add(names->texts, text->str);
}

const char *function_names_get(FunctionNames *names, Dwarf_Die *call)
{
    Dwarf_Die function;
    if (!entry_reference(call, DW_AT_abstract_origin, &function))
        function = *call;
    const char *name = g_hash_table_lookup(names->names, function.addr);
    if (!name) {
        name = read_name(names, function);
        g_hash_table_insert(names->names, function.addr, (char *)name);
    }
    return name;
}
