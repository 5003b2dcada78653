#include "code/cold_parts.h"

struct ColdParts {
    const DisassemblyOptions *options;
    GHashTable *first;  /* binary to the symbol that was first asked about, or to itself once all is known */
    GHashTable *owners; /* part to function */
    GHashTable *parts;  /* function to array of parts */
};

static void free_array(void *array)
{
    g_ptr_array_unref(array);
}

ColdParts *cold_parts_new(const DisassemblyOptions *options)
{
    ColdParts *parts = g_new(ColdParts, 1);
    *parts = (ColdParts){options, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(NULL, NULL, NULL, free_array)};
    return parts;
}

void cold_parts_free(ColdParts *parts)
{
    g_hash_table_unref(parts->first);
    g_hash_table_unref(parts->owners);
    g_hash_table_unref(parts->parts);
    g_free(parts);
}

/* Returns NAME for NAME.cold and NAME.cold.N, and else NULL. */
static char *owner_name(const char *name)
{
    const char *dot = strchr(name, '.'), *suffix = dot ? strstr(dot, ".cold") : NULL;
    if (!suffix)
        return NULL;
    const char *rest = suffix + strlen(".cold");
    return rest[strspn(rest, "." G_CSET_DIGITS)] ? NULL : g_strndup(name, suffix - name);
}

static bool jumps_into(const ColdParts *parts, Binary *binary, const Symbol *from, const Symbol *to)
{
    g_autoptr(Disassembly) code = disassemble(binary, from, parts->options, NULL);
    for (uint32_t i = 0; code && i < code->count; i++)
        if (code->instructions[i].target_symbol == to &&
            code->instructions[i].decoded.kind == INSTRUCTION_JUMP)
            return true;
    return false;
}

/* Static functions can share a name. Then only a jump says whose part it is. */
static void pair(ColdParts *parts, Binary *binary, const Symbol *part, const GPtrArray *namesakes)
{
    for (size_t i = 0; i < namesakes->len && !g_hash_table_contains(parts->owners, part); i++) {
        const Symbol *owner = g_ptr_array_index(namesakes, i);
        if (namesakes->len > 1 && !jumps_into(parts, binary, owner, part) &&
            !jumps_into(parts, binary, part, owner))
            continue;
        g_hash_table_insert(parts->owners, (void *)part, (void *)owner);
        if (!g_hash_table_contains(parts->parts, owner))
            g_hash_table_insert(parts->parts, (void *)owner, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(parts->parts, owner), (void *)part);
    }
}

static bool starts_with(const Symbol *symbol, const char *prefix, size_t length)
{
    return !length || (*symbol->name == *prefix && strncmp(symbol->name, prefix, length) == 0);
}

/* Pairs the symbols whose names start with `prefix`. */
static void look_through(ColdParts *parts, Binary *binary, const char *prefix)
{
    const size_t length = strlen(prefix);
    size_t count;
    const Symbol *symbols = binary_symbols(binary, &count);
    g_autoptr(GPtrArray) cold = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_array);
    for (size_t i = 0; i < count; i++) {
        char *name = starts_with(&symbols[i], prefix, length) ? owner_name(symbols[i].name) : NULL;
        if (name) {
            g_hash_table_insert(by_name, name, g_ptr_array_new());
            g_ptr_array_add(cold, (void *)&symbols[i]);
        }
    }
    for (size_t i = 0; cold->len && i < count; i++) {
        GPtrArray *namesakes =
            starts_with(&symbols[i], prefix, length) ? g_hash_table_lookup(by_name, symbols[i].name) : NULL;
        if (namesakes)
            g_ptr_array_add(namesakes, (void *)&symbols[i]);
    }
    for (size_t i = 0; i < cold->len; i++) {
        const Symbol *part = g_ptr_array_index(cold, i);
        g_autofree char *name = owner_name(part->name);
        pair(parts, binary, part, g_hash_table_lookup(by_name, name));
    }
}

/* Often only one function is asked about, and then most names need not be read past their start. */
static void learn_about(ColdParts *parts, Binary *binary, const Symbol *symbol)
{
    const void *first = g_hash_table_lookup(parts->first, binary);
    if (first == binary || first == symbol)
        return;
    g_autofree char *owner = owner_name(symbol->name);
    const char *stem = owner ? owner : symbol->name;
    look_through(parts, binary, first ? "" : stem);
    g_hash_table_insert(parts->first, binary, first ? (void *)binary : (void *)symbol);
}

const Symbol *cold_parts_owner(ColdParts *parts, Binary *binary, const Symbol *symbol)
{
    learn_about(parts, binary, symbol);
    const Symbol *owner = g_hash_table_lookup(parts->owners, symbol);
    return owner ? owner : symbol;
}

const GPtrArray *cold_parts_of(ColdParts *parts, Binary *binary, const Symbol *function)
{
    learn_about(parts, binary, function);
    return g_hash_table_lookup(parts->parts, function);
}
